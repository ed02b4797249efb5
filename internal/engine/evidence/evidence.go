// Package evidence is the engine's last stage. It asks how sure the model's figures
// are, and gives each component its intervals, its Status and its rank.
package evidence

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
	"github.com/mtcause/mtcause/internal/engine/structure"
)

// Input is what the earlier stages found about one invariant, and what the user said.
type Input struct {
	Frame       *cases.Frame
	Graph       *structure.Graph
	Components  *mechanism.Components
	Adjustments *structure.Adjustments
	Verdicts    *cases.Verdicts
	Mechanism   *mechanism.Verdict
	Model       *repair.Model
	// Tests holds what TestPlayers found, and Refuted the variables that earlier tests
	// put out of the mechanism.
	Tests   map[int]Test
	Refuted []int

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
	// Adjustment holds the variables that block its back doors.
	Adjustment []int
	// Alike holds the other components that the log cannot tell from it.
	Alike []int
	// MoreCases is roughly how many more would decide it, if it is unclear and they would.
	MoreCases *int64

	// guess is the influence if it had any, for a component outside the model.
	guess float64
	// alone is the spread of Alone under the bootstrap.
	alone   spread
	doubts  doubts
	grounds grounds
	// enables holds the components that it only enables, if that is all it does.
	enables []int
	// inherits holds the components before it that fail in every case.
	inherits []int
	// logBayesFactor is that of its being the one cause.
	logBayesFactor float64
}

// An assessment is the findings of one invariant while they are made.
type assessment struct {
	*tester
	findings   *Findings
	exhaustive func() bool
}

// PerInput reports whether a component was judged with each input as one unit.
func (f *Finding) PerInput() bool { return f.doubts.any(perInput) }

// Weigh finds what the log shows about each component: first its figures, then the doubts,
// and from those its status. If ctx ends, the result is of no use.
func Weigh(ctx context.Context, in Input) *Findings {
	a := &assessment{tester: newTester(in), findings: &Findings{Background: in.Model.Values.Background}}
	a.exhaustive = sync.OnceValue(in.Verdicts.Exhaustive)
	a.prepare()

	var draws []game.Values
	parallel.Do(func() { draws = a.Model.Bootstrap(ctx) }, func() {
		a.bound(ctx)
		a.bayesFactors()
	})
	for player, p := range a.Model.Players {
		a.estimate(a.findings.Of(p), player, draws)
	}

	tests := 0
	for f := range a.findings.All() {
		if f.Varied && ctx.Err() == nil {
			if f.Option == 0 {
				tests++
			}
			f.doubts = a.doubtsOf(f)
			a.allowForDoubts(f)
		}
	}
	for _, p := range a.Model.Players {
		a.shareWithLookAlikes(a.findings.Of(p))
	}
	a.creditOwner()

	for f := range a.findings.All() {
		f.grounds = a.groundsOf(f, tests)
		f.Status = f.grounds.status()
		a.describe(f)
	}
	a.findings.Ranking = a.ranking()
	a.findings.Fixes = a.fixes()
	return a.findings
}

// prepare gives every component the finding of one outside the model.
func (a *assessment) prepare() {
	// Only the players' companions are sought: no other tie opens a back door that matters.
	companions := make([][]int, len(a.Frame.Vars))
	for _, v := range slices.Sorted(maps.Keys(a.Tests)) {
		all, tied := a.Graph.Companions(v)
		companions[v] = all[:tied]
		for _, u := range a.Graph.Unordered(v) {
			if _, player := a.Tests[u]; !player && a.Graph.Tied(v, u) {
				companions[u] = append(companions[u], v)
			}
		}
	}

	a.findings.ByVariable = make([][]Finding, len(a.Frame.Vars))
	for v := range a.Frame.Vars {
		if a.Frame.Vars[v].Factor {
			continue
		}
		a.findings.ByVariable[v] = make([]Finding, a.Frame.Vars[v].Options())
		for option := range a.findings.ByVariable[v] {
			f := &a.findings.ByVariable[v][option]
			*f = Finding{
				Var: v, Option: option, Player: -1, Source: f, Portion: 1,
				Varied: a.Verdicts.Varied(v, option), Baseline: a.Model.UsualBaseline(v, option),
				Adjustment: slices.Concat(a.Adjustments.Of(v).Set, companions[v]),
			}
		}
	}
}
