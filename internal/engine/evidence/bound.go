package evidence

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// A component that entered no condition still gets an interval: it reaches up
// to the largest influence that the likelihood does not reject, were the
// component a cause on its own, or a further literal of a major condition.
const (
	// rejected is the drop in log-likelihood at the end of a 95% interval.
	rejected = stats.Z95 * stats.Z95 / 2
	// rejectedWithin is that of a one-sided interval. It serves for the less
	// likely kind of cause, a further literal.
	rejectedWithin = 1.644854 * 1.644854 / 2
	// The most strata of risk, for all rows and within one condition.
	maxStrata, maxInnerStrata = 24, 6
	// maxContrasts bounds the states of one component that are tried as baseline.
	maxContrasts = 8
)

// bound gives every component the interval of one outside the model.
func (a *assessment) bound(ctx context.Context) {
	y := a.Verdicts
	values := a.Model.Values
	if y.Violations == 0 {
		return
	}
	// A lone cause's Shapley value is between what it adds beside all the other
	// causes and what it adds beside the background alone.
	share := min(1, 0.5+0.5*(1-values.Background)/max(1-values.Rate, 1e-9))
	a.raiseBounds(ctx, a.stratify(a.fit.Rows, maxStrata), nil, share)

	// A further literal would share a condition equally with its other components.
	for k, c := range a.fit.Conditions {
		share := 1 / float64(1+len(a.Frame.Components(c)))
		if k > 0 && share*a.fit.Cases(k)*noisyor.Chance(a.fit.Hazards[k]) >= repair.Trifle*y.Violations {
			a.raiseBounds(ctx, a.stratify(a.fit.Met(k), maxInnerStrata), c, share)
		}
	}

	// A known parent of the model's nodes acts through them, and strata of their
	// risk would hide that.
	for _, n := range a.Model.Nodes {
		for _, u := range a.Graph.Parents(n.Var) {
			for option := range a.findings.ByVariable[u] {
				if f := &a.findings.ByVariable[u][option]; f.Varied && a.Model.Node(u) == nil {
					f.widen(a.totalBound(f, a.Graph.Factors(u)))
				}
			}
		}
	}
}

// stratify groups rows by their fitted risk, and counts the verdicts of each group.
func (a *assessment) stratify(rows []int32, most int) []*coded.Tally {
	cells := a.fit.Cells
	var order []int32
	size := make([]float64, len(cells.Members))
	for _, row := range rows {
		cell := cells.Of[row]
		if size[cell] == 0 {
			order = append(order, cell)
		}
		size[cell]++
	}
	hazards := cells.Hazards(a.fit.Hazards)
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(hazards[a], hazards[b]) })

	sizes := make([]float64, len(order))
	for i, cell := range order {
		sizes[i] = size[cell]
	}
	stratum := make([]int, len(size))
	strata := 0
	for i, bin := range stats.Bins(sizes, most, stats.AtLeastShare) {
		stratum[order[i]] = int(bin)
		strata = int(bin) + 1
	}
	return a.tallyBy(rows, strata, func(row int32) int { return stratum[cells.Of[row]] })
}

// tallyBy counts the verdicts of some rows in each of some groups.
func (a *assessment) tallyBy(rows []int32, groups int, group func(row int32) int) []*coded.Tally {
	members := make([][]int32, groups)
	for _, row := range rows {
		members[group(row)] = append(members[group(row)], row)
	}
	tallies := make([]*coded.Tally, groups)
	for i := range tallies {
		tallies[i] = a.Verdicts.Count(members[i])
	}
	return tallies
}

// contrasts returns the sets of states for which a component might be to blame:
// all but a baseline, each variant, and its failures.
func (a *assessment) contrasts(f *Finding) []coded.States {
	variable := &a.Frame.Vars[f.Var]
	// A state that is never chosen freely is another component's doing.
	open := a.Frame.Seen(f.Var).Minus(variable.Single.Minus(a.Components.FreeStates(f.Var)))
	if variable.Choice() {
		open = variable.OptionStates(f.Option).Minus(variable.Unlogged)
	}

	var sets []coded.States
	add := func(set coded.States) {
		if set.Len() > 0 && !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	add(open.And(variable.Failed))
	candidates := a.Model.Candidates(f.Var)
	for _, state := range candidates[:min(len(candidates), maxContrasts)] {
		add(open.Minus(coded.Only(state)))
		if len(candidates) > 2 {
			add(open.And(coded.Only(state)))
		}
	}
	return sets
}

// raiseBounds widens each interval to a share of the violations that the
// component could account for within some strata.
func (a *assessment) raiseBounds(ctx context.Context, strata []*coded.Tally, within coded.Condition, share float64) {
	drop := rejected
	if within != nil {
		drop = rejectedWithin
	}
	checked := a.Verdicts.Checked
	parallel.For(len(a.Frame.Vars), func(v int) {
		if within.Names(v) || a.Frame.Vars[v].Factor || ctx.Err() != nil {
			return
		}
		scale := a.inputScale(v)
		tables := make([]table, len(strata))
		for option := range a.findings.ByVariable[v] {
			f := &a.findings.ByVariable[v][option]
			if !f.Varied {
				continue
			}
			for _, states := range a.contrasts(f) {
				for i, stratum := range strata {
					tables[i] = tableOf(stratum, coded.Literal{Var: v, States: states}, scale)
				}
				likeliest, most := excess(tables, drop)
				f.guess = max(f.guess, share*likeliest/scale/checked)
				f.Interval[1] = max(f.Interval[1], min(share*most/scale/checked, a.highestRate()))
				f.AloneInterval[1] = max(f.AloneInterval[1], min(most/scale/checked, a.highestRate()))
			}
		}
	})
}

// highestRate is about the upper end of the violation rate's own interval, as that of a
// Poisson count. No influence can be larger.
func (a *assessment) highestRate() float64 {
	y := a.Verdicts
	return min((y.Violations+stats.Z95*math.Sqrt(y.Violations+1)+2)/y.Checked, 1)
}

// inputScale shrinks the counts to one case an input for a component that never
// varies within one, and notes that in its findings.
func (a *assessment) inputScale(v int) float64 {
	f := a.Frame
	if f.Input == nil {
		return 1
	}
	seen := make([]int, f.Inputs) // each input's state plus 1
	for row, code := range f.Data.Vars[v].Codes {
		input := f.Input[row]
		if seen[input] != 0 && seen[input] != int(code)+1 {
			return 1
		}
		seen[input] = int(code) + 1
	}
	for option := range a.findings.ByVariable[v] {
		a.findings.ByVariable[v][option].PerInput = a.findings.Varied(v, option)
	}
	return float64(f.Inputs) / f.Cases
}

// totalBound bounds a component's effect by all paths, within the strata of some
// factors.
func (a *assessment) totalBound(f *Finding, factors []int) float64 {
	y := a.Verdicts
	bound := 0.0
	stratum, strata := a.Frame.Strata(factors)
	for _, states := range a.contrasts(f) {
		tables := make([]table, strata)
		for _, row := range a.fit.Rows {
			t := &tables[stratum[row]]
			if states.Has(a.Frame.Code(f.Var, row)) {
				t.eventsIn += y.Violated[row]
				t.quietIn += y.Held[row]
			} else {
				t.eventsOut += y.Violated[row]
				t.quietOut += y.Held[row]
			}
		}
		_, most := excess(tables, rejected)
		bound = max(bound, most/y.Checked)
	}
	return min(bound, a.highestRate())
}
