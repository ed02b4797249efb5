package gosuite

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// goProgram matches the go command, also that of one version, such as go1.24.2.
var goProgram = regexp.MustCompile(`^go(1\.[0-9.a-z]+|tip)?(\.exe)?$`)

// Runs reports whether a command is `go test`.
func Runs(words []string) bool {
	_, rest := cutFolder(words[1:])
	return goProgram.MatchString(filepath.Base(words[0])) && len(rest) > 0 && rest[0] == "test"
}

// A command is the user's `go test`. The go command itself reads its packages and
// flags, so only those that concern this package are looked at.
type command struct {
	program string
	// folder is that of -C, or empty.
	folder string
	args   []string
	// jobs is the number of test binaries that may run at once, as -p says.
	jobs int
}

// cutFolder takes a leading -C off some arguments.
func cutFolder(args []string) (folder string, rest []string) {
	if len(args) > 0 {
		if name, value, joined := cutFlag(args[0]); name == "C" && joined {
			return value, args[1:]
		} else if name == "C" && len(args) > 1 {
			return args[1], args[2:]
		}
	}
	return "", args
}

// cutFlag splits "-name=value", with one dash or two. The name is empty for another word.
func cutFlag(word string) (name, value string, joined bool) {
	if !strings.HasPrefix(word, "-") {
		return "", "", false
	}
	name, value, joined = strings.Cut(strings.TrimLeft(word, "-"), "=")
	return strings.TrimPrefix(name, "test."), value, joined
}

func parseCommand(words []string) (command, error) {
	c := command{program: words[0], jobs: runtime.GOMAXPROCS(0)}
	folder, args := cutFolder(words[1:])
	if c.folder, args = cutFolder(args[1:]); folder != "" {
		c.folder = folder
	}
	for i := 0; i < len(args); i++ {
		name, value, joined := cutFlag(args[i])
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch name {
		case "args":
			c.args = append(c.args, args[i:]...)
			return c, nil
		case "c", "n", "exec", "list", "bench", "fuzz":
			return c, fmt.Errorf("go test -%s does not just run the tests, so they cannot be measured; leave it out", name)
		case "json":
			continue
		case "coverprofile":
			// The go command would replace the user's profile by an empty one.
			if !joined {
				i++
			}
			continue
		case "p":
			if n, err := strconv.Atoi(value); err == nil && n > 0 {
				c.jobs = n
			}
		}
		c.args = append(c.args, args[i])
	}
	return c, nil
}

// testFlag returns the last value that the go command gave a test binary for a flag.
// It always writes them as -test.name=value.
func testFlag(args []string, name string) string {
	for _, arg := range slices.Backward(args) {
		if value, found := strings.CutPrefix(arg, "-test."+name+"="); found {
			return value
		}
	}
	return ""
}

// withFlags sets some flags of a test binary, each given as -test.name=value.
// They go first, since the flags end at the first of the user's own arguments.
func withFlags(args []string, flags ...string) []string {
	replaced := func(arg string) bool {
		name, _, joined := strings.Cut(arg, "=")
		return joined && slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name+"=") })
	}
	return slices.Concat(flags, slices.DeleteFunc(slices.Clone(args), replaced))
}

// patternOf is the value of -run or -skip that names just one test or subtest.
func patternOf(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
