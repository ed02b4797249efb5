package report

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// scope says which answers a warning puts in doubt.
type scope uint8

const (
	// subjectsOnly are those for the warning's invariant that name one of its subjects.
	subjectsOnly scope = iota
	wholeInvariant
	wholeLog
)

// doubts holds the warnings that put an answer itself in doubt, each with a
// short form.
var doubts = []struct {
	code  string
	scope scope
	short string
}{
	{"unknown-order", subjectsOnly, "its failures may be inherited from another component"},
	{"only-inherits", subjectsOnly, "switching it off would only hide failures that begin before it"},
	{"unidentifiable", subjectsOnly, "a hidden cause may be behind its effect"},
	{"look-alike", subjectsOnly, "too few cases tell it from another component"},
	{"confounded", subjectsOnly, "the log cannot tell its effect from another's"},
	{"inputs-differ", subjectsOnly, "it may only have got the harder inputs"},
	{"unchecked", subjectsOnly, "whether a case is checked depends on it"},
	{analyze.NormalAssumed, subjectsOnly, "its normal time is only assumed"},
	{analyze.SlowThroughout, wholeInvariant, "a service may be slow in every request"},
	{"held-out", wholeInvariant, "the model predicts held-out cases poorly"},
	{"rate-mismatch", wholeInvariant, "the model does not match the observed rate"},
	{warning.GraphRejected, wholeLog, "the log contradicts the graph"},
}

// caution repeats the doubts about naming a component for some invariants, so
// that one who reads only the answer meets them.
func (a *answer) caution(warnings warning.List, component string, invariants ...string) {
	var found []string
	for _, d := range doubts {
		concerns := func(w warning.Warning) bool {
			switch {
			case w.Code != d.code:
				return false
			case d.scope == wholeLog:
				return true
			case d.scope == subjectsOnly && !slices.Contains(w.Subjects, component):
				return false
			}
			return slices.Contains(invariants, w.Invariant)
		}
		if slices.ContainsFunc(warnings, concerns) {
			found = append(found, d.short)
		}
	}
	if len(found) > 0 {
		a.More = append(a.More, sentence{Text: cautionSentence(found), Caution: true})
	}
}

func cautionSentence(doubts []string) string {
	return "Caution: " + wording.List(doubts, "and", len(doubts)) + "; see the warnings."
}

// tradeOff adds a caution, and reports whether it did, if some invariants blame a
// component for running and others for being skipped.
func (a *answer) tradeOff(res *analyze.Result, component string) bool {
	var running, skipped []string
	for _, inv := range res.Violated() {
		switch c := componentOf(inv, component); {
		case c == nil || c.Status != rca.Suspect:
		case c.Protective:
			skipped = append(skipped, inv.Name)
		case value(c.Baseline) == logs.Skipped:
			running = append(running, inv.Name)
		}
	}
	if len(running) == 0 || len(skipped) == 0 {
		return false
	}
	text := fmt.Sprintf("Caution: running %s harms %s, and skipping it harms %s, so mend it rather than switch it.",
		component, wording.List(running, "and", 3), wording.List(skipped, "and", 3))
	a.More = append(a.More, sentence{Text: text, Caution: true})
	return true
}
