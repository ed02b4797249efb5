package next

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// few is the most components of one kind that each get a question of their own.
const few = 6

// An inquiry is the planner at work on one invariant.
type inquiry struct {
	*planner
	rca.Invariant
	// settled holds the conditions in which no component is in doubt.
	settled []rca.Condition
	// checked holds the examples with a verdict.
	checked []example
}

func (p *planner) about(inv rca.Invariant) (questions []question) {
	q := &inquiry{planner: p, Invariant: inv}
	q.checked = where(p.examples, func(e example) bool { return p.logged(e, inv.Name) != rca.NotLogged })
	open := slices.DeleteFunc(slices.Clone(inv.Ranking), func(c rca.Component) bool {
		return c.Status != rca.Unclear && (c.Status != rca.Suspect || len(c.SameAs) == 0)
	})
	for _, c := range inv.Conditions {
		if len(c.When) > 0 && !slices.ContainsFunc(open, func(o rca.Component) bool { return names(c, o.Component) }) {
			q.settled = append(q.settled, c)
		}
	}
	if len(open) == 0 {
		return nil
	}
	if narrow := q.narrow(open); narrow != nil {
		questions = append(questions, narrow, narrow)
	}
	var done, rest []string
	for i, c := range open {
		switch group := slices.Sorted(slices.Values(append([]string{c.Component}, c.SameAs...))); {
		case slices.Contains(done, c.Component):
		case len(group) > 1 && (i < few || *c.Influence > 0):
			done = append(done, group...)
			questions = append(questions, q.split(group, c, "tell "+wording.List(group, "and", 3)+" apart"))
		case i < few && (*c.Influence > 0 || c.MoreCases == nil):
			questions = append(questions, q.split(group, c, "settle "+c.Component+" for "+inv.Name))
		default:
			rest = append(rest, c.Component)
		}
	}
	if rest != nil {
		quiet := where(q.checked, func(e example) bool { return !q.explained(e, e.row) })
		questions = append(questions, p.switching(rest, quiet, false, "settle "+wording.List(rest, "and", 2)+" for "+inv.Name))
	}
	return questions
}

func names(c rca.Condition, variable string) bool {
	_, named := c.When[variable]
	return named
}

func (q *inquiry) violated(e example) bool { return q.logged(e, q.Name) == logs.Violated }

func (q *inquiry) explained(e example, row []int) bool {
	return slices.ContainsFunc(q.settled, func(c rca.Condition) bool { return q.meets(c, e, row) })
}

// split switches a group in the cases where that should show most: violated ones
// that meet its condition, and no other.
func (q *inquiry) split(group []string, c rca.Component, reason string) question {
	meeting := func(e example, own bool) bool {
		return slices.ContainsFunc(q.Conditions, func(c rca.Condition) bool {
			return len(c.When) > 0 && slices.ContainsFunc(group, func(name string) bool { return names(c, name) }) == own && q.meets(c, e, e.row)
		})
	}
	from := where(q.checked, func(e example) bool { return meeting(e, true) })
	from = where(from, func(e example) bool { return !meeting(e, false) })
	from = where(from, func(e example) bool { return q.logged(e, c.Component) != *c.Baseline })
	return q.switching(group, where(from, q.violated), true, reason)
}

// narrow plans the cases whose verdicts best separate the conditions that could be
// behind the violations that nothing settled explains. It is nil if there are none.
func (q *inquiry) narrow(open []rca.Component) question {
	const (
		mostCandidates, mostLevels = 60, 8
		tries                      = 5
	)
	// The variables that no explanation may name are left without states.
	candidates := plan.Space{Variables: make([]plan.Variable, len(q.Variables))}
	for _, c := range open[:min(len(open), mostCandidates)] {
		if v := q.Find(c.Component); v >= 0 {
			candidates.Variables[v] = q.Variables[v]
		}
	}
	for v, variable := range q.Variables {
		if column := q.table.Column(variable.Name); variable.Factor && len(variable.States) <= mostLevels && column != nil && !column.Numeric() {
			candidates.Variables[v] = variable
		}
	}
	var outcomes []loop.Outcome
	var from []example
	for _, e := range q.checked {
		if !q.explained(e, e.row) {
			if outcomes = append(outcomes, loop.Outcome{Row: e.row, Violated: map[string]bool{q.Name: q.violated(e)}}); q.violated(e) {
				from = append(from, e)
			}
		}
	}
	if from == nil {
		return nil
	}
	rivals := loop.NewRivals(candidates, outcomes, q.rng)
	one := func() []plan.Case {
		for range tries {
			e := from[q.rng.IntN(len(from))]
			row := slices.Clone(e.row)
			if tested := rivals.Separate(row, func() bool { return q.allowed(row, e.row, nil) && !q.explained(e, row) }); tested != "" {
				return []plan.Case{q.Case(row, "test "+tested+" as the cause of "+q.Name)}
			}
		}
		return nil
	}
	return func() []plan.Case { return append(one(), one()...) }
}

// aboutConstant switches the components that never varied, in violated cases.
func (p *planner) aboutConstant(constant []string) (questions []question) {
	invariants := p.table.Names(logs.Invariant)
	from := where(p.examples, func(e example) bool {
		return slices.ContainsFunc(invariants, func(name string) bool { return p.logged(e, name) == logs.Violated })
	})
	if len(constant) > few {
		return []question{p.switching(constant, from, true, "vary "+wording.List(constant, "and", 2)+", which never varied")}
	}
	for _, name := range constant {
		questions = append(questions, p.switching([]string{name}, from, true, "vary "+name+", which never varied"))
	}
	return questions
}
