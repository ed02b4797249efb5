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

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/logs"
)

// An analysis is what a Result was made from.
type analysis struct {
	table *logs.Table
	// invariants has an entry for each of the Result's.
	invariants []*engine.Invariant
	// warnings holds the Result's, with their subjects.
	warnings warning.List
	// ledgers holds those of traces. If they suffice, invariants is empty.
	ledgers []*ledger.Ledger
}

// Analyze ranks a log's components by their influence on its violations. The
// same cases give the same result, whatever their order and the number of cores.
func Analyze(ctx context.Context, t *logs.Table, opts Options) (*Result, error) {
	if err := t.Ready(); err != nil {
		return nil, err
	}
	ledgers := ledger.From(ctx)
	if ledgersSuffice(t, ledgers, opts) {
		return fromLedgers(t, ledgers), nil
	}
	options := engine.Options{Graph: opts.Graph, Baselines: opts.Baselines, Progress: opts.Progress, Ledgers: ledgers}
	for _, o := range opts.Owned {
		options.Owned = append(options.Owned, engine.Ownership(o))
	}
	found, err := engine.Analyze(ctx, t, options)
	if err != nil {
		return nil, err
	}

	a := &analysis{table: t, ledgers: ledgers, invariants: found.Invariants, warnings: warningsOf(t, found)}
	r := &Result{
		Version: 1, Cases: t.Cases(), Verdicts: t.Verdicts(), Graph: found.Graph, analysis: a,
		Ranking:    make([]Overall, len(found.Overall)),
		Invariants: make([]Invariant, len(found.Invariants)),
		Warnings:   make([]Warning, len(a.warnings)),
	}
	for i, o := range found.Overall {
		r.Ranking[i] = describeOverall(o)
	}
	parallel.For(len(r.Invariants), func(i int) { r.Invariants[i] = describe(t, found.Invariants[i]) })
	for i, w := range a.warnings {
		r.Warnings[i] = Warning{w.Code, w.Message}
	}
	return r, nil
}

// invariant returns what the engine found about an invariant, or nil.
func (r *Result) invariant(name string) *engine.Invariant {
	if r.analysis == nil {
		return nil
	}
	all := r.analysis.invariants
	i, ok := slices.BinarySearchFunc(all, name, func(inv *engine.Invariant, name string) int {
		return strings.Compare(inv.Stages.Verdicts.Invariant, name)
	})
	if !ok {
		return nil
	}
	return all[i]
}

// Risk returns the fitted chance that a row of the analysed table violates an
// invariant. It is 0 for an unknown invariant, for a row that the table lacks, and in a
// suite for a row of another test.
func (r *Result) Risk(invariant string, row int) float64 {
	inv := r.invariant(invariant)
	if inv == nil || row < 0 || row >= r.analysis.table.Rows() {
		return 0
	}
	at, ok := inv.FrameRow(row)
	if !ok {
		return 0
	}
	return inv.Stages.Mechanism.Fit.Risk(at, inv.Stages.Frame.Data.State(int(at)))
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
