// Package evidence is the engine's last stage. It asks how sure the model's figures
// are, and gives each component its intervals, its Status and its rank.
package evidence

import (
	"context"
	"iter"
	"slices"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
	"github.com/mtcause/mtcause/internal/engine/structure"
)

// Input is what the earlier stages found about one invariant, and what the user said.
type Input struct {
	Frame      *cases.Frame
	Graph      *structure.Graph
	Components *mechanism.Components
	Verdicts   *cases.Verdicts
	Mechanism  *mechanism.Verdict
	Model      *repair.Model

	// Owner names the component to which the invariant belongs, if any. Derived is set
	// if it is made from such invariants.
	Owner   string
	Derived bool
	// Late holds the variables that come too late to cause its violation.
	Late []int
}

// Findings is what the log shows about one invariant.
type Findings struct {
	// ByVariable holds a finding for each option of each component.
	ByVariable [][]Finding
	// Ranking holds every component, best first.
	Ranking []Component
	// Background is the rate that no component is blamed for.
	Background float64
	// Fixes holds the repairs of the suspects, in no order.
	Fixes []repair.Fix
}

// Of returns a player's finding.
func (all *Findings) Of(p repair.Player) *Finding { return &all.ByVariable[p.Var][p.Option] }

// Varied reports whether the log can assess an option of a variable.
func (all *Findings) Varied(v, option int) bool {
	return all.ByVariable[v] != nil && all.ByVariable[v][option].Varied
}

// All yields every finding.
func (all *Findings) All() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for _, options := range all.ByVariable {
			for option := range options {
				if !yield(&options[option]) {
					return
				}
			}
		}
	}
}

// Finding is what the log shows about one option of a variable: a component, or several
// twins. Its figures are rates among the checked cases.
type Finding struct {
	Var, Option int
	Status      Status
	// Varied is false if the checked cases show only one state.
	Varied bool
	// Player is its number in the Model, or −1.
	Player int
	// Source is the finding whose player it shares, if the log cannot tell the
	// two apart, and otherwise itself. Portion is its part of that player's influence.
	Source  *Finding
	Portion float64

	Influence, Alone        float64
	Interval, AloneInterval [2]float64
	// Own is the part of its influence that comes from owning the invariant.
	Own      float64
	Baseline repair.Baseline
	// Protective is set if it is blamed only for being skipped.
	Protective bool
	// Alike holds the other components that the log cannot tell from it.
	Alike []int
	// PerInput is set where it was judged with each input counted once.
	PerInput bool
	// MoreCases is roughly how many more would decide it, if it is unclear and they would.
	MoreCases *int64

	// guess is the influence if it had any, for a component outside the model.
	guess   float64
	suspect bool
	// margin is the evidence, in nats, beyond what a suspect needs.
	margin float64
	// doubt is about the variables in with.
	doubt doubt
	with  []int
	// blocked is set if its conditions cause many violations where it cannot be repaired.
	blocked bool
	// enables holds the components that it only enables, if that is all it does.
	enables []int
	// logBayesFactor is that of its being the one cause.
	logBayesFactor float64
}

// An assessment is the findings of one invariant while they are made.
type assessment struct {
	Input
	findings *Findings
	fit      *noisyor.Fit
	// trifle is the influence that is too small to matter.
	trifle float64
}

func (in Input) assessment(findings *Findings) *assessment {
	return &assessment{in, findings, in.Mechanism.Fit, repair.Trifle * in.Verdicts.Rate()}
}

// Weigh finds what the log shows about each component. The order of its passes matters,
// since each may overrule the one before. If ctx ends, the result is of no use.
func Weigh(ctx context.Context, in Input) *Findings {
	a := in.assessment(&Findings{Background: in.Model.Values.Background})
	a.prepare()

	var draws []game.Values
	var margins map[int]margin
	parallel.Do(func() { draws = a.Model.Bootstrap(ctx) }, func() {
		margins = a.margins(ctx)
		a.bound(ctx)
		a.bayesFactors()
	})
	for player, p := range a.Model.Players {
		if f := a.findings.Of(p); a.estimate(f, player, draws) {
			a.accuse(f, margins[p.Var], draws)
		}
	}
	for _, p := range a.Model.Players {
		a.shareWithStandIns(a.findings.Of(p), margins[p.Var])
		a.doubtStandIns(p.Var, margins[p.Var])
	}
	a.doubtOrder()
	a.doubtFactors()
	a.doubtHidden()
	a.creditOwner()

	for f := range a.findings.All() {
		a.conclude(f)
	}
	a.findings.Ranking = a.ranking()
	a.findings.Fixes = a.fixes()
	return a.findings
}

// prepare gives every component the finding of one outside the model.
func (a *assessment) prepare() {
	a.findings.ByVariable = make([][]Finding, len(a.Frame.Vars))
	for v := range a.Frame.Vars {
		if a.Frame.Vars[v].Factor {
			continue
		}
		screening := a.Mechanism.Screenings[v]
		a.findings.ByVariable[v] = make([]Finding, a.Frame.Vars[v].Options())
		for option := range a.findings.ByVariable[v] {
			f := &a.findings.ByVariable[v][option]
			*f = Finding{
				Var: v, Option: option, Player: -1, Source: f, Portion: 1,
				Varied: a.Verdicts.Varied(v, option), Baseline: a.Model.UsualBaseline(v, option),
				PerInput: screening.PerInput, with: screening.Nulls,
			}
			if screening.Nulls != nil {
				f.doubt = unlogged
			} else if screening.ByInput {
				f.doubt = inputsDiffer
			}
		}
	}
}

// conclude fills in what follows from a finding's final figures.
func (a *assessment) conclude(f *Finding) {
	f.Status = a.status(f)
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
		if f := a.findings.Of(p); f.suspect {
			add(f)
		}
	}
	if f := a.owner(); f != nil && f.Own > 0 && f.Player < 0 {
		add(f)
	}
	return fixes
}
