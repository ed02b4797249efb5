package structure

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// orderBudget bounds the steps of inferOrder; past it, only the components that
// fail most are looked at.
const orderBudget = 1e8

// inferOrder adds the arrows that failures give away: a component that runs
// only after another's failure is its fallback, and one that runs, or is
// skipped, exactly when any of some others failed comes after them.
func (g *Graph) inferOrder() {
	f := g.frame
	var failing []int
	for v := range f.Vars {
		if !f.Vars[v].Factor && f.Vars[v].Fails() {
			failing = append(failing, v)
		}
	}
	failures := func(v int) float64 { return f.Total(v, f.Vars[v].Failed) }
	slices.SortStableFunc(failing, func(a, b int) int { return cmp.Compare(failures(b), failures(a)) })
	failing = failing[:min(len(failing), orderBudget/(20*len(f.Vars)+len(f.Rows)))]

	// Chance puts n given cases among those of a share p once in p⁻ⁿ tries. That must be
	// far more than the pairs of components that are tried.
	needed := math.Log(float64(len(failing)*len(f.Vars))) + stats.EnoughExpected/2
	beyondChance := func(n, among float64) bool { return -n*math.Log(among/f.Cases) >= needed }

	// v never runs where one of stoppers[v] failed, and always where one of starters[v] did.
	stoppers := map[int][]int{}
	starters := map[int][]int{}
	tally := f.Data.NewTally()
	for _, x := range failing {
		f.Tally(tally, f.Where(x, f.Vars[x].Failed))
		for v := range f.Vars {
			switched := !f.Vars[v].Factor && f.Vars[v].Optional() && f.Seen(v).Len() > 1
			if v == x || !switched || g.Fixed(x, v) {
				continue
			}
			runs := f.Total(v, f.Vars[v].Ran())
			runsAfter := tally.Over(coded.Literal{Var: v, States: f.Vars[v].Ran().And(f.Seen(v))}).Cases
			switch {
			case runsAfter == 0:
				stoppers[v] = append(stoppers[v], x)
			case runsAfter == runs && beyondChance(runs, failures(x)):
				g.addArrows([]int{x}, v)
			case runsAfter == failures(x):
				starters[v] = append(starters[v], x)
			}
		}
	}

	for v := range f.Vars {
		follow := func(states coded.States, causes []int) {
			n := f.Total(v, states)
			if len(causes) > 0 && beyondChance(n, n) && g.onlyAfter(v, states, causes) {
				g.addArrows(causes, v)
			}
		}
		follow(f.Vars[v].Skipped, stoppers[v])
		follow(f.Vars[v].Ran(), starters[v])
	}
}

// onlyAfter reports whether one of some components failed wherever v was in one
// of some states.
func (g *Graph) onlyAfter(v int, states coded.States, causes []int) bool {
	f := g.frame
	for _, row := range f.Rows {
		failed := func(x int) bool { return f.Vars[x].Failed.Has(f.Code(x, row)) }
		if states.Has(f.Code(v, row)) && !slices.ContainsFunc(causes, failed) {
			return false
		}
	}
	return true
}

func (g *Graph) addArrows(from []int, to int) {
	for _, x := range from {
		for _, m := range g.frame.Vars[to].Members {
			// An order that is already known wins over one that would reverse it.
			_ = g.Order.Graph.AddEdge(g.frame.Vars[x].Name(), m.Name)
		}
	}
}
