package next

import (
	"slices"

	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
)

// switching plans pairs of cases on one input, as in group testing. Both start from
// one example: the first switches a random half of a group, and the second the other
// half. So they differ in all of the group, and over several pairs any two members
// are switched apart. With separate, it does not count against a case that the log
// never did that.
func (p *planner) switching(group []string, from []example, separate bool, reason string) question {
	const tries = 20
	var free, apart []int
	var failing []string
	for _, name := range group {
		switch v := p.Find(name); {
		case v >= 0 && len(p.Variables[v].States) > 1:
			free = append(free, v)
		case p.table.Column(name).Find(logs.Failed) != logs.NotLogged:
			failing = append(failing, name)
		default:
			p.unswitched = append(p.unswitched, name)
		}
	}
	if separate {
		apart = free
	}
	if free == nil && failing != nil {
		return p.repeating(failing, from, reason)
	}
	planned := false
	return func() []plan.Case {
		for try := 0; try < tries && len(from) > 0 && free != nil; try++ {
			e := from[p.rng.IntN(len(from))]
			p.rng.Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
			first := p.switched(e.row, free[:len(free)/2], free, apart)
			second := p.switched(e.row, free[len(free)/2:], free, apart)
			if !slices.Equal(first, second) {
				pair := []plan.Case{p.Case(first, reason), p.Case(second, reason)}
				pair[1].SameInputAs = experiment.Previous
				planned = true
				return pair
			}
		}
		if !planned {
			for _, v := range free {
				p.unswitched = append(p.unswitched, p.Variables[v].Name)
			}
		}
		return nil
	}
}

// switched returns a row with other states for as many of some variables as can
// have one. Where one cannot change alone, a variable outside the group may follow.
func (p *planner) switched(from, variables, group, apart []int) []int {
	const tries = 100
	row := slices.Clone(from)
	other := func(v int) int {
		n := len(p.Variables[v].States)
		return (row[v] + 1 + p.rng.IntN(max(n-1, 1))) % n
	}
	for _, v := range variables {
		before := slices.Clone(row)
		for try := range max(tries/len(variables), 2) {
			row[v] = other(v)
			// Once v has had a try for each of its other states, another variable changes too.
			if u := p.rng.IntN(len(row)); try >= len(p.Variables[v].States)-1 && !slices.Contains(group, u) {
				row[u] = other(u)
			}
			if p.allowed(row, before, apart) {
				break
			}
			copy(row, before)
		}
	}
	return row
}

// repeating is for components that cannot be switched, and vary only by failing. It
// plans again the cases in which they failed.
func (p *planner) repeating(group []string, from []example, reason string) question {
	from = prefer(from, func(e example) bool {
		return slices.ContainsFunc(group, func(name string) bool { return p.logged(e, name) == logs.Failed })
	})
	return func() []plan.Case {
		if len(from) == 0 {
			return nil
		}
		return []plan.Case{p.Case(from[p.rng.IntN(len(from))].row, reason+": more cases like one with a failure")}
	}
}
