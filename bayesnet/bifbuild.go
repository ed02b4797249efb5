package bayesnet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/dag"
)

// maxReadCells stops a default row from filling more memory than there is.
const maxReadCells = 1 << 25

// assemble turns the blocks into a network, in the file's order as far as that
// has parents first.
func (p *bifParser) assemble() *Network {
	arrows := dag.New()
	for _, b := range p.blocks {
		if p.err != nil {
			return nil
		}
		if err := p.attach(b, arrows); err != nil {
			p.failAt(b.line, err)
		}
	}
	n, added := New(), map[*bifVariable]bool{}
	var add func(v *bifVariable)
	add = func(v *bifVariable) {
		if p.err != nil || added[v] {
			return
		}
		if added[v] = true; v.block == nil {
			p.failAt(v.line, fmt.Errorf("variable %q has no probability block", v.name))
			return
		}
		for _, id := range v.block.family[1:] {
			add(p.byID[id])
		}
		if err := n.Add(v.realName, v.realStates, p.table(v)); err != nil {
			p.failAt(v.block.line, err)
		}
	}
	for _, v := range p.variables {
		add(v)
	}
	return n
}

// attach gives a block to its variable.
func (p *bifParser) attach(b *bifBlock, arrows *dag.Graph) error {
	cells := 1.0
	for _, id := range b.family {
		if p.byID[id] == nil {
			return fmt.Errorf("there is no variable block for %q", id)
		}
		cells *= float64(len(p.byID[id].states))
	}
	v := p.byID[b.family[0]]
	if v.block != nil {
		return fmt.Errorf("%q already has a probability block on line %d", v.name, v.block.line)
	}
	if p.cells += cells; p.cells > maxReadCells {
		return fmt.Errorf("the table of %q takes the network past the limit of %d chances", v.name, maxReadCells)
	}
	v.block = b
	for _, parent := range b.family[1:] {
		if err := arrows.AddEdge(parent, v.name); err != nil {
			return err
		}
	}
	return nil
}

// bifTable is a table being filled in.
type bifTable struct {
	rows     [][]float64
	fallback []float64
	states   int
	parents  []*variable
	unseen   []int
}

func (p *bifParser) table(v *bifVariable) Table {
	t, table, rows := bifTable{states: len(v.states)}, Table{Unseen: v.unseenRows}, 1
	for _, id := range v.block.family[1:] {
		t.parents, table.Parents = append(t.parents, p.byID[id].variable), append(table.Parents, p.byID[id].realName)
		rows *= len(p.byID[id].states)
	}
	t.rows = make([][]float64, rows)
	for _, e := range v.block.entries {
		if err := t.enter(e); err != nil {
			p.failAt(e.line, fmt.Errorf("in the table of %q, %w", v.name, err))
		}
	}
	for i, row := range t.rows {
		if row == nil && t.fallback == nil {
			states := rowLabels(t.parents, i)
			p.failAt(v.block.line, fmt.Errorf("the table of %q has no row for (%s)", v.name, strings.Join(states, ", ")))
			break
		} else if row == nil {
			t.rows[i] = t.fallback
		}
	}
	table.Rows = t.rows
	table.Unseen = append(table.Unseen, t.unseen...)
	return table
}

// rowLabels gives the parents' states in a row.
func rowLabels(parents []*variable, row int) []string {
	labels := make([]string, len(parents))
	for i, parent := range slices.Backward(parents) {
		labels[i] = parent.states[row%len(parent.states)]
		row /= len(parent.states)
	}
	return labels
}

func (t *bifTable) enter(e bifEntry) error {
	switch e.kind {
	case defaultEntry:
		return t.set(&t.fallback, e.chances)
	case tableEntry:
		return t.enterWhole(e.chances)
	}
	states := e.states.of(len(t.parents))
	if len(states) != len(t.parents) {
		return fmt.Errorf("a row names %d states for %d parents", len(states), len(t.parents))
	}
	row := 0
	for i, parent := range t.parents {
		s, err := parent.find(states[i])
		if err != nil {
			return err
		}
		row = row*len(parent.states) + s
	}
	if len(e.chances) == t.states && !slices.ContainsFunc(e.chances, func(p float64) bool { return !math.IsNaN(p) }) {
		t.unseen = append(t.unseen, row)
		return t.set(&t.rows[row], slices.Repeat([]float64{1 / float64(t.states)}, t.states))
	}
	return t.set(&t.rows[row], e.chances)
}

func (t *bifTable) enterWhole(chances []float64) error {
	if len(chances) != len(t.rows)*t.states {
		return fmt.Errorf("there are %d chances where %d are needed", len(chances), len(t.rows)*t.states)
	}
	for i := range t.rows {
		row := make([]float64, t.states)
		for s := range row {
			row[s] = chances[s*len(t.rows)+i]
		}
		if err := t.set(&t.rows[i], row); err != nil && len(t.rows) > 1 {
			return fmt.Errorf("%w for (%s); a table lists the first state's chance in every row, then the second's", err, strings.Join(rowLabels(t.parents, i), ", "))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (t *bifTable) set(row *[]float64, chances []float64) error {
	if *row != nil {
		return errors.New("a row is given twice")
	}
	*row = chances
	_, err := rowSum(chances, t.states)
	return err
}
