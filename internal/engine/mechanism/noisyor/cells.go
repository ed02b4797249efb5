package noisyor

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Cells groups rows by the conditions that they meet. Rows of one cell have
// the same risk, so a fit costs what the cells cost, however many rows there are.
type Cells struct {
	// Of holds the cell of each grouped row, by row.
	Of []int32
	// Members holds the conditions that each cell meets, in rising order.
	Members [][]int32
	// Class holds each cell's class of a leak's index. Only Model.Group sets it.
	Class      []uint8
	conditions int
}

// Group sorts some rows into cells. The first condition must be the leak.
func Group(d *coded.Data, rows []int32, conditions []coded.Condition) *Cells {
	met := make([][]int32, len(conditions))
	for k, c := range conditions {
		met[k] = d.Meeting(rows, c)
	}
	return GroupMet(d.Rows, met)
}

// Group sorts some rows into cells by the model's conditions, and by the class of its leak.
func (m Model) Group(d *coded.Data, rows []int32) *Cells {
	cells := Group(d, rows, m.Conditions)
	members := cells.Members
	cells.Members = nil
	number := make([]int32, len(members)*indexClasses) // plus 1
	for _, row := range rows {
		class := m.Leak.Class(row)
		at := &number[int(cells.Of[row])*indexClasses+int(class)]
		if *at == 0 {
			cells.Members = append(cells.Members, members[cells.Of[row]])
			cells.Class = append(cells.Class, class)
			*at = int32(len(cells.Members))
		}
		cells.Of[row] = *at - 1
	}
	return cells
}

// CellHazards returns the total hazard of each cell that the model's Group made.
func (m Model) CellHazards(cells *Cells) []float64 {
	hazards := make([]float64, len(cells.Members))
	for cell, members := range cells.Members {
		hazards[cell] = m.Hazard(members, cells.Class[cell])
	}
	return hazards
}

// GroupMet is Group, given the rows that meet each condition, which are numbered below
// rows. It refines one cell by each condition in turn, in time linear in met.
func GroupMet(rows int, met [][]int32) *Cells {
	type node struct{ parent, condition, child int32 }
	of := make([]int32, rows)
	tree := []node{{parent: -1}}
	for k := 1; k < len(met); k++ {
		first := int32(len(tree))
		for _, row := range met[k] {
			at := of[row]
			if tree[at].child < first {
				tree[at].child = int32(len(tree))
				tree = append(tree, node{parent: at, condition: int32(k)})
			}
			of[row] = tree[at].child
		}
	}
	cells := &Cells{Of: of, conditions: len(met)}
	number := make([]int32, len(tree))
	for _, row := range met[0] {
		leaf := of[row]
		if number[leaf] == 0 {
			var members []int32
			for at := leaf; at >= 0; at = tree[at].parent {
				members = append(members, tree[at].condition)
			}
			slices.Reverse(members)
			cells.Members = append(cells.Members, members)
			number[leaf] = int32(len(cells.Members))
		}
		of[row] = number[leaf] - 1
	}
	return cells
}

// Sum adds up a count for each of some grouped rows, by cell.
func (c *Cells) Sum(rows []int32, byRow []float64) []float64 {
	sums := make([]float64, len(c.Members))
	for _, row := range rows {
		sums[c.Of[row]] += byRow[row]
	}
	return sums
}

// Hazards returns each cell's total hazard.
func (c *Cells) Hazards(theta []float64) []float64 {
	hazards := make([]float64, len(c.Members))
	for cell, members := range c.Members {
		for _, k := range members {
			hazards[cell] += theta[k]
		}
	}
	return hazards
}

// Fit returns the hazards of greatest likelihood for each cell's count of cases
// with and without the event. It begins at start, which may be shorter than the
// list of conditions. If pseudoQuiet is not nil, it holds for each condition a count
// of further cases without the event that meet it alone.
func (c *Cells) Fit(events, quiet, start, pseudoQuiet []float64) []float64 {
	var l likelihood
	l.reset(c.conditions)
	copy(l.quiet, pseudoQuiet)
	for cell, members := range c.Members {
		l.add(members, 0, events[cell], quiet[cell])
	}
	theta := make([]float64, c.conditions)
	copy(theta, start)
	l.maximise(theta, 1e-4)
	return theta
}
