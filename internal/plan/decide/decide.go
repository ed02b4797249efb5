// Package decide runs the closed loop on an experiment.
//
// Only draws from the mix go to the log. The cases that the loop chooses stay
// aside, so that whoever analyses the log sees the stated mix.
package decide

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/loop"
)

const (
	// batchPrefix begins the name of each of the loop's batches in the journal.
	batchPrefix = "loop "
	// mostEarlier bounds the cases from before the loop that steer it. It was chosen by hand.
	mostEarlier = 2000
)

// Result is the summary of a run, with what its closed loop found.
type Result struct {
	*experiment.Summary
	Loop *Report `json:"loop"`
}

// Report is what the closed loop found.
type Report struct {
	// Decided is false if the budget ran out first.
	Decided bool `json:"decided"`
	Budget  int  `json:"budget"`
	// Cases counts those that the loop ran, and Earlier the draws that it found in
	// the log. Drawn counts the draws from the mix among both.
	Cases   int `json:"cases"`
	Earlier int `json:"earlier"`
	Drawn   int `json:"drawn"`
	// Confirmed holds the components that pairs have shown to cause violations.
	Confirmed []loop.Confirmation `json:"confirmed"`
	// Observed names the suspects that cannot be switched alone.
	Observed []string `json:"observed"`
	// Unconfirmed names those that only the loop's model suspects. No error rate holds for them.
	Unconfirmed []string         `json:"unconfirmed"`
	Invariants  []loop.Invariant `json:"invariants"`
	Warnings    warning.List     `json:"warnings"`
}

// Violated reports whether some case violated an invariant.
func (r *Report) Violated() bool {
	return slices.ContainsFunc(r.Invariants, func(inv loop.Invariant) bool { return inv.Violations > 0 })
}

// driver is the loop.System of an experiment. Each round is a batch, so a loop that
// starts again takes the rounds that have run from the journal.
type driver struct {
	space plan.Space
	run   *experiment.Run
	// records holds the draws from before the loop, and then the loop's cases.
	records []experiment.Record
	// left is what remains of the budget.
	rounds, left int
}

// Run runs at most budget cases, until it is known which components cause violations.
// It writes those that it chose beside the run's log, whose path is given.
func Run(ctx context.Context, e *experiment.Experiment, run *experiment.Run, log string, budget int) (*Report, error) {
	d := &driver{space: plan.SpaceOf(e.Mix()), run: run, left: budget}
	for _, r := range run.Records() {
		if strings.HasPrefix(r.Batch, batchPrefix) {
			break
		}
		if r.Batch == "" {
			d.records = append(d.records, r)
		}
	}
	report, err := d.decide(ctx, e.Seed)
	if err != nil && len(run.Records()) == 0 {
		return nil, err
	}
	// Also after an interruption, or the log would pass for all that has run.
	return report, cmp.Or(err, writePlanned(log, run.Records()))
}

func (d *driver) decide(ctx context.Context, seed uint64) (*Report, error) {
	r := &Report{Budget: d.left, Earlier: len(d.records), Observed: []string{}, Warnings: warning.List{}}
	earlier := d.outcomes(d.records[:min(r.Earlier, mostEarlier)])
	findings, err := loop.Run(ctx, d.space, d, loop.Options{Budget: r.Budget, Seed: seed, Earlier: earlier})
	if err != nil {
		return nil, err
	}
	unconfirmed, tied := findings.Leads()
	r.Decided = findings.Decided
	r.Confirmed = findings.Confirmed()
	r.Unconfirmed = unconfirmed
	r.Invariants = findings.Invariants()
	if err := d.observe(ctx, r, tied); err != nil {
		return nil, err
	}
	r.Cases = r.Budget - d.left
	r.Drawn = len(d.draws())

	if !r.Decided && r.Violated() {
		r.Warnings.Add("undecided", nil, "Rates and shares may be far from those of the stated mix: "+
			"until a fault is pinned down, it counts as often as the chosen cases met it.")
	}
	names := neverChecked(d.records)
	r.Warnings.AddIfAny("never-checked", names, "No case checked %s, so nothing here speaks for that. "+
		"`run --cases 20` says what stood in the way.", wording.List(names, "or", 12))
	return r, nil
}

func (d *driver) Run(ctx context.Context, cases []loop.Case) ([]loop.Outcome, error) {
	requests := make([]experiment.Request, len(cases))
	for i, c := range cases {
		requests[i] = experiment.Request{Reason: c.Reason, Aside: c.Row != nil}
		if c.Row != nil {
			requests[i].Setting = d.space.Setting(c.Row)
		}
		if c.SameInput {
			requests[i].SameInputAs = experiment.Previous
		}
	}
	d.rounds++
	records, err := d.run.Batch(ctx, fmt.Sprint(batchPrefix, d.rounds), requests)
	d.records = append(d.records, records...)
	d.left -= len(records)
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

// neverChecked returns the invariants on which no record has a verdict.
func neverChecked(records []experiment.Record) []string {
	checked := map[string]bool{}
	for _, r := range records {
		for name, f := range r.Invariants {
			checked[name] = checked[name] || f.Held != nil
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(checked)), func(name string) bool { return checked[name] })
}

// draws returns the cases from the mix that the filter kept.
func (d *driver) draws() []experiment.Record {
	return slices.DeleteFunc(slices.Clone(d.records), func(r experiment.Record) bool { return r.Aside || r.Dropped })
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
