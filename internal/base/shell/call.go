package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Call is how the user ran mtcause, as far as a next command has to repeat it. With the
// zero value there is no next command.
type Call struct {
	// Logs holds the paths as they were given.
	Logs []string
	// Flags holds the words that say how to read and analyse them.
	Flags []string
	// Suite is the command of `mtcause test`, if its log was not kept.
	Suite []string
	// Outputs holds the files of -o.
	Outputs []string
}

// Command gives the words of a subcommand on the same logs, read in the same way. It is
// nil if they cannot be read again.
func (c Call) Command(name string, more ...string) []string {
	if c.Suite != nil && name == "analyze" {
		return slices.Concat([]string{"mtcause", "test"}, more, []string{"--"}, c.Suite)
	}
	if len(c.Logs) == 0 {
		return nil
	}
	words := []string{"mtcause", name}
	for _, path := range c.Logs {
		if !Lasts(path) {
			return nil
		}
		words = append(words, Path(path))
	}
	return slices.Concat(words, c.Flags, more)
}

// Without returns the call less a flag that was given once, and its value.
func (c Call) Without(flag string) Call {
	if i := slices.Index(c.Flags, flag); i >= 0 {
		c.Flags = slices.Concat(c.Flags[:i], c.Flags[min(i+2, len(c.Flags)):])
	}
	return c
}

// Wrote reports whether one of the outputs has an extension.
func (c Call) Wrote(extension string) bool {
	return slices.ContainsFunc(c.Outputs, func(path string) bool { return strings.EqualFold(filepath.Ext(path), extension) })
}

// Lasts reports whether a path can be read again, unlike standard input or a pipe.
func Lasts(path string) bool {
	if path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") {
		return false
	}
	info, err := os.Stat(path)
	// A pattern that mtcause expanded itself names no file.
	return err != nil || info.Mode().IsRegular() || info.IsDir()
}

// Path keeps a path from being taken for a flag.
func Path(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// NewFile returns stem+extension, with a number if that is needed to overwrite nothing.
func NewFile(stem, extension string) string {
	name := stem + extension
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = stem + "-" + strconv.Itoa(n) + extension
	}
}
