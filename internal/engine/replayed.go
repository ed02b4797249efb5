package engine

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/latency"
)

// adopt lets the replay of slow traces, if there is one, speak for the services. The stages
// know only which services ran, but still judge the factors and the other components.
func (a *Analysis) adopt(replay *latency.Analysis) {
	for _, inv := range a.Invariants {
		if inv.Stages.Verdicts.Invariant == calltree.Invariant {
			inv.Latency = replay
		}
	}
}

// measures returns the evidence about each service, or nil if there is no replay.
func (inv *Invariant) measures() map[string]evidence.Measure {
	if inv.Latency == nil {
		return nil
	}
	measures := map[string]evidence.Measure{}
	for _, s := range inv.Latency.Services {
		measures[s.Component] = s.Measure
	}
	return measures
}

// Superseded reports whether a warning is only about what the replay stands in for.
func (inv *Invariant) Superseded(w warning.Warning) bool {
	return inv.Latency != nil && !slices.ContainsFunc(w.Subjects, func(name string) bool { return inv.Latency.Service(name) == nil })
}
