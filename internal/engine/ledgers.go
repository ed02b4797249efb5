package engine

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine/ledger"
)

// adopt lets the ledgers of traces speak for the services. The stages know only which services
// ran and failed, but still judge the factors and the other components.
func (a *Analysis) adopt(ledgers []*ledger.Ledger) {
	for _, inv := range a.Invariants {
		for _, book := range ledgers {
			if inv.Stages.Verdicts.Invariant == book.Invariant {
				inv.Ledger = book
			}
		}
	}
}

// Superseded reports whether a warning is about what a ledger stands in for: a service, or the
// model as a whole.
func (inv *Invariant) Superseded(w warning.Warning) bool {
	isService := func(name string) bool { return inv.Ledger.Service(name) != nil }
	return inv.Ledger != nil && (len(w.Subjects) == 0 || slices.ContainsFunc(w.Subjects, isService))
}
