// Package fit fits a Bayesian network to a log, on a given graph or a learned one.
package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
)

// Result is a network fitted to a log, with what its user should know about it.
type Result struct {
	Network   *bayesnet.Network `json:"-"`
	Cases     int64             `json:"cases"`
	Learned   bool              `json:"learned"`
	Variables []Variable        `json:"variables"`
	Warnings  warning.List      `json:"warnings"`
}

// Variable describes one table. It has a row for each combination of the parents' states.
type Variable struct {
	Name       string   `json:"name"`
	States     []string `json:"states"`
	Parents    []string `json:"parents"`
	Rows       int      `json:"rows"`
	UnseenRows int      `json:"unseen_rows"`
	// Unseen gives the parents' states in the first few rows without cases.
	Unseen [][]string `json:"unseen"`
}

// How many rows a Variable lists, and how many names a warning does. Chosen by hand.
const (
	unseenListed = 20
	namesListed  = 6
)

// Run fits tables to the variables of g. If g is nil, it learns a graph over all the
// log's variables. prior is as for bayesnet.Fit, and maxRanges as for discrete.Data.
func Run(ctx context.Context, t *logs.Table, g *dag.Graph, prior float64, maxRanges int) (f *Result, err error) {
	f = &Result{Cases: t.Cases(), Learned: g == nil, Warnings: warning.From(t.Warnings())}
	names := t.Names()
	if g != nil {
		names = g.Nodes()
	}
	if len(names) == 0 {
		return nil, errors.New("there is no variable to fit")
	}
	for _, name := range names {
		if t.Column(name) == nil && !g.Hidden(name) {
			hint := suggest.Hint(name, t.Names())
			return nil, fmt.Errorf("the log has no variable %q, which the graph names%s", name, hint)
		}
	}
	d := discrete.Data(t, names, maxRanges)
	if g == nil {
		allowed := allowedArrows(t)
		if g, err = bayesnet.Learn(ctx, d, allowed); err != nil {
			return nil, err
		}
		f.warnOfGuesses(g, allowed)
	}
	if f.Network, err = bayesnet.Fit(g, d, prior); err != nil {
		return nil, err
	}
	var withUnseenRows []string
	for _, name := range f.Network.Variables() {
		v := describe(f.Network, name)
		f.Variables = append(f.Variables, v)
		if v.UnseenRows > 0 {
			withUnseenRows = append(withUnseenRows, name)
		}
	}
	leftOut := slices.DeleteFunc(t.Names(), g.Has)
	f.Warnings.AddIfAny("left-out", leftOut,
		"the graph does not name %s; --do is biased if a common cause is left out",
		wording.List(leftOut, "and", namesListed))
	f.Warnings.AddIfAny("unseen-rows", withUnseenRows,
		"rows with no cases are uniform guesses, and their effect on %s is not estimable; query says when an answer rests on them",
		wording.List(withUnseenRows, "and", namesListed))
	return f, nil
}

// warnOfGuesses names the learned arrows whose reverse was allowed too.
func (f *Result) warnOfGuesses(g *dag.Graph, allowed func(from, to string) bool) {
	var arrows, ends []string
	for _, from := range g.Nodes() {
		for _, to := range g.Children(from) {
			if allowed(to, from) {
				arrows = append(arrows, from+" -> "+to)
				ends = append(ends, from, to)
			}
		}
	}
	slices.Sort(ends)
	f.Warnings.AddIfAny("guessed-direction", slices.Compact(ends),
		"the direction of %s was guessed, and --do depends on it; give --graph, or log `after`",
		wording.List(arrows, "and", namesListed))
}

// allowedArrows keeps to the order of the roles, and never goes against the order
// in which the log says that components ran. An invariant causes nothing.
func allowedArrows(t *logs.Table) func(from, to string) bool {
	id := map[string]int{}
	for i, c := range t.Columns() {
		id[c.Name()] = i
	}
	next := make([][]int, len(t.Columns()))
	for _, a := range t.After() {
		from, hasFrom := id[a.From]
		to, hasTo := id[a.To]
		if hasFrom && hasTo {
			next[from] = append(next[from], to)
		}
	}
	reached := make([][]bool, len(next))
	precedes := func(v, w int) bool {
		if reached[v] == nil {
			_, reached[v] = admg.Reach(len(next), []int{v}, func(u int) []int { return next[u] })
		}
		return reached[v][w]
	}
	return func(from, to string) bool {
		v, w := id[from], id[to]
		role := t.Columns()[v].Role()
		rolesAllow := role != logs.Invariant && role <= t.Columns()[w].Role()
		return rolesAllow && (precedes(v, w) || !precedes(w, v))
	}
}

func describe(n *bayesnet.Network, name string) Variable {
	table := n.Mechanism(name).(bayesnet.Table)
	v := Variable{name, n.States(name), table.Parents, len(table.Rows), len(table.Unseen), [][]string{}}
	for _, row := range table.Unseen[:min(unseenListed, len(table.Unseen))] {
		labels := make([]string, len(table.Parents))
		// A row's number has one digit for each parent, the last varying fastest.
		for i, parent := range slices.Backward(table.Parents) {
			states := n.States(parent)
			labels[i] = states[row%len(states)]
			row /= len(states)
		}
		v.Unseen = append(v.Unseen, labels)
	}
	return v
}
