package discrete

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
)

// Fitted is a network fitted to a log, with what its user should know about it.
type Fitted struct {
	Network   *bayesnet.Network `json:"-"`
	Cases     int64             `json:"cases"`
	Learned   bool              `json:"learned"`
	Variables []Variable        `json:"variables"`
	Warnings  []logs.Warning    `json:"warnings"`
}

// Variable describes one table.
type Variable struct {
	Name       string   `json:"name"`
	States     []string `json:"states"`
	Parents    []string `json:"parents"`
	Rows       int      `json:"rows"`
	UnseenRows int      `json:"unseen_rows"`
	// Unseen gives the parents' states in the first few rows without cases.
	Unseen [][]string `json:"unseen"`
}

const unseenListed = 20

// Fit fits tables to the variables of g. If g is nil, it learns a graph over all
// the log's variables.
func Fit(ctx context.Context, t *logs.Table, g *dag.Graph, prior float64, ranges int) (f *Fitted, err error) {
	f = &Fitted{Cases: t.Cases(), Learned: g == nil, Warnings: append([]logs.Warning{}, t.Warnings()...)}
	names := t.Names()
	if g != nil {
		names = g.Nodes()
	}
	if len(names) == 0 {
		return nil, errors.New("there is no variable to fit")
	}
	for _, name := range names {
		if t.Column(name) == nil && !g.Hidden(name) {
			return nil, fmt.Errorf("the log has no variable %q, which the graph names%s", name, suggest.Hint(name, t.Names()))
		}
	}
	d := data(t, names, ranges)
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
	for _, name := range f.Network.Variables() {
		f.Variables = append(f.Variables, describe(f.Network, name))
	}
	f.warn("left-out", slices.DeleteFunc(slices.Clone(t.Names()), g.Has),
		"the graph does not name %s; --do is biased if a common cause is left out")
	var unseen []string
	for _, v := range f.Variables {
		if v.UnseenRows > 0 {
			unseen = append(unseen, v.Name)
		}
	}
	f.warn("unseen-rows", unseen, "rows with no cases are uniform guesses, and their effect on %s is not estimable; query says when an answer rests on them")
	return f, nil
}

func (f *Fitted) warn(code string, about []string, format string) {
	if len(about) > 0 {
		f.Warnings = append(f.Warnings, logs.Warning{Code: code, Message: fmt.Sprintf(format, wording.List(about, "and", 6))})
	}
}

func (f *Fitted) warnOfGuesses(g *dag.Graph, allowed func(from, to string) bool) {
	var arrows []string
	for _, from := range g.Nodes() {
		for _, to := range g.Children(from) {
			if allowed(to, from) {
				arrows = append(arrows, from+" -> "+to)
			}
		}
	}
	f.warn("guessed-direction", arrows, "the direction of %s was guessed, and --do depends on it; give --graph, or log `after`")
}

// allowedArrows keeps to the order of the roles, and never goes against the order
// in which the log says that components ran. An invariant causes nothing.
func allowedArrows(t *logs.Table) func(from, to string) bool {
	next, id := make([][]int, len(t.Columns())), map[string]int{}
	for i, c := range t.Columns() {
		id[c.Name()] = i
	}
	for _, a := range t.After() {
		from, hasFrom := id[a.From]
		if to, hasTo := id[a.To]; hasFrom && hasTo {
			next[from] = append(next[from], to)
		}
	}
	reached := make([][]bool, len(next))
	leads := func(v, w int) bool {
		if reached[v] == nil {
			_, reached[v] = admg.Reach(len(next), []int{v}, func(u int) []int { return next[u] })
		}
		return reached[v][w]
	}
	return func(from, to string) bool {
		v, w := id[from], id[to]
		role := t.Columns()[v].Role()
		return role != logs.Invariant && role <= t.Columns()[w].Role() && (leads(v, w) || !leads(w, v))
	}
}

func describe(n *bayesnet.Network, name string) Variable {
	table := n.Mechanism(name).(bayesnet.Table)
	v := Variable{name, n.States(name), table.Parents, len(table.Rows), len(table.Unseen), [][]string{}}
	for _, row := range table.Unseen[:min(unseenListed, len(table.Unseen))] {
		labels := make([]string, len(table.Parents))
		for i, parent := range slices.Backward(table.Parents) {
			states := n.States(parent)
			labels[i], row = states[row%len(states)], row/len(states)
		}
		v.Unseen = append(v.Unseen, labels)
	}
	return v
}
