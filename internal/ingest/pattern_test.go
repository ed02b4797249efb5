package ingest

import (
	"strings"
	"testing"
)

// FuzzPathPattern checks that a pattern is refused by name, or gives each file that it fits
// a state for each of its names.
func FuzzPathPattern(f *testing.F) {
	f.Add("test-{os}-{go}", "test-ubuntu-latest-1.22/r.xml\ntest-mac-pypy-3.9.zip/a.xml.gz\nlint/run2/r.xml")
	f.Add(`.\**/{a}_*?/{b}`, "k=%2F/x_yz/1.json")
	f.Fuzz(func(t *testing.T, text, paths string) {
		var files []*file
		for path := range strings.SplitSeq(paths, "\n") {
			files = append(files, &file{path: "all/" + path, below: path})
		}
		pattern, err := parsePathPattern(text)
		if err == nil {
			err = locate(files, pattern)
		}
		if err != nil {
			if !strings.HasPrefix(err.Error(), "--path ") {
				t.Errorf("a bad message: %v", err)
			}
			return
		}
		for _, f := range files {
			for i := 0; f.fits && i < len(pattern.names); i++ {
				if f.source.States[pattern.names[i]] == "" {
					t.Errorf("%q has the states %q", f.path, f.source.States)
				}
			}
		}
	})
}
