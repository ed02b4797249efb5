package decide

import (
	"context"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Components that no pair can test are judged on draws from the mix: enough for
// each to be out of its usual state so many times, within these bounds. All
// were chosen by hand.
const (
	unusualCases          = 40
	leastDraws, mostDraws = loop.LeastDraws, 1000
	drawsAtOnce           = 25
)

// observe judges the components that cannot be switched alone, such as a stage that
// always runs and reports its failures. The number of draws depends only on how
// often their states change, and they are analysed once. So there is no stopping at
// a lucky moment, and the analysis keeps its own error rate.
func (d *driver) observe(ctx context.Context, r *Report, tied []string) error {
	stages, err := d.unswitched()
	names := stages
	if r.Decided { // before that, the model may yet drop the tied components
		names = slices.Concat(stages, tied)
	}
	if err != nil || len(names) == 0 {
		return err
	}
	for {
		enough, err := d.seenEnough(names)
		if err != nil {
			return err
		}
		more := min(drawsAtOnce, d.left)
		if enough || more == 0 {
			r.Decided = r.Decided && enough
			break
		}
		if _, err := d.Run(ctx, slices.Repeat([]loop.Case{loop.FromMix}, more)); err != nil {
			return err
		}
	}
	draws := d.draws()
	if len(draws) == 0 {
		return nil
	}
	table, err := experiment.Table(orderedAfter(draws, stages, r.Confirmed))
	if err != nil || table.Ready() != nil {
		return err
	}
	result, err := rca.Analyze(ctx, table, rca.Options{})
	if err != nil {
		return err
	}
	r.adopt(result, names)
	return nil
}

// orderedAfter puts some stages after the confirmed components that always were as
// the experiment set them. Those were drawn before anything ran, so a failure that
// goes with one of them is its effect.
func orderedAfter(draws []experiment.Record, stages []string, confirmed []loop.Confirmation) []experiment.Record {
	var set []string
	for _, c := range confirmed {
		affected := func(r experiment.Record) bool {
			state := r.Components[c.Component]
			return len(r.After[c.Component]) > 0 || state != "" && state != r.Chosen.Components[c.Component]
		}
		if !slices.ContainsFunc(draws, affected) {
			set = append(set, c.Component)
		}
	}
	for i, r := range draws {
		draws[i].After = map[string][]string{}
		maps.Copy(draws[i].After, r.After)
		for _, stage := range stages {
			draws[i].After[stage] = slices.Concat(r.After[stage], set)
		}
	}
	return draws
}

// unswitched returns the components that the experiment cannot switch, and that
// were out of their usual state in a violated case.
func (d *driver) unswitched() (names []string, _ error) {
	kept := slices.DeleteFunc(slices.Clone(d.records), func(r experiment.Record) bool { return r.Dropped })
	if !slices.ContainsFunc(kept, experiment.Record.Violated) {
		return nil, nil
	}
	table, err := experiment.Table(kept)
	if err != nil {
		return nil, err
	}
	for _, name := range table.Names(logs.Component) {
		v := d.space.Find(name)
		fixed := v < 0 || len(d.space.Variables[v].States) < 2
		if fixed && slices.ContainsFunc(unusual(table, name), func(row int) bool { return kept[row].Violated() }) {
			names = append(names, name)
		}
	}
	return names, nil
}

// unusual returns the rows in which a component is not in its usual state: the
// commonest, a failure apart.
func unusual(t *logs.Table, name string) (rows []int) {
	column := t.Column(name)
	if column == nil || len(column.States()) < 2 {
		return nil
	}
	counts := make([]int, len(column.States()))
	for row := range t.Rows() {
		if state := column.State(row); state != logs.NotLogged && column.States()[state] != logs.Failed {
			counts[state]++
		}
	}
	usual := slices.Index(counts, slices.Max(counts))
	for row := range t.Rows() {
		if state := column.State(row); state != logs.NotLogged && state != usual {
			rows = append(rows, row)
		}
	}
	return rows
}

// seenEnough reports whether the draws suffice to judge some components.
func (d *driver) seenEnough(names []string) (bool, error) {
	draws := d.draws()
	if len(draws) < leastDraws || len(draws) >= mostDraws {
		return len(draws) >= mostDraws, nil
	}
	table, err := experiment.Table(draws)
	if err != nil {
		return false, err
	}
	rare := func(name string) bool { return len(unusual(table, name)) < unusualCases }
	return !slices.ContainsFunc(names, rare), nil
}

// adopt takes from an analysis its suspects among some components. The invariants
// that they violate take its figures too, since the loop's model does not see them.
func (r *Report) adopt(result *rca.Result, names []string) {
	for _, o := range result.Ranking {
		if o.Status == rca.Suspect && slices.Contains(names, o.Component) {
			r.Observed = append(r.Observed, o.Component)
		}
	}
	slices.Sort(r.Observed)
	isObserved := func(name string) bool { return slices.Contains(r.Observed, name) }
	r.Unconfirmed = slices.DeleteFunc(r.Unconfirmed, isObserved)
	for i, own := range r.Invariants {
		at := slices.IndexFunc(result.Invariants, func(inv rca.Invariant) bool { return inv.Name == own.Name })
		if at >= 0 && slices.ContainsFunc(result.Invariants[at].Ranking, r.observed) {
			r.Invariants[i] = r.merge(own, result.Invariants[at])
		}
	}
	for _, w := range warning.From(result.Warnings) {
		if len(r.Observed) > 0 && w.Code == "unknown-order" {
			r.Warnings = append(r.Warnings, w)
		}
	}
}

func (r *Report) observed(c rca.Component) bool {
	return c.Status == rca.Suspect && slices.Contains(r.Observed, c.Component)
}

// merge gives an invariant the figures of an analysis, for the suspects that pairs
// have confirmed and those that were observed.
func (r *Report) merge(own loop.Invariant, analysed rca.Invariant) loop.Invariant {
	merged := own
	merged.Rate = analysed.Rate
	merged.Conditions = []loop.Condition{}
	merged.Suspects = []loop.Suspect{}
	for _, c := range analysed.Conditions {
		if len(c.When) > 0 {
			merged.Conditions = append(merged.Conditions, loop.Condition{When: c.When, Probability: c.Probability})
		}
	}
	for _, c := range analysed.Ranking {
		confirmed := slices.ContainsFunc(own.Suspects, func(s loop.Suspect) bool { return s.Component == c.Component })
		if c.Share != nil && (confirmed || r.observed(c)) {
			merged.Suspects = append(merged.Suspects, loop.Suspect{
				Component: c.Component, Confirmed: confirmed, Share: *c.Share, Baseline: *c.Baseline, SameAs: c.SameAs,
				// The analysis gives the interval of the influence, not of the share.
				Interval: rca.Interval{c.Interval[0] / analysed.Rate, min(c.Interval[1]/analysed.Rate, 1)},
			})
		}
	}
	return merged
}
