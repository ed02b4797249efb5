// Package next proposes the cases that settle what the analysis of a log leaves
// open. Each is a logged case with a few states changed, so it can most likely run.
package next

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// By default a plan has so many cases for each open question, but no more in all.
// These and the package's other bounds were chosen by hand.
const perQuestion, mostCases = 20, 100

// Options bounds and seeds a plan.
type Options struct {
	// Cases is the size of the plan, or 0 for the default.
	Cases int
	// Space is what cases can set. If it is nil, that is guessed from the log.
	Space *plan.Space
	Rand  *rand.Rand
}

// Result is a plan for a log.
type Result struct {
	*plan.Plan
	Status Status `json:"-"`
}

// Status says why a plan has no cases, if it has none.
type Status int

const (
	// Planned is the status of a plan with cases.
	Planned Status = iota
	// CannotSwitch means that no case can switch the components that are open.
	CannotSwitch
	// NeverViolated means that the log has no violation.
	NeverViolated
	// AlwaysViolated means that some invariant never held, so there is nothing to compare.
	AlwaysViolated
	// Settled means that every component is a suspect or is cleared.
	Settled
)

// A question returns a few more cases for one open point, or none if it has none.
type question func() []plan.Case

type planner struct {
	plan.Space
	table    *logs.Table
	examples []example
	// zeros stands in for the constraints, and is nil if those are known.
	zeros *structuralZeros
	rng   *rand.Rand
	// unswitched holds the components that are open, but that no case could switch.
	unswitched []string
}

// Plan returns cases for the open questions of an analysis.
func Plan(t *logs.Table, r *rca.Result, opts Options) *Result {
	var constant []string
	for _, o := range r.Ranking {
		if o.Status == rca.Unassessable {
			constant = append(constant, o.Component)
		}
	}
	p := newPlanner(t, constant, opts)
	var questions []question
	for _, inv := range r.Invariants {
		if inv.Violations > 0 {
			questions = append(questions, p.about(inv)...)
		}
	}
	questions = append(questions, p.aboutConstant(constant)...)

	out := plan.New()
	out.Cases = roundRobin(questions, opts.Cases)
	remedy := "If other states exist, declare them in an experiment and give --experiment."
	if opts.Space != nil {
		remedy = "Give it more states in the experiment, or loosen the constraints."
	}
	open := slices.Compact(slices.Sorted(slices.Values(p.unswitched)))
	out.Warnings.AddIfAny("cannot-switch", open, "The log leaves %s open, but no case was found in which only that is switched. %s",
		wording.List(open, "and", 5), remedy)
	return &Result{out, p.status(out.Cases, r)}
}

func newPlanner(t *logs.Table, constant []string, opts Options) *planner {
	p := &planner{table: t, rng: opts.Rand}
	rows := sampleRows(t)
	if opts.Space != nil {
		p.Space = *opts.Space
	} else {
		p.Space = spaceOf(t, rows, constant)
	}
	p.examples = examplesOf(t, rows, p.Space, p.rng)
	if opts.Space == nil {
		p.zeros = newStructuralZeros(p.Space, p.examples)
	}
	return p
}

// roundRobin takes cases from each question in turn, until it has the wanted number.
// If that is 0, the number follows from the questions that still give cases.
func roundRobin(questions []question, wanted int) []plan.Case {
	all := []plan.Case{}
	size := cmp.Or(wanted, mostCases)
	for len(all) < size && len(questions) > 0 {
		questions = slices.DeleteFunc(questions, func(q question) (exhausted bool) {
			if len(all) >= size {
				return false
			}
			cases := q()
			all = append(all, cases[:min(len(cases), size-len(all))]...)
			return cases == nil
		})
		size = cmp.Or(wanted, min(perQuestion*len(questions), mostCases))
	}
	return all
}

func (p *planner) status(cases []plan.Case, r *rca.Result) Status {
	violated := func(inv rca.Invariant) bool { return inv.Violations > 0 }
	neverHeld := func(inv rca.Invariant) bool { return violated(inv) && inv.Violations == inv.Checked }
	switch {
	case len(cases) > 0:
		return Planned
	case len(p.unswitched) > 0:
		return CannotSwitch
	case !slices.ContainsFunc(r.Invariants, violated):
		return NeverViolated
	case slices.ContainsFunc(r.Invariants, neverHeld):
		return AlwaysViolated
	}
	return Settled
}

// allowed reports whether a row can exist, given one that does. For the variables
// in apart, see structuralZeros.allow.
func (p *planner) allowed(row, from, apart []int) bool {
	if p.zeros == nil {
		return p.Allowed(row)
	}
	for v := range row {
		if row[v] != from[v] && !p.zeros.allow(row, v, apart) {
			return false
		}
	}
	return true
}

// logged returns the state that an example has in the log.
func (p *planner) logged(e example, name string) string {
	column := p.table.Column(name)
	if state := column.State(e.source); state != logs.NotLogged {
		return column.States()[state]
	}
	return rca.NotLogged
}

// meets reports whether an example would meet a condition with a row's states.
func (p *planner) meets(c rca.Condition, e example, row []int) bool {
	for name, clause := range c.When {
		if clause.States == nil {
			// A number that was not logged is NaN, and so meets neither bound.
			low, high := p.table.Column(name).Range(e.source)
			above := clause.Above == nil || high > *clause.Above
			atMost := clause.AtMost == nil || low <= *clause.AtMost
			if !above || !atMost {
				return false
			}
			continue
		}
		state := p.logged(e, name)
		if v := p.Find(name); v >= 0 && row[v] != e.row[v] {
			state = p.Variables[v].States[row[v]]
		}
		if !slices.Contains(clause.States, state) {
			return false
		}
	}
	return true
}
