package evidence

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/additive"
)

// A component that entered no condition still gets an interval: it reaches up to the
// largest influence that the likelihood does not reject, were the component a cause.
const (
	maxStrata = 24
	// maxContrasts bounds the states of one component that are tried as baseline.
	maxContrasts = 8
)

// bound gives every component the interval of one outside the model. If its state
// decides which verdicts are lost, the interval covers their worst readings.
func (a *assessment) bound(ctx context.Context) {
	y := a.Mechanism.Evidence
	if y.Violations == 0 {
		return
	}
	direct := a.strata(y, nil)
	var readings [][]*coded.Tally
	if a.Verdicts.Lost != nil {
		for _, reading := range y.Readings(a.Verdicts.Lost) {
			readings = append(readings, a.strata(reading, nil))
		}
	}
	// A known parent of the model's nodes acts through them, and their risk would hide that.
	var nodes, parents []int
	for _, n := range a.Model.Nodes {
		nodes = append(nodes, n.Var)
		parents = append(parents, a.Graph.Parents(n.Var)...)
	}
	total := sync.OnceValue(func() []*coded.Tally { return a.strata(y, nodes) })

	// A lone cause's Shapley value is between what it adds beside all the other
	// causes and what it adds beside the background alone.
	share := min(1, 0.5+0.5*(1-a.Model.Values.Background)/max(1-a.Model.Values.Rate, 1e-9))
	all := slices.Collect(a.findings.All())
	parallel.For(len(all), func(i int) {
		f := all[i]
		if !f.Varied || ctx.Err() != nil {
			return
		}
		a.raise(f, direct, share)
		for _, stratum := range a.standingOut(f, direct) {
			a.raise(f, []*coded.Tally{stratum}, share)
		}
		if a.losesVerdicts(f.Var) {
			a.raise(f, readings[0], share)
			a.raise(f, readings[1], share)
		}
		if slices.Contains(parents, f.Var) && !slices.Contains(nodes, f.Var) {
			a.raise(f, total(), 1)
		}
	})
}

// standingOut returns the strata in which a component's blamed states violate more often,
// beyond chance. Its harm may be confined to one, and a bound on all would thin that out.
func (a *assessment) standingOut(f *Finding, strata []*coded.Tally) []*coded.Tally {
	contrasts := a.contrasts(f)
	return slices.DeleteFunc(slices.Clone(strata), func(stratum *coded.Tally) bool {
		return !slices.ContainsFunc(contrasts, func(states coded.States) bool {
			in := stratum.Over(coded.Literal{Var: f.Var, States: states})
			table := stats.TwoByTwo(stratum.Total.Cases, in.Cases, stratum.Total.Events, in.Events)
			return table.Surplus() > 1 && table.GTest().Below(level/float64(maxStrata*len(contrasts)))
		})
	})
}

// strata counts some verdicts by their risk, as a smooth fit has it on the factors and on
// the model's risk without some variables. Within a stratum, a component's use goes with
// no cause of the verdict (Hansen's prognostic score), even one that the model's form misses.
func (a *assessment) strata(y *cases.Verdicts, without []int) []*coded.Tally {
	features := []additive.Feature{a.riskWithout(without)}
	for _, v := range a.Mechanism.Factors() {
		features = append(features, additive.Of(&a.Frame.Data.Vars[v]))
	}
	design := additive.NewDesign(features, a.Frame.Rows, a.Frame.Count)
	fit := design.Fit(y.Violated, y.Held)
	fit.Interact(len(features))
	stratum, strata := fit.Strata(maxStrata)
	return tallyBy(y, a.Frame.Rows, strata, func(row int32) int { return int(stratum[design.Cell(row)]) })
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

// raise widens a component's intervals to the violations that it could account for within
// some strata. Its influence is a share of those.
func (a *assessment) raise(f *Finding, strata []*coded.Tally, share float64) {
	worth := a.decidedBy(f.Var).worth()
	checked := worth * a.Mechanism.Evidence.Checked
	tables := make([]table, len(strata))
	for _, states := range a.contrasts(f) {
		for i, stratum := range strata {
			tables[i] = tableOf(stratum, coded.Literal{Var: f.Var, States: states}, worth)
		}
		likeliest, most := excess(tables)
		f.guess = max(f.guess, share*likeliest/checked)
		f.Interval[1] = max(f.Interval[1], min(share*most/checked, a.highestRate()))
		f.AloneInterval[1] = max(f.AloneInterval[1], min(most/checked, a.highestRate()))
	}
}

// raiseToPlain is raise with nothing held equal, which bounds its effect by all paths.
func (a *assessment) raiseToPlain(f *Finding) {
	a.raise(f, []*coded.Tally{a.Mechanism.Evidence.Tally}, 1)
}

// highestRate is about the upper end of the violation rate's own interval, as that of a
// Poisson count. No influence can be larger.
func (a *assessment) highestRate() float64 {
	y := a.Mechanism.Evidence
	return min(a.Verdicts.Rate()+(stats.Z95*math.Sqrt(y.Violations+1)+2)/y.Checked, 1)
}
