package evidence

import (
	"context"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/additive"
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

// bound gives every component the interval of one outside the model. If its state
// decides which verdicts are lost, the interval covers their worst readings.
func (a *assessment) bound(ctx context.Context) {
	y := a.Mechanism.Evidence
	values := a.Model.Values
	if y.Violations == 0 {
		return
	}
	risks := a.risks()
	all := func(int) bool { return true }
	// A lone cause's Shapley value is between what it adds beside all the other
	// causes and what it adds beside the background alone.
	share := min(1, 0.5+0.5*(1-values.Background)/max(1-values.Rate, 1e-9))
	a.raiseBounds(ctx, stratify(y, a.fit.Rows, risks, maxStrata), all, rejected, share)
	if a.Verdicts.Lost != nil {
		for _, reading := range y.Readings(a.Verdicts.Lost) {
			a.raiseBounds(ctx, stratify(reading, a.Frame.Rows, risks, maxStrata), a.losesVerdicts, rejected, share)
		}
	}

	// A further literal would share a condition equally with its other components.
	for k, c := range a.fit.Conditions {
		share := 1 / float64(1+len(a.Frame.Components(c)))
		if k > 0 && share*a.fit.Cases(k)*noisyor.Chance(a.fit.Hazards[k]) >= repair.Trifle*y.Violations {
			outside := func(v int) bool { return !c.Names(v) }
			a.raiseBounds(ctx, stratify(y, a.fit.Met(k), risks, maxInnerStrata), outside, rejectedWithin, share)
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

// risks numbers the rows by their risk, as a smooth fit on the model's and on the factors
// has it. Within a stratum of that risk a component's use goes with no cause of the
// verdict (Hansen's prognostic score), even one that the model's form misses.
func (a *assessment) risks() additive.Feature {
	const levels = 256
	y := a.Mechanism.Evidence
	features := []additive.Feature{a.riskWithout(nil)}
	for _, v := range a.Mechanism.Factors() {
		features = append(features, additive.Of(&a.Frame.Data.Vars[v]))
	}
	design := additive.NewDesign(features, a.Frame.Rows, a.Frame.Count)
	fit := design.Fit(y.Violated, y.Held)
	fit.Interact(len(features))
	chances := make([]float64, design.Cells())
	sizes := make([]float64, design.Cells())
	for _, row := range a.Frame.Rows {
		chances[design.Cell(row)] = fit.Chance(row)
		sizes[design.Cell(row)]++
	}
	level, n := stats.Rank(chances, sizes, levels)
	return additive.Feature{Level: func(row int32) int { return int(level[design.Cell(row)]) }, Levels: n}
}

// stratify groups rows by their risk, and counts the verdicts of each group.
func stratify(y *cases.Verdicts, rows []int32, risks additive.Feature, most int) []*coded.Tally {
	levels := make([]float64, risks.Levels)
	sizes := make([]float64, risks.Levels)
	for _, row := range rows {
		level := risks.Level(row)
		levels[level] = float64(level)
		sizes[level]++
	}
	stratum, strata := stats.Rank(levels, sizes, most)
	return tallyBy(y, rows, strata, func(row int32) int { return int(stratum[risks.Level(row)]) })
}

// tallyBy counts the verdicts of some rows in each of some groups.
func tallyBy(y *cases.Verdicts, rows []int32, groups int, group func(row int32) int) []*coded.Tally {
	members := make([][]int32, groups)
	for _, row := range rows {
		members[group(row)] = append(members[group(row)], row)
	}
	tallies := make([]*coded.Tally, groups)
	for i := range tallies {
		tallies[i] = y.Count(members[i])
	}
	return tallies
}

// contrasts returns the sets of states for which a component might be to blame:
// all but a baseline, each variant, either side of a threshold, and its failures.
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
	if ordered := a.Frame.Data.Vars[f.Var].Ordered; ordered > 0 {
		groups := a.Frame.Coarse(f.Var)
		for group := 1; group < groups.Groups; group++ {
			below := coded.Span(0, min(groups.States(group).First(), ordered))
			add(open.And(below))
			add(open.Minus(below).Minus(variable.Unlogged))
		}
		return sets
	}
	candidates := a.Model.Candidates(f.Var)
	for _, state := range candidates[:min(len(candidates), maxContrasts)] {
		add(open.Minus(coded.Only(state)))
		if len(candidates) > 2 {
			add(open.And(coded.Only(state)))
		}
	}
	return sets
}

// raiseBounds widens the interval of each chosen component to a share of the violations that
// it could account for within some strata, before the log-likelihood falls by drop.
func (a *assessment) raiseBounds(ctx context.Context, strata []*coded.Tally, chosen func(v int) bool, drop, share float64) {
	checked := a.Mechanism.Evidence.Checked
	parallel.For(len(a.Frame.Vars), func(v int) {
		if a.Frame.Vars[v].Factor || !chosen(v) || ctx.Err() != nil {
			return
		}
		scale := a.decidedBy(v).worth()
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
	y := a.Mechanism.Evidence
	return min(a.Verdicts.Rate()+(stats.Z95*math.Sqrt(y.Violations+1)+2)/y.Checked, 1)
}

// totalBound bounds a component's effect by all paths, within the strata of some
// factors.
func (a *assessment) totalBound(f *Finding, factors []int) float64 {
	y := a.Mechanism.Evidence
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
