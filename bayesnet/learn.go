package bayesnet

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/admg"
)

const (
	mostLearned = 1000
	// tabuSteps is how long a pair stays untouched after a move, and patience how
	// many moves the search makes without finding a better graph.
	tabuSteps = 10
	patience  = 40
	// tie is the least difference of scores that rounding cannot explain.
	tie = 1e-6
)

// Learn searches for the graph over the columns of d with the best BDs score. It
// uses only the arrows that allowed accepts, or any if allowed is nil, and gives
// no variable a table of more than 4,096 chances. It takes up to 1,000 columns.
//
// Data alone often cannot tell a → b from b → a, so the direction of a learned
// arrow is a guess unless allowed settles it. The search is greedy with a tabu
// list (Bouckaert 1995), and may miss the best graph. Each step adds, removes or
// reverses one arrow, and costs O(columns × (rows + columns)).
func Learn(ctx context.Context, d *Data, allowed func(from, to string) bool) (*dag.Graph, error) {
	byName, err := d.check()
	if err != nil {
		return nil, err
	}
	if len(byName) > mostLearned {
		return nil, fmt.Errorf("cannot learn a graph over %d variables, past the limit of %d; leave some out, or give the graph", len(byName), mostLearned)
	}
	var columns []*Column
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		columns = append(columns, byName[name])
	}
	n := len(columns)
	s := &search{scorer: newScorer(d, columns), allowed: allowed, parents: make([][]int, n), gains: make([][]float64, n)}
	best, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	g := dag.New()
	for v, parents := range best {
		g.AddNode(columns[v].Name)
		for _, p := range parents {
			if err := g.AddEdge(columns[p].Name, columns[v].Name); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

type search struct {
	*scorer
	allowed func(from, to string) bool
	// parents[v] is replaced, never changed, so a shallow copy keeps a graph.
	parents [][]int
	// gains[v][p] is what adding p to v's parents, or removing it, does to the score.
	gains [][]float64
	tabu  [][2]int
}

// move toggles the arrow from → to, and with reverse also to → from.
type move struct {
	from, to int
	reverse  bool
	gain     float64
}

func (s *search) run(ctx context.Context) ([][]int, error) {
	for v := range s.parents {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.rescore(v)
	}
	best, ahead := slices.Clone(s.parents), 0.0
	for idle := 0; idle < patience && ctx.Err() == nil; idle++ {
		m, ok := s.bestMove(-ahead)
		if !ok {
			break
		}
		s.toggle(m.from, m.to)
		if m.reverse {
			s.toggle(m.to, m.from)
		}
		s.tabu = append(s.tabu[max(0, len(s.tabu)+1-tabuSteps):], pairOf(m.from, m.to))
		if ahead += m.gain; ahead > tie {
			best, ahead, idle = slices.Clone(s.parents), 0, -1
		}
	}
	return best, ctx.Err()
}

func pairOf(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

func (s *search) without(parent, v int) []int {
	return slices.DeleteFunc(slices.Clone(s.parents[v]), func(p int) bool { return p == parent })
}

func (s *search) toggle(parent, v int) {
	rest := s.without(parent, v)
	if len(rest) == len(s.parents[v]) {
		rest = append(rest, parent)
	}
	s.parents[v] = rest
	s.rescore(v)
}

func (s *search) rescore(v int) {
	s.gains[v] = slices.Repeat([]float64{math.Inf(-1)}, len(s.columns))
	f := s.family(v, s.parents[v])
	now := s.score(f, noParent)
	for p, c := range s.columns {
		switch {
		case slices.Contains(s.parents[v], p):
			s.gains[v][p] = s.score(s.family(v, s.without(p, v)), noParent) - now
		case p != v && f.cells <= mostScoredCells && (s.allowed == nil || s.allowed(c.Name, s.columns[v].Name)):
			s.gains[v][p] = s.score(f, p) - now
		}
	}
}

// bestMove finds the legal move that gains most. A tabu one counts only if it
// gains more than record, and so gives the best graph yet.
func (s *search) bestMove(record float64) (best move, ok bool) {
	best.gain = math.Inf(-1)
	consider := func(m move, legal func() bool) {
		if m.gain > best.gain+tie && (m.gain > record+tie || !slices.Contains(s.tabu, pairOf(m.from, m.to))) && legal() {
			best, ok = m, true
		}
	}
	for to, gains := range s.gains {
		for from, gain := range gains {
			if !slices.Contains(s.parents[to], from) {
				consider(move{from, to, false, gain}, func() bool { return !s.leadsTo(to, s.parents[from]) })
				continue
			}
			consider(move{from, to, false, gain}, func() bool { return true })
			consider(move{from, to, true, gain + s.gains[from][to]}, func() bool { return !s.leadsTo(from, s.without(from, to)) })
		}
	}
	return best, ok
}

// leadsTo reports whether v is one of some variables or an ancestor of one.
func (s *search) leadsTo(v int, variables []int) bool {
	_, ancestors := admg.Reach(len(s.parents), variables, func(w int) []int { return s.parents[w] })
	return ancestors[v]
}
