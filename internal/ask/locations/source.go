package locations

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	// javaUnit is how GZoltar names a method: "org.app$Stats$Inner#median(int[])".
	javaUnit = regexp.MustCompile(`^([\pL\pN_.]*)\$([\pL\pN_]+)([^#/]*)#(.+)$`)
	// fileUnit is "path#function", or "path:function" where the path has an extension.
	fileUnit = regexp.MustCompile(`^(.+\.[a-z]{1,5})(?:#|::?)(.+)$`)
)

// splitUnit returns the file that a unit's name tells, or "", and the rest of the name.
func splitUnit(unit string) (file, function string) {
	if m := javaUnit.FindStringSubmatch(unit); m != nil {
		return path.Join(strings.ReplaceAll(m[1], ".", "/"), m[2]+".java"), m[2] + strings.ReplaceAll(m[3], "$", ".") + "." + m[4]
	}
	if m := fileUnit.FindStringSubmatch(unit); m != nil {
		return m[1], m[2]
	}
	return "", unit
}

// sourceFolders are where a path may start: here, or where Maven and Gradle keep Java.
var sourceFolders = []string{"", "src/main/java"}

// largestSource bounds what is read of a file that a log names.
const largestSource = 8 << 20

// A project reads source files. A log may come from elsewhere and a report may be
// published, so it reads none outside the repository of the working folder.
type project struct {
	// root is nil if it cannot be opened; then there is no source to show.
	root *os.Root
	here string
	// files holds the lines of each path tried, and nil for one that cannot be read.
	files map[string][]string
}

func openProject() *project {
	p := &project{files: map[string][]string{}}
	p.here, _ = os.Getwd()
	top := p.here
	for dir := p.here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			top = dir
			break
		}
	}
	p.root, _ = os.OpenRoot(top)
	return p
}

func (p *project) close() {
	if p.root != nil {
		p.root.Close()
	}
}

// lookUp fills in a location's path, function and source, and if asked its excerpt.
func (p *project) lookUp(l *Location, withExcerpt bool) {
	var file string
	if file, l.Function = splitUnit(l.Unit); file == "" {
		return
	}
	l.Path = &file
	for _, folder := range sourceFolders {
		name := path.Join(folder, file)
		if lines := p.lines(name); lines != nil {
			l.Path = &name
			if l.Line != nil && *l.Line <= len(lines) {
				l.Source = new(strings.ToValidUTF8(strings.TrimSpace(lines[*l.Line-1]), "\uFFFD"))
				if withExcerpt {
					l.Excerpt = excerpt(lines, l.Lines)
				}
			}
			return
		}
	}
}

func (p *project) lines(name string) []string {
	lines, tried := p.files[name]
	if !tried {
		lines = p.read(filepath.FromSlash(name))
		p.files[name] = lines
	}
	return lines
}

func (p *project) read(name string) []string {
	if p.root == nil {
		return nil
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.here, name)
	}
	name, err := filepath.Rel(p.root.Name(), name)
	if err != nil {
		return nil
	}
	if info, err := p.root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largestSource {
		return nil
	}
	text, err := p.root.ReadFile(name)
	if err != nil {
		return nil
	}
	return strings.Split(string(text), "\n")
}
