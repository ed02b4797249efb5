package next

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/rivals"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// few is the most components of one kind that each get a question of their own.
const few = 6

// An invariantPlanner is the planner at work on one invariant.
type invariantPlanner struct {
	*planner
	rca.Invariant
	// settled holds the conditions in which no component is in doubt.
	settled []rca.Condition
	// checked holds the examples with a verdict.
	checked []example
}

// about returns the questions that an invariant leaves open.
func (p *planner) about(inv rca.Invariant) (questions []question) {
	if inv.Violations == inv.Checked {
		return nil // no case that holds shows which way to look
	}
	q := &invariantPlanner{planner: p, Invariant: inv}
	q.checked = prefer(p.examples, func(e example) bool { return p.logged(e, inv.Name) != rca.NotLogged })
	open := slices.DeleteFunc(slices.Clone(inv.Ranking), func(c rca.Component) bool {
		aliased := c.Status == rca.Suspect && len(c.SameAs) > 0
		return c.Status != rca.Unclear && !aliased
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
		questions = append(questions, narrow, narrow) // two turns in each round
	}
	// Groups and the first few components get a question each, and the rest share one.
	var done, rest []string
	for i, c := range open {
		switch group := slices.Sorted(slices.Values(append([]string{c.Component}, c.SameAs...))); {
		case slices.Contains(done, c.Component):
		case len(group) > 1 && (i < few || *c.Influence > 0):
			done = append(done, group...)
			questions = append(questions, q.split(group, c, "tell "+wording.List(group, "and", 3)+" apart"))
		case i < few && (*c.Influence > 0 || c.MoreCases == nil):
			questions = append(questions, q.split(group, c, "see if "+c.Component+" matters to "+inv.Name))
		default:
			rest = append(rest, c.Component)
		}
	}
	if rest != nil {
		unexplained := prefer(q.checked, func(e example) bool { return !q.explained(e, e.row) })
		reason := "see if " + wording.List(rest, "or", 2) + " matters to " + inv.Name
		questions = append(questions, p.switching(rest, unexplained, false, reason))
	}
	return questions
}

func names(c rca.Condition, variable string) bool {
	_, named := c.When[variable]
	return named
}

func (q *invariantPlanner) violated(e example) bool { return q.logged(e, q.Name) == logs.Violated }

// explained reports whether an example would meet a settled condition with a row's states.
func (q *invariantPlanner) explained(e example, row []int) bool {
	return slices.ContainsFunc(q.settled, func(c rca.Condition) bool { return q.meets(c, e, row) })
}

// split switches a group in the cases where that should show most: violated ones
// that meet its condition, and no other.
func (q *invariantPlanner) split(group []string, c rca.Component, reason string) question {
	// meeting looks for a met condition that names one of the group or, unless own, none.
	meeting := func(e example, own bool) bool {
		return slices.ContainsFunc(q.Conditions, func(c rca.Condition) bool {
			namesGroup := slices.ContainsFunc(group, func(name string) bool { return names(c, name) })
			return len(c.When) > 0 && namesGroup == own && q.meets(c, e, e.row)
		})
	}
	from := prefer(q.checked, func(e example) bool { return meeting(e, true) })
	from = prefer(from, func(e example) bool { return !meeting(e, false) })
	from = prefer(from, func(e example) bool { return q.logged(e, c.Component) != *c.Baseline })
	return q.switching(group, prefer(from, q.violated), true, reason)
}

// narrow plans the cases whose verdicts best separate the conditions that could be
// behind the violations that nothing settled explains. It is nil if there are none.
func (q *invariantPlanner) narrow(open []rca.Component) question {
	const tries = 5
	var outcomes []rivals.Outcome
	var from []example
	for _, e := range q.checked {
		if q.explained(e, e.row) {
			continue
		}
		outcomes = append(outcomes, rivals.Outcome{Row: e.row, Violated: q.violated(e)})
		if q.violated(e) {
			from = append(from, e)
		}
	}
	if from == nil {
		return nil
	}
	weighed := rivals.New(q.candidates(open), outcomes, q.rng)
	one := func() []plan.Case {
		for range tries {
			e := from[q.rng.IntN(len(from))]
			row := slices.Clone(e.row)
			valid := func() bool { return q.allowed(row, e.row, nil) && !q.explained(e, row) }
			if tested := weighed.Separate(row, valid); tested != "" {
				return []plan.Case{q.Case(row, "test "+tested+" as the cause of "+q.Name)}
			}
		}
		return nil
	}
	return func() []plan.Case { return append(one(), one()...) }
}

// candidates returns the variables that a condition may name: the first of the open
// components, and the factors of few levels. The others are left without states.
func (q *invariantPlanner) candidates(open []rca.Component) plan.Space {
	const mostComponents, mostLevels = 60, 8
	variables := make([]plan.Variable, len(q.Variables))
	for _, c := range open[:min(len(open), mostComponents)] {
		if v := q.Find(c.Component); v >= 0 {
			variables[v] = q.Variables[v]
		}
	}
	for v, variable := range q.Variables {
		column := q.table.Column(variable.Name)
		categorical := column != nil && !column.Numeric()
		if variable.Factor && categorical && len(variable.States) <= mostLevels {
			variables[v] = variable
		}
	}
	return plan.Space{Variables: variables}
}

// aboutConstant switches the components that never varied, in violated cases.
func (p *planner) aboutConstant(constant []string) (questions []question) {
	invariants := p.table.Names(logs.Invariant)
	from := prefer(p.examples, func(e example) bool {
		return slices.ContainsFunc(invariants, func(name string) bool { return p.logged(e, name) == logs.Violated })
	})
	size := 1
	if len(constant) > few {
		size = len(constant)
	}
	for group := range slices.Chunk(constant, size) {
		reason := "vary " + wording.List(group, "and", 2) + ", which never varied"
		questions = append(questions, p.switching(group, from, true, reason))
	}
	return questions
}
