// Package decide runs the closed loop on an experiment.
//
// Only draws from the mix go to the log. The cases that the loop chooses stay
// aside, so that whoever analyses the log sees the stated mix.
package decide

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// PlannedSuffix, added to a log's path, gives the path of the log of the cases
// that the loop chose.
const PlannedSuffix = ".planned"

const (
	batchPrefix = "loop "
	// mostEarlier bounds the cases from before the loop that steer it.
	mostEarlier = 2000
)

// driver is the loop.System of an experiment. Each round is a batch, so a loop that
// starts again takes the rounds that have run from the journal.
type driver struct {
	space plan.Space
	run   *experiment.Run
	// earlier holds the draws from before the loop, and records the loop's cases.
	earlier, records []experiment.Record
	rounds, budget   int
}

// Run runs at most budget cases, until it is known which components cause violations.
func Run(ctx context.Context, e *experiment.Experiment, run *experiment.Run, budget int) (*Report, error) {
	d := &driver{space: plan.SpaceOf(e.Mix()), run: run, budget: budget}
	for _, r := range run.Records() {
		if strings.HasPrefix(r.Batch, batchPrefix) {
			break
		}
		if r.Batch == "" {
			d.earlier = append(d.earlier, r)
		}
	}
	earlier := d.outcomes(d.earlier[:min(len(d.earlier), mostEarlier)])
	findings, err := loop.Run(ctx, d.space, d, loop.Options{Budget: budget, Seed: e.Seed, Earlier: earlier})
	if err != nil {
		return nil, err
	}
	leads, tied := findings.Leads()
	r := &Report{
		Decided: findings.Decided, Budget: budget, Earlier: len(d.earlier), Invariants: findings.Invariants(),
		Confirmed: findings.Confirmed(), Unconfirmed: leads, Observed: []string{}, Warnings: []rca.Warning{},
	}
	if err := d.observe(ctx, r, tied); err != nil {
		return nil, err
	}
	if !r.Decided && slices.ContainsFunc(r.Invariants, func(inv loop.Invariant) bool { return inv.Violations > 0 }) {
		r.Warnings = append(r.Warnings, rca.Warning{Code: "undecided", Message: "Rates and shares may be far from those of the stated mix: " +
			"until a fault is pinned down, it counts as often as the chosen cases met it."})
	}
	if names := unchecked(slices.Concat(d.earlier, d.records)); names != nil {
		r.Warnings = append(r.Warnings, rca.Warning{Code: "never-checked", Message: "No case checked " + wording.List(names, "or", mostNames) +
			", so nothing here speaks for that. `run --cases 20` says what stood in the way."})
	}
	r.Cases, r.Drawn = len(d.records), len(d.draws())
	return r, nil
}

func (d *driver) Run(ctx context.Context, cases []loop.Case) ([]loop.Outcome, error) {
	requests := make([]experiment.Request, len(cases))
	for i, c := range cases {
		if requests[i].Reason = c.Reason; c.Row != nil {
			requests[i].Setting, requests[i].Aside = d.space.Setting(c.Row), true
		}
		if c.SameInput {
			requests[i].SameInputAs = experiment.Previous
		}
	}
	d.rounds++
	records, err := d.run.Batch(ctx, fmt.Sprint(batchPrefix, d.rounds), requests)
	d.records = append(d.records, records...)
	return d.outcomes(records), err
}

func (d *driver) outcomes(records []experiment.Record) (outcomes []loop.Outcome) {
	for _, r := range records {
		o := loop.Outcome{Row: d.space.Row(r.Chosen), Violated: map[string]bool{}}
		for name, f := range r.Invariants {
			if f.Held != nil {
				o.Violated[name] = f.Violated()
			}
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// unchecked returns the invariants on which no record has a verdict.
func unchecked(records []experiment.Record) (names []string) {
	checked := map[string]bool{}
	for _, r := range records {
		for name, f := range r.Invariants {
			checked[name] = checked[name] || f.Held != nil
		}
	}
	for name, ever := range checked {
		if !ever {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// draws returns the cases from the mix that the filter kept.
func (d *driver) draws() []experiment.Record {
	return slices.DeleteFunc(slices.Concat(d.earlier, d.records), func(r experiment.Record) bool { return r.Aside || r.Dropped })
}

// Draws counts the cases that a loop drew from the mix.
func Draws(records []experiment.Record) (n int) {
	for _, r := range records {
		if strings.HasPrefix(r.Batch, batchPrefix) && !r.Aside {
			n++
		}
	}
	return n
}

// WritePlanned writes the log of the cases that stayed aside.
func WritePlanned(w io.Writer, records []experiment.Record) error {
	log := logs.NewWriter(w)
	for _, r := range records {
		if r.Aside && !r.Dropped {
			if err := log.Write(r.Case()); err != nil {
				return err
			}
		}
	}
	return nil
}
