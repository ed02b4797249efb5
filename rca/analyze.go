// Package rca finds the root causes of invariant violations in a run log: which
// component to fix first, how many violations will go away, and how sure that is.
//
// [Analyze] builds a causal graph over the log's factors, components and
// invariants, fits a Bayesian network on it, and gives each component its
// Shapley value in the violation rate. The package does no I/O.
package rca

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/warning"
	study "github.com/mtcause/mtcause/internal/engine/evidence"
	system "github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/logs"
)

// An analysis is what a Result was made from.
type analysis struct {
	table *logs.Table
	// system is the log's own. An invariant that belongs to a component is
	// studied on another, in which its violations are no failures.
	system   *system.System
	studies  []*study.Study
	warnings warning.List
}

// Analyze ranks a log's components by their influence on its violations. The
// same cases give the same result, whatever their order and the number of cores.
func Analyze(ctx context.Context, t *logs.Table, opts Options) (*Result, error) {
	if err := t.Ready(); err != nil {
		return nil, err
	}
	order, notes, err := system.NewOrder(t, opts.Graph)
	if err != nil {
		return nil, err
	}
	names := t.Names(logs.Invariant)
	views, err := newViews(ctx, t, order, names, opts)
	if err != nil {
		return nil, err
	}

	a := &analysis{table: t, system: views[0].System, studies: make([]*study.Study, len(names))}
	r := &Result{Version: 1, Cases: t.Cases(), Verdicts: t.Verdicts(), Invariants: make([]Invariant, len(names)), analysis: a}
	doubts := make([]warning.List, len(names))
	var progress sync.Mutex
	done := 0
	parallel.For(len(names), func(i int) {
		if ctx.Err() != nil {
			return
		}
		view := views[i]
		s := study.New(ctx, view.System, names[i], view.Verdicts(t.Column(names[i])), view.givens(names[i], opts.Owned))
		if ctx.Err() != nil {
			return
		}
		a.studies[i] = s
		steps := []func(){func() { r.Invariants[i] = a.describe(s) }, func() { doubts[i] = selfChecks(s) }}
		parallel.For(len(steps), func(step int) { steps[step]() })
		progress.Lock()
		defer progress.Unlock()
		if done++; opts.Progress != nil {
			opts.Progress(done, len(names))
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	r.Graph = a.graph()
	for i, s := range a.studies {
		doubts[i] = append(doubts[i], crossCheck(ctx, s, r.Graph, &r.Invariants[i])...)
	}
	var worsened warning.List
	r.Ranking, worsened = a.overall(r.Invariants)
	a.warnings = slices.Concat(a.logWarnings(r, notes), slices.Concat(doubts...), worsened)
	r.Warnings = make([]Warning, len(a.warnings))
	for i, w := range a.warnings {
		r.Warnings[i] = Warning{w.Code, w.Message}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return r, nil
}

// study returns the study of an invariant, or nil.
func (r *Result) study(invariant string) *study.Study {
	if r.analysis == nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(r.analysis.studies, invariant, func(s *study.Study, name string) int { return strings.Compare(s.Name, name) })
	if !ok {
		return nil
	}
	return r.analysis.studies[i]
}

// Subjects returns what one of the result's warnings is about: the invariant whose
// answer is in doubt, if it is only one, and the variables in question, even those
// that the message leaves out. A result that was read from JSON knows neither.
func (r *Result) Subjects(w Warning) (invariant string, names []string) {
	if r.analysis == nil {
		return "", nil
	}
	for _, known := range r.analysis.warnings {
		if known.Code == w.Code && known.Message == w.Message {
			return known.Invariant, slices.Clone(known.Subjects)
		}
	}
	return "", nil
}

// Risk returns the fitted chance that a row of the analysed table violates an
// invariant. It is 0 for an unknown invariant.
func (r *Result) Risk(invariant string, row int) float64 {
	s := r.study(invariant)
	if s == nil {
		return 0
	}
	return s.Fit.Risk(s.Data.State(int(s.RowOf[row])))
}
