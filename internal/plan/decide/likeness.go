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
// To take the same failure for another only makes more hunks seem tied, while the reverse
// can drop the guilty one. So the test is strict: two crashes share most of their lines.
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

// alike reports whether one of two outputs has all the lines of the other, for a mix may
// fail fewer of the tests, or more. Silent failures go by their exit codes.
func (l *likeness) alike(a, b experiment.Exit) bool {
	first, second := linesOf(a.Output, l.usual), linesOf(b.Output, l.usual)
	if len(first) == 0 || len(second) == 0 {
		return len(first) == len(second) && a.Code == b.Code
	}
	return first.within(second) || second.within(first)
}

// lines is a set of lines.
type lines map[string]bool

// fleeting matches what differs between runs of the same failure: the name of a temporary
// file or folder, and a word with a digit in it, such as a time, a line number or an address.
var fleeting = regexp.MustCompile(`(?i)[/\\](tmp|temp|T)[/\\][^/\\\s]+|\w*\d(\w|\.\d|µ)*`)

// linesOf returns the lines of an output without what is fleeting, but for some.
func linesOf(output string, except lines) lines {
	set := lines{}
	for line := range strings.Lines(fleeting.ReplaceAllString(output, "0")) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && !except[line] {
			set[line] = true
		}
	}
	return set
}

func (s lines) within(other lines) bool {
	for line := range s {
		if !other[line] {
			return false
		}
	}
	return true
}
