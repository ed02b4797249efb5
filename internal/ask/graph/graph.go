// Package graph answers the questions that need only a causal graph: whether it
// separates two sets of variables, and what to adjust for to measure an effect.
package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/suggest"
)

// Pair is two sets of a graph's variables.
type Pair struct {
	Graph *dag.Graph
	X, Y  []string
}

// ReadPair reads x and y, which each hold a name, or several with commas.
func ReadPair(g *dag.Graph, x, y string) (Pair, error) {
	xs, errX := readNames(g, x)
	ys, errY := readNames(g, y)
	return Pair{g, xs, ys}, cmp.Or(errX, errY)
}

// readNames returns the sorted names in some lists. A list that is itself a name is
// not split.
func readNames(g *dag.Graph, lists ...string) ([]string, error) {
	var names []string
	for _, list := range lists {
		if g.Has(list) {
			names = append(names, list)
			continue
		}
		for name := range strings.SplitSeq(list, ",") {
			name = strings.TrimSpace(name)
			if !g.Has(name) {
				return nil, fmt.Errorf("the graph has no variable %q%s", name, suggest.Hint(name, g.Nodes()))
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// conditioned returns a graph in which every question takes some variables as given.
func conditioned(g *dag.Graph, names []string) *dag.Graph {
	if len(names) == 0 {
		return g
	}
	g = g.Clone()
	store := (*admg.Graph)(g)
	for _, name := range names {
		store.Give(store.Add(name))
	}
	return g
}

// union returns the sorted names of two sets. It is never nil.
func union(a, b []string) []string {
	names := append(append([]string{}, a...), b...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Separation says whether a pair is d-separated. A separator is nil if no set of
// observed variables is one.
type Separation struct {
	Separated         bool     `json:"separated"`
	OpenPath          []string `json:"open_path"`
	MinimalSeparator  []string `json:"minimal_separator"`
	SmallestSeparator []string `json:"smallest_separator"`
	// Selected lists the graph's selection nodes, which every answer takes as given too.
	Selected []string `json:"selected,omitempty"`

	Pair  `json:"-"`
	Given []string `json:"-"`
	// Path is OpenPath with its arrows.
	Path dsep.Path `json:"-"`
}

// Separate asks whether the given variables block every path between x and y. All are
// listed as for ReadPair.
func (m *Independences) Separate(x, y string, given []string) (*Separation, error) {
	p, err := ReadPair(m.Graph, x, y)
	if err != nil {
		return nil, err
	}
	selected := m.store().Names(m.store().Given())
	for _, name := range slices.Concat(p.X, p.Y) {
		if slices.Contains(selected, name) {
			return nil, fmt.Errorf("the graph marks %q as selected, so it never varies; remove the mark to ask about it", name)
		}
	}
	given, err = readNames(p.Graph, given...)
	if err != nil {
		return nil, err
	}
	path, open, err := dsep.OpenPath(p.Graph, p.X, p.Y, given)
	if err != nil {
		return nil, err
	}
	m.asWritten(path)
	s := &Separation{Separated: !open, OpenPath: path.Nodes, Selected: selected, Pair: p, Given: given, Path: path}
	if s.MinimalSeparator, _, err = dsep.MinimalSeparator(p.Graph, p.X, p.Y); err != nil {
		return nil, err
	}
	s.SmallestSeparator, _, err = dsep.SmallestSeparator(p.Graph, p.X, p.Y)
	return s, err
}

// Adjustments says how to measure the effect of X on Y. A set is nil if there is
// none, and empty if no variable is needed.
type Adjustments struct {
	// MinimalSets has the smallest first. Truncated says that there are more.
	MinimalSets [][]string `json:"minimal_sets"`
	Truncated   bool       `json:"truncated"`
	// Adjusted lists what the graph marks as adjusted for, which each of MinimalSets holds.
	Adjusted []string `json:"adjusted,omitempty"`
	// Optimal is the adjustment set whose estimate has the lowest variance.
	Optimal      []string `json:"optimal"`
	FrontDoor    []string `json:"front_door"`
	Identifiable bool     `json:"identifiable"`

	Pair `json:"-"`
}

// Adjust finds the ways to measure the effect of X on Y, with at most maxSets minimal
// adjustment sets.
func (p Pair) Adjust(maxSets int) (*Adjustments, error) {
	adjusted := slices.DeleteFunc((*admg.Graph)(p.Graph).Adjusted(), func(name string) bool {
		return slices.Contains(p.X, name) || slices.Contains(p.Y, name)
	})
	sets, err := dsep.MinimalAdjustments(conditioned(p.Graph, adjusted), p.X, p.Y)
	if err != nil {
		return nil, err
	}
	a := &Adjustments{MinimalSets: [][]string{}, Adjusted: adjusted, Pair: p}
	for set := range sets {
		if len(a.MinimalSets) == maxSets {
			a.Truncated = true
			break
		}
		a.MinimalSets = append(a.MinimalSets, union(set, adjusted))
	}
	slices.SortFunc(a.MinimalSets, func(s, t []string) int { return cmp.Or(len(s)-len(t), slices.Compare(s, t)) })
	if a.Optimal, _, err = dsep.OptimalAdjustment(p.Graph, p.X, p.Y); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(adjusted, func(name string) bool { return !slices.Contains(a.Optimal, name) }) {
		a.Optimal = nil
	}
	var hasFrontDoor bool
	if a.FrontDoor, hasFrontDoor, err = dsep.FrontDoor(p.Graph, p.X, p.Y); err != nil {
		return nil, err
	}
	a.Identifiable = hasFrontDoor || len(a.MinimalSets) > 0
	if !a.Identifiable {
		// Some longer formula of the do-calculus may still work.
		a.Identifiable, err = dsep.Identifiable(p.Graph, p.X, p.Y)
	}
	return a, err
}
