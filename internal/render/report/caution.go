package report

import (
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

const cautionWord = "Caution:"

func isCaution(sentence string) bool { return strings.HasPrefix(sentence, cautionWord) }

// doubts holds the warnings that put an answer itself in doubt, each with a
// short form. A personal one concerns only the components that it names.
var doubts = []struct {
	code     string
	personal bool
	short    string
}{
	{"unknown-order", true, "its failures may be inherited from another component"},
	{"only-inherits", true, "switching it off would only hide failures that begin before it"},
	{"unidentifiable", true, "a hidden cause may be behind its effect"},
	{"look-alike", true, "too few cases tell it from another component"},
	{"confounded", true, "the log cannot tell its effect from another's"},
	{"inputs-differ", true, "it may only have got the harder inputs"},
	{"cross-check", true, "a plain comparison does not bear the figure out"},
	{"held-out", false, "the model predicts held-out cases poorly"},
	{"rate-mismatch", false, "the model does not match the observed rate"},
	{"graph-rejected", false, "the log contradicts the graph"},
}

// caution repeats the doubts about naming a component for some invariants, so
// that one who reads only the answer meets them.
func (a *answer) caution(warnings []rca.Warning, component string, invariants ...string) {
	var found []string
	for _, d := range doubts {
		concerns := func(w rca.Warning) bool {
			return w.Code == d.code && (w.Code == "graph-rejected" || slices.ContainsFunc(invariants, func(name string) bool {
				message, own := strings.CutPrefix(w.Message, name+": ")
				return own && (!d.personal || strings.Contains(message, component))
			}))
		}
		if slices.ContainsFunc(warnings, concerns) {
			found = append(found, d.short)
		}
	}
	if len(found) > 0 {
		a.More = append(a.More, cautionSentence(found))
	}
}

func cautionSentence(doubts []string) string {
	return cautionWord + " " + wording.List(doubts, "and", len(doubts)) + "; see the warnings."
}

// tradeOff adds a caution, and reports whether it did, if some invariants blame a
// component for running and others for being skipped.
func (a *answer) tradeOff(res *rca.Result, component string) bool {
	var running, skipped []string
	for _, inv := range violated(res) {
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
	a.add("%s running %s harms %s, and skipping it harms %s, so mend it rather than switch it.",
		cautionWord, component, wording.List(running, "and", 3), wording.List(skipped, "and", 3))
	return true
}
