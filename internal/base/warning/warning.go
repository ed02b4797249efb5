// Package warning holds the doubts that a command reports beside its answer.
//
// Code decides by a warning's Code, Invariant and Subjects, and never by its Message,
// whose wording may change.
package warning

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// Warning is a doubt about the input or the answer.
type Warning struct {
	Code string `json:"code"`
	// Message says it in words, and names the remedy.
	Message string `json:"message"`
	// Invariant is the one whose answer is in doubt, and empty for a doubt about all.
	Invariant string `json:"-"`
	// Subjects names all that the doubt is about, even where Message names only some.
	Subjects []string `json:"-"`
}

// The codes of the warnings that one group of packages gives and another acts on.
const (
	// PlannedAside says that a closed loop's log lacks the cases that the loop chose.
	PlannedAside = "planned-aside"
	// CutOff says that a file ends early.
	CutOff = "cut-off"
	// GraphRejected says that the log contradicts the user's graph.
	GraphRejected = "graph-rejected"
)

// List holds warnings in the order in which they are shown. Start one that is
// printed as List{}, since JSON writes nil as null.
type List []Warning

// released is the shape of logs.Warning and rca.Warning. Programs compare, convert
// and construct those, so they cannot gain a field.
type released = struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// From returns the warnings of a public package, with no subjects. It is never nil.
func From[W ~released](warnings []W) List {
	list := make(List, len(warnings))
	for i, w := range warnings {
		list[i] = Warning{Code: released(w).Code, Message: released(w).Message}
	}
	return list
}

// Add appends a warning whose message is formatted as by fmt.Sprintf.
func (l *List) Add(code string, subjects []string, format string, args ...any) {
	*l = append(*l, Warning{Code: code, Message: fmt.Sprintf(format, args...), Subjects: subjects})
}

// AddIfAny is Add, unless there are no subjects.
func (l *List) AddIfAny(code string, subjects []string, format string, args ...any) {
	if len(subjects) > 0 {
		l.Add(code, subjects, format, args...)
	}
}

// Find returns the first warning with a code.
func (l List) Find(code string) (Warning, bool) {
	i := slices.IndexFunc(l, func(w Warning) bool { return w.Code == code })
	if i < 0 {
		return Warning{}, false
	}
	return l[i], true
}

// Names joins subjects for a message, and spells out only the first few.
func Names(subjects []string) string { return wording.List(subjects, "and", 5) }
