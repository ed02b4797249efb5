package matrix

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/mtcause/mtcause/logs"
)

// grid has a row for each combination of three states of a, b and c, and four sizes.
func grid(t *testing.T) *logs.Table {
	b := logs.NewBuilder(logs.Options{})
	for row := range 27 * 4 {
		states := map[string]string{"a": fmt.Sprint("v", row%3), "b": fmt.Sprint("v", row/3%3), "c": fmt.Sprint("v", row/9%3)}
		if err := b.Add(logs.Case{Components: states, Factors: map[string]logs.Value{"size": logs.Number(float64(row / 27 * 10))}}); err != nil {
			t.Fatal(err)
		}
	}
	table, err := b.Table()
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// On a full grid, a planted conjunction is the only one of its length that fits exactly.
func TestAPlantedConditionIsFound(t *testing.T) {
	table := grid(t)
	columns := Settings(table)
	rapid.Check(t, func(t *rapid.T) {
		var planted Lead
		for _, c := range columns[:3] {
			if set := rapid.IntRange(1, 7).Draw(t, "states"); set < 7 {
				planted.Clauses = append(planted.Clauses, Clause{c, []bool{false, set&1 != 0, set&2 != 0, set&4 != 0}})
			}
		}
		// With noise, every cell has ten cases, and one of them goes against the rule.
		noise := float64(rapid.IntRange(0, 1).Draw(t, "noise"))
		var cells []Cell
		for row := range table.Rows() {
			cell := Cell{Row: row, Violated: noise, Held: 10 - noise}
			if planted.Meets(row) {
				cell.Violated, cell.Held = cell.Held, cell.Violated
			}
			cells = append(cells, cell)
		}
		found := FindLead(columns, cells, 0)
		if (found == nil) != (planted.Clauses == nil) || found != nil && (fmt.Sprint(found.Clauses) != fmt.Sprint(planted.Clauses) || found.Exact != (noise == 0)) {
			t.Fatalf("found %v, planted %v", found, planted)
		}
	})
}

func TestANumberGetsAThreshold(t *testing.T) {
	table := grid(t)
	var cells Cells
	for row := range table.Rows() {
		cells.Add(uint64(row), row, 1, row >= 54)
	}
	states, above, atMost := FindLead(Settings(table), cells.List, 0).Clauses[0].Describe("")
	if states != nil || above == nil || *above != 10 || atMost != nil {
		t.Error(states, above, atMost)
	}
}
