package evidence

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// describe fills in what follows from a finding's figures and status.
func (a *assessment) describe(f *Finding) {
	if a.Verdicts.Violations > 0 {
		f.inherits = a.alwaysFailingBefore(f.Var)
	}
	if f.Status == Unclear {
		f.MoreCases = a.moreCases(f)
	}
	if f.Influence > 0 {
		f.Protective = a.protective(f.Source)
		f.enables = a.enables(f)
	}
}

// protective reports whether a player is blamed only for being skipped.
func (a *assessment) protective(f *Finding) bool {
	variable := &a.Frame.Vars[f.Var]
	b := f.Baseline
	turnedOn := !b.Stay && b.Per == nil && variable.Running.Has(b.State)
	optional := !variable.Choice() && a.Components.FreelySkipped(f.Var)
	if f.Own > 0 || !turnedOn || !optional {
		return false
	}
	return !slices.ContainsFunc(a.Model.Literals(f.Var), func(states coded.States) bool {
		return !states.Has(b.State) && !states.Within(variable.Skipped.Or(variable.Unlogged))
	})
}

// fixes lists the repairs of the suspects. One that only enables others, or only passes
// on their failures, waits: switching it off would remove violations, but mend nothing.
func (a *assessment) fixes() (fixes []repair.Fix) {
	add := func(f *Finding) {
		relays := f.Player >= 0 && a.Model.Relayed(f.Player) != nil
		fixes = append(fixes, repair.Fix{
			Player: repair.Player{Var: f.Var, Option: f.Option},
			Own:    f.Own, Influence: f.Influence, Waits: relays || a.enables(f) != nil,
		})
	}
	for _, p := range a.Model.Players {
		if f := a.findings.Of(p); f.Status == Suspect {
			add(f)
		}
	}
	if f := a.owner(); f != nil && f.Own > 0 && f.Player < 0 {
		add(f)
	}
	return fixes
}

// moreCases scales the log until the interval, shrinking with the square root of
// its size around the present guess, either clears the component or lies far
// enough from 0 to name it. It is nil if more of the same cases would not tell.
func (a *assessment) moreCases(f *Finding) *int64 {
	const naming = 1.8 // half-widths between 0 and a suspect's estimate
	y := a.Verdicts
	forbidden := f.Player < 0 && !a.Graph.MayCause(f.Var, y.Invariant)
	if len(f.doubts) > 0 || forbidden || a.exhaustive() {
		return nil
	}

	// Counting alone leaves a few violations uncertain, wherever the interval ends.
	have := max(f.Interval[1]-f.guess, 2*math.Sqrt(math.Abs(f.guess)/y.Checked))
	need := max(repair.Trifle*y.Rate()-f.guess, f.guess/naming)
	more := y.Units.Checked * max(have*have/(need*need)-1, 0.25)
	unit := math.Pow(10, max(math.Floor(math.Log10(more))-1, 0)) // for two significant digits
	return new(int64(math.Ceil(more/unit) * unit))
}
