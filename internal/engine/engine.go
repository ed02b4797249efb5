// Package engine analyses a log. It passes it through five stages, each a package that
// takes what the earlier ones found and returns what it adds:
//
//	cases      the log's distinct rows, coded
//	structure  the causal graph among factors and components
//	mechanism  the conditions of each violation and failure
//	repair     baselines, and what repairs would remove
//	evidence   intervals, statuses and ranks
//
// Variables and states are numbers here. Package rca puts the result in the user's terms.
package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/logs"
)

// Options holds what the user knows beyond the log; see rca.Options.
type Options struct {
	Graph     *dag.Graph
	Baselines map[string]string
	Owned     []Ownership
	Progress  func(done, total int)
	Ledgers   []*ledger.Ledger
}

// Ownership says that an invariant belongs to a component; see rca.Ownership.
type Ownership struct {
	Component string
	Invariant string
	Derived   []string
}

// Analysis is all that the stages found.
type Analysis struct {
	// Invariants is sorted by name.
	Invariants []*Invariant
	Overall    []evidence.Overall
	// Graph is the causal graph over all factors, components and invariants.
	Graph *dag.Graph
	Notes structure.Notes
	// ByTest is set if the log is a suite, whose invariants each have a frame of their own.
	ByTest bool
}

// Invariant is the analysis of one invariant.
type Invariant struct {
	// Stages holds what the first four stages found, and Findings what the last did.
	Stages   evidence.Input
	Findings *evidence.Findings
	// Ledger, if not nil, stands in for what the stages found about services.
	Ledger *ledger.Ledger
	// CrossChecks has an entry for each of the ranking's.
	CrossChecks []evidence.CrossCheck
	Warnings    warning.List
	FixOrder    []repair.Fix
	Factors     []repair.FactorEffect
	// MeanDegree is nil unless the verdicts are graded. Degrees then holds each player's
	// influence on it.
	MeanDegree *float64
	Degrees    map[repair.Player]float64
	// Flaky is set if cases with the same id and states disagree. Lead may be nil.
	Flaky bool
	Lead  *Lead

	// rows holds the rows of the log that the frame was made of, and is nil for all.
	rows []int
}

// LogRow returns the row of the log behind a place in the frame's RowOf.
func (inv *Invariant) LogRow(place int) int {
	if inv.rows == nil {
		return place
	}
	return inv.rows[place]
}

// FrameRow returns the frame's row for one of the log's, unless that belongs to another test.
func (inv *Invariant) FrameRow(row int) (_ int32, ok bool) {
	if inv.rows != nil {
		if row = slices.Index(inv.rows, row); row < 0 {
			return 0, false
		}
	}
	return inv.Stages.Frame.RowOf[row], true
}

// Analyze runs the stages on a table that is ready.
func Analyze(ctx context.Context, t *logs.Table, opts Options) (*Analysis, error) {
	order, notes, err := structure.NewOrder(t, opts.Graph)
	if err != nil {
		return nil, err
	}
	a := &Analysis{Notes: notes}
	s := newSuite(t, order, opts)
	if a.ByTest = s != nil; a.ByTest {
		if err := checkBaselines(t, opts.Baselines); err != nil {
			return nil, fmt.Errorf("baseline: %w", err)
		}
		a.Invariants = s.analyze(ctx)
	} else {
		systems, err := newSystems(ctx, t, order, opts)
		if err != nil {
			return nil, err
		}
		names := t.Names(logs.Invariant)
		a.Invariants = make([]*Invariant, len(names))
		forEach(ctx, len(names), opts.Progress, func(i int) {
			a.Invariants[i] = systems[i].analyze(ctx, t.Column(names[i]), opts.Owned)
		})
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	a.adopt(opts.Ledgers)
	a.Graph = causalGraph(ctx, a.Invariants)
	if a.ByTest {
		a.Overall = s.rank(ctx, a.Invariants)
	} else {
		a.Overall = evidence.RankOverall(t.Names(logs.Component), parts(a.Invariants))
	}
	return a, ctx.Err()
}

// forEach takes n steps on all cores, until ctx ends. progress may be nil.
func forEach(ctx context.Context, n int, progress func(done, total int), step func(i int)) {
	var reporting sync.Mutex
	done := 0
	parallel.For(n, func(i int) {
		if ctx.Err() == nil {
			step(i)
		}
		if progress != nil && ctx.Err() == nil {
			reporting.Lock()
			defer reporting.Unlock()
			done++
			progress(done, n)
		}
	})
}

// analyze passes one invariant through the stages that depend on its verdicts.
func (s *system) analyze(ctx context.Context, column *logs.Column, owned []Ownership) *Invariant {
	in := evidence.Input{Frame: s.frame, Graph: s.graph, Components: s.components, Verdicts: s.frame.Verdicts(column)}
	for _, o := range owned {
		if o.Invariant == column.Name() {
			// Nothing downstream of its owner can break it.
			owner, _ := s.frame.Find(o.Component)
			in.Owner = o.Component
			in.Late = s.graph.Descendants(owner)
		}
		in.Derived = in.Derived || slices.Contains(o.Derived, column.Name())
	}

	// The search proposes components, and the test disposes. One that it refutes is left
	// out of the next search.
	in.Adjustments = s.graph.Adjustments(column.Name())
	allowed := mechanism.Candidates(s.frame, s.graph, in.Verdicts, in.Late)
	for known := -1; known < len(in.Refuted); {
		known = len(in.Refuted)
		in.Mechanism = mechanism.FitVerdict(ctx, s.frame, in.Adjustments, in.Verdicts, allowed)
		in.Model = repair.New(ctx, repair.Input{
			Frame: s.frame, Graph: s.graph, Components: s.components, Constraints: s.constraints,
			Verdicts: in.Verdicts, Mechanism: in.Mechanism, Forced: s.forced,
		})
		in.Tests = evidence.TestPlayers(ctx, in)
		for v, test := range in.Tests {
			if test.Refuted {
				allowed[v] = false
				in.Refuted = append(in.Refuted, v)
			}
		}
	}
	inv := &Invariant{Stages: in, Findings: evidence.Weigh(ctx, in)}
	if ctx.Err() != nil {
		return nil
	}

	parallel.Do(func() { inv.Warnings = evidence.Warnings(in, inv.Findings) }, func() {
		inv.FixOrder = in.Model.FixOrder(ctx, inv.Findings.Fixes)
		inv.Factors = in.Model.FactorEffects()
		inv.CrossChecks = evidence.CrossChecks(ctx, in, inv.Findings)
		inv.weighDegrees(ctx)
		s.describeVerdicts(inv, column)
	})
	return inv
}

// weighDegrees finds the influences on the degree of violation, under the same baselines
// as those on the rate.
func (inv *Invariant) weighDegrees(ctx context.Context) {
	in := inv.Stages
	if in.Verdicts.Degree == nil || in.Verdicts.Checked == 0 {
		return
	}
	baselines := map[int]repair.Baseline{}
	for _, p := range in.Model.Players {
		if f := inv.Findings.Of(p); f.Influence != 0 {
			baselines[p.Var] = f.Baseline
		}
	}
	mean, influences := in.Model.DegreeInfluences(ctx, baselines)
	inv.MeanDegree = &mean
	inv.Degrees = influences
}

// parts returns the invariants' parts in the overall ranking.
func parts(invariants []*Invariant) []evidence.Part {
	var models []*repair.Model
	for _, inv := range invariants {
		models = append(models, inv.Stages.Model)
	}
	var parts []evidence.Part
	for i, rebased := range repair.Rebase(models) {
		inv := invariants[i]
		parts = append(parts, evidence.Part{Input: inv.Stages, Findings: inv.Findings, Rebased: rebased, Measures: inv.Ledger.Measures()})
	}
	return parts
}
