package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const checkout = "../.."

// pagesOfManual returns the text of each Markdown page, by its path in the checkout.
func pagesOfManual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(checkout, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			name, _ := filepath.Rel(checkout, path)
			pages[filepath.ToSlash(name)] = string(text)
		}
	}
	return pages
}

// A step is a command of a recipe, and a pattern of what the page says that it prints.
type step struct{ command, pattern string }

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")

// recipe reads a page's console blocks. There "$ " starts a command, and a line "..." stands
// for any lines of its output.
func recipe(page string) (steps []step) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			switch command, isCommand := strings.CutPrefix(line, "$ "); {
			case isCommand:
				steps = append(steps, step{command: strings.TrimSpace(command)})
			case line == "...\n":
				steps[len(steps)-1].pattern += `(?:.*\n)*`
			default:
				steps[len(steps)-1].pattern += regexp.QuoteMeta(line)
			}
		}
	}
	return steps
}

// TestRecipes types each page's commands into one shell, in a copy of the examples.
func TestRecipes(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the recipes are for a POSIX shell")
	}
	root, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	pages := pagesOfManual(t)
	for _, task := range []string{"suites", "locations", "traces", "commands", "pipelines", "graphs"} {
		if recipe(pages["docs/"+task+".md"]) == nil {
			t.Errorf("docs/%s.md has no recipe", task)
		}
	}
	for name, page := range pages {
		if steps := recipe(page); steps != nil {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				follow(t, root, steps)
			})
		}
	}
}

func follow(t *testing.T, root string, steps []step) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	// The copy lacks the module, so `go run` builds in the checkout.
	script := `go() { if [ "$1" = run ]; then shift; command go run -C "$CHECKOUT" "$@"; else command go "$@"; fi; }` + "\n"
	for _, s := range steps {
		script += fmt.Sprintf("%s\nprintf '\\000%%s\\000' $?\n", s.command)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script)
	shell.Dir = dir
	shell.Env = append(os.Environ(), "CHECKOUT="+root)
	out, err := shell.CombinedOutput()
	parts := strings.Split(string(out), "\x00")
	if err != nil || len(parts) != 2*len(steps)+1 {
		t.Fatalf("%v: %s", err, out)
	}
	for i, s := range steps {
		printed, code := parts[2*i], parts[2*i+1]
		tripped := code == "1" && strings.Contains(s.command, "--fail-on")
		if code != "0" && !tripped || !regexp.MustCompile(`\A`+s.pattern+`\z`).MatchString(printed) {
			t.Errorf("$ %s\nexits with %s, and does not print what the page shows:\n%s", s.command, code, printed)
		}
	}
}

var (
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInPlace = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func TestLinksOfTheManual(t *testing.T) {
	pages := pagesOfManual(t)
	for name, page := range pages {
		for _, found := range link.FindAllStringSubmatch(page, -1) {
			target := name
			if found[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(name), found[1]))
			}
			named := slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
				return strings.ReplaceAll(notInPlace.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == found[2]
			})
			if _, err := os.Stat(filepath.Join(checkout, target)); err != nil || found[2] != "" && !named {
				t.Errorf("%s: the link %s leads nowhere", name, found[0])
			}
		}
	}
}
