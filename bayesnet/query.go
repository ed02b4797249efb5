package bayesnet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/eliminate"
)

// ErrImpossible is the answer to a query whose evidence has chance 0.
var ErrImpossible = errors.New("the evidence has chance 0 in this network, so nothing follows from it")

// Posterior is the distribution of a query's target.
type Posterior struct {
	States        []string
	Probabilities []float64
	// Samples is 0 if the answer is exact, and otherwise the number drawn.
	Samples int
	// StandardError is the largest over the states, and 0 if the answer is exact.
	StandardError float64
	// Guessed is the part of the answer, from 0 to 1, that rests on rows of tables
	// for which there were no data. At 1 the data say nothing about the question.
	Guessed float64
}

// Probability is the chance of a state, and 0 for one that the target lacks.
func (p *Posterior) Probability(state string) float64 {
	if i := slices.Index(p.States, state); i >= 0 {
		return p.Probabilities[i]
	}
	return 0
}

// Limits bounds the work of a query. A field left 0 takes its default.
type Limits struct {
	// Memory is the most bytes that the tables of exact inference may take
	// together: 1 GiB. A query that needs more is sampled.
	Memory int64
	// Samples is the number drawn in that case: 200,000.
	Samples int
}

// Query returns P(target | do, given) within the default [Limits]. Each variable
// of do is forced into its state, which cuts it off from its causes; each of
// given is then observed in its state. Either map may be nil.
func (n *Network) Query(target string, do, given map[string]string) (*Posterior, error) {
	return n.QueryWithin(Limits{}, target, do, given)
}

// QueryWithin is [Network.Query] with other limits.
//
// It eliminates the ancestors of the target and the evidence one by one, which is
// exact and costs time exponential in their treewidth. Past the memory limit it
// weights samples by the evidence instead, with a fixed seed.
func (n *Network) QueryWithin(limits Limits, target string, do, given map[string]string) (*Posterior, error) {
	if limits.Memory < 0 || limits.Samples < 0 {
		return nil, errors.New("a query's limits cannot be negative")
	}
	q, err := n.newQuery(target, do, given)
	if err != nil {
		return nil, err
	}
	maxCells, guesses := float64(cmp.Or(limits.Memory, 1<<30))/8, q.guesses()
	problem, node := q.decompose(nil)
	chances, logTotal, err := problem.Marginal(node, maxCells)
	switch {
	case errors.Is(err, eliminate.ErrTooLarge):
		return q.weigh(cmp.Or(limits.Samples, 200_000), guesses)
	case err != nil:
		return nil, ErrImpossible
	}
	p := &Posterior{States: n.States(target), Probabilities: chances}
	if len(guesses) > 0 {
		p.Guessed = 1
		problem, node = q.decompose(guesses)
		if _, logSeen, err := problem.Marginal(node, maxCells); err == nil {
			p.Guessed = max(0, -math.Expm1(logSeen-logTotal))
		}
	}
	return p, nil
}

const free = -1

type query struct {
	*Network
	target int
	// fixed is the state of each forced or observed variable, and free otherwise.
	fixed  []int
	forced []bool
	// relevant lists the target, the evidence and their ancestors, parents first.
	relevant []int
}

func (n *Network) newQuery(target string, do, given map[string]string) (*query, error) {
	t, err := n.find(target)
	if err != nil {
		return nil, err
	}
	q := n.blankQuery()
	q.target = t
	if err := q.force(do); err != nil {
		return nil, err
	}
	observed, err := q.fix(given)
	if err != nil {
		return nil, err
	}
	q.relevant, _ = admg.Reach(len(n.variables), append(observed, t), func(v int) []int {
		if q.forced[v] {
			return nil
		}
		return n.variables[v].parents
	})
	slices.Sort(q.relevant)
	return q, nil
}

func (n *Network) blankQuery() *query {
	size := len(n.variables)
	return &query{Network: n, fixed: slices.Repeat([]int{free}, size), forced: make([]bool, size)}
}

func (q *query) force(do map[string]string) error {
	forced, err := q.fix(do)
	for _, v := range forced {
		q.forced[v] = true
	}
	return err
}

// fix records the states of some variables, and returns the variables.
func (q *query) fix(states map[string]string) ([]int, error) {
	var variables []int
	for _, name := range slices.Sorted(maps.Keys(states)) {
		v, err := q.find(name)
		if err != nil {
			return nil, err
		}
		s, err := q.variables[v].find(states[name])
		if err != nil {
			return nil, err
		}
		if q.forced[v] && q.fixed[v] != s {
			forced := q.variables[v].states[q.fixed[v]]
			return nil, fmt.Errorf("%q is forced to be %q but observed as %q: %w", name, forced, states[name], ErrImpossible)
		}
		q.fixed[v] = s
		variables = append(variables, v)
	}
	return variables, nil
}

// guesses lists in order the variables whose unseen rows can change the answer:
// those whose tables are tied to the target by a chain of free variables.
func (q *query) guesses() []int {
	hasUnseen := func(v int) bool { return q.variables[v].unseen != nil }
	if q.fixed[q.target] != free || !slices.ContainsFunc(q.relevant, hasUnseen) {
		return nil
	}
	// Node v is a variable and n+v its table, which is tied to its free variables.
	n := len(q.variables)
	ties := make([][]int, 2*n)
	for _, v := range q.relevant {
		for _, member := range append([]int{v}, q.variables[v].parents...) {
			if !q.forced[v] && q.fixed[member] == free {
				ties[member], ties[n+v] = append(ties[member], n+v), append(ties[n+v], member)
			}
		}
	}
	_, tied := admg.Reach(2*n, []int{q.target}, func(v int) []int { return ties[v] })
	return slices.DeleteFunc(slices.Clone(q.relevant), func(v int) bool { return !tied[n+v] || !hasUnseen(v) })
}
