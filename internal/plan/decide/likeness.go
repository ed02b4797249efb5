package decide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/experiment"
)

// likeness tells whether a mix of hunks fails as the whole change does. Half of a change
// often fails for that very reason: it does not compile, or frees what the other half
// would allocate. Such a failure says nothing of the one in question, so it counts as no
// verdict, like the "unresolved" outcome of delta debugging.
//
// To take another failure for the same costs cases. To take the same for another makes
// hunks seem tied. Neither confirms a hunk, which takes a mix that passes.
type likeness struct {
	// usual holds the lines that the command prints when it passes.
	usual lines
	// wholes holds the ways in which the whole change has failed.
	wholes []experiment.Exit
}

// unlike takes the cases in order, and reports whether one failed in another way.
func (l *likeness) unlike(r experiment.Record, row []int) bool {
	switch {
	case r.Exit == nil:
	case r.Passed():
		l.usual = linesOf(r.Exit.Output, nil)
	case r.Violated() && !slices.Contains(row, 0):
		l.wholes = append(l.wholes, *r.Exit)
	case r.Violated() && l.wholes != nil:
		return !slices.ContainsFunc(l.wholes, func(whole experiment.Exit) bool { return l.alike(whole, *r.Exit) })
	}
	return false
}

// alike reports whether more than half of the shorter of two outputs is in the other, for
// a mix may fail fewer of the tests, or more. Silent failures go by their exit codes.
func (l *likeness) alike(a, b experiment.Exit) bool {
	first, second := linesOf(a.Output, l.usual), linesOf(b.Output, l.usual)
	if len(first) == 0 && len(second) == 0 {
		return a.Code == b.Code
	}
	shared := lines{}
	for line := range first {
		if second[line] {
			shared[line] = true
		}
	}
	return 2*shared.size() > min(first.size(), second.size())
}

// lines is a set of lines.
type lines map[string]bool

// number matches a word with a digit in it: a time, a line number, an address or the name
// of a scratch folder. Those differ between runs of the same failure.
var number = regexp.MustCompile(`\w*\d\w*`)

// linesOf returns the lines of an output without their numbers, but for some.
func linesOf(output string, except lines) lines {
	set := lines{}
	for line := range strings.Lines(number.ReplaceAllString(output, "0")) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && !except[line] {
			set[line] = true
		}
	}
	return set
}

func (s lines) size() (bytes int) {
	for line := range s {
		bytes += len(line)
	}
	return bytes
}
