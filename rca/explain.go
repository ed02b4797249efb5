package rca

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/logs"
)

// Explanation says why one case violated one invariant.
type Explanation struct {
	Invariant string `json:"invariant"`
	// Risk is the network's chance of a violation in such a case.
	Risk float64 `json:"risk"`
	// Causes holds the conditions that the case met, likeliest first. One with
	// an empty When stands for causes that the log does not show.
	Causes []Cause `json:"causes"`
	// Blame holds the components with a part in the violation, largest first.
	Blame []Blame `json:"blame"`
	// Background is the part that no repair would remove. With the shares of
	// Blame it adds up to 1.
	Background float64 `json:"background"`
	// Origins traces each failure that the case's causes name.
	Origins []Origin `json:"origins"`
}

// Cause is a condition that a violated case met.
type Cause struct {
	Condition Condition `json:"condition"`
	// Chance is how likely it was the cause. A case's chances add up to 1.
	Chance float64 `json:"chance"`
}

// Blame is a component's part in one violation.
type Blame struct {
	Component string  `json:"component"`
	Share     float64 `json:"share"`
}

// Origin is the likeliest way by which a failure reached a component.
type Origin struct {
	// Path leads from the component where the failure began to the one that a
	// cause names. It has one name if the failure was that component's own.
	Path   []string `json:"path"`
	Chance float64  `json:"chance"`
}

// Explain says why a row of the analysed table violated each invariant that it
// violated.
//
// Each condition that the case met is the cause with a chance in proportion to
// its hazard. That chance is split equally among the condition's components
// whose repair would have averted it, and an inherited failure passes its part
// upstream in the same way.
func (r *Result) Explain(row int) ([]Explanation, error) {
	if r.analysis == nil || row < 0 || row >= r.analysis.table.Rows() {
		return nil, fmt.Errorf("rca: the analysed table has no row %d", row)
	}
	explanations := []Explanation{}
	for i := range r.Invariants {
		column := r.analysis.table.Column(r.Invariants[i].Name)
		if state := column.State(row); state >= 0 && column.States()[state] == logs.Violated {
			if book := r.analysis.ledger(column.Name()); book != nil {
				explanations = append(explanations, r.Invariants[i].explainTrace(book, r.analysis.table.CaseID(row)))
				continue
			}
			inv := r.analysis.invariants[i]
			at, _ := inv.FrameRow(row)
			explanations = append(explanations, explain(inv, r.Invariants[i].Conditions, at))
		}
	}
	return explanations, nil
}

// explain words the trace of a row of the frame, given the invariant's conditions as reported.
func explain(inv *engine.Invariant, reported []Condition, row int32) Explanation {
	frame := inv.Stages.Frame
	fit := inv.Stages.Mechanism.Fit
	state := frame.Data.State(int(row))
	trace := inv.Stages.Model.Trace(row)
	e := Explanation{Invariant: inv.Stages.Verdicts.Invariant, Risk: fit.Risk(row, state), Causes: []Cause{}, Origins: []Origin{}}
	for _, o := range trace.Origins {
		e.Origins = append(e.Origins, Origin(o))
	}
	e.Blame, e.Background = blame(inv, trace.Shares)

	for k, chance := range trace.Chances {
		if chance == 0 {
			continue
		}
		if ofInputs(frame, fit.Conditions[k]) {
			k = 0 // a hard input is among the causes that the log does not show
		}
		parts := splitChoices(frame, fit.Conditions[k])
		met := slices.IndexFunc(parts, func(c coded.Condition) bool { return c.Holds(state) })
		c := condition(frame, parts[met], fit.Hazards[k])
		if i := slices.IndexFunc(reported, c.sameWhen); i >= 0 {
			c = reported[i]
		}
		if i := slices.IndexFunc(e.Causes, func(other Cause) bool { return c.sameWhen(other.Condition) }); i >= 0 {
			e.Causes[i].Chance += chance
		} else {
			e.Causes = append(e.Causes, Cause{c, chance})
		}
	}
	slices.SortStableFunc(e.Causes, func(a, b Cause) int { return cmp.Compare(b.Chance, a.Chance) })
	return e
}

func (c Condition) sameWhen(other Condition) bool { return reflect.DeepEqual(c.When, other.When) }

// blame passes the players' shares of a violation on to the components, and returns the rest.
func blame(inv *engine.Invariant, shares []float64) (all []Blame, background float64) {
	background = 1
	for _, share := range shares {
		background -= share
	}
	background = max(stats.Denoise(background), 0)
	shareOf := func(f *evidence.Finding) float64 {
		if f.Player < 0 {
			return 0
		}
		return shares[f.Player]
	}

	all = []Blame{}
	for f := range inv.Findings.All() {
		share := shareOf(f.Source) * f.Portion
		if f.Source != f {
			share += shareOf(f) // a stand-in can have a part of its own too
		}
		if f.Own > 0 {
			share += background
			background = 0
		}
		if share > 0 {
			twins := inv.Stages.Frame.Vars[f.Var].Twins(f.Option)
			for _, name := range twins {
				all = append(all, Blame{name, share / float64(len(twins))})
			}
		}
	}
	slices.SortFunc(all, func(a, b Blame) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), strings.Compare(a.Component, b.Component))
	})
	return all, background
}
