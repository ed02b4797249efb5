package engine

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/logs"
)

// Lead is the simplest condition that fits an invariant without a suspect.
type Lead struct {
	*matrix.Lead
	// Cases counts the checked cases that meet it, and Violations the violated ones.
	Cases, Violations int64
}

// describeVerdicts finds what needs no model: whether an invariant is flaky, and its lead.
func (s *system) describeVerdicts(inv *Invariant, column *logs.Column) {
	if inv.Stages.Verdicts.Violations == 0 {
		return
	}
	t := s.table
	repeated := s.frame.RepeatsIDs()
	inv.Flaky = (repeated || t.Suite()) && matrix.Flaky(t, s.configurations(), column)

	cleared := map[string]bool{}
	for _, c := range inv.Findings.Ranking {
		if c.Finding.Status == evidence.Suspect {
			return
		}
		cleared[c.Member.Name] = c.Finding.Status == evidence.Cleared
	}
	var cells matrix.Cells
	for row := range column.Rows() {
		if verdict := matrix.Verdict(column, row); verdict != logs.NotChecked {
			cells.Add(s.configurations()[row], row, float64(t.Count(row)), verdict == logs.Violated)
		}
	}
	evidence := slices.Clone(cells.List)
	for i, cell := range evidence {
		// The same cases ran under each configuration, and the same ones always fail. That
		// others hold beside them is nothing against a condition.
		if repeated && !inv.Flaky && t.Suite() {
			violated := min(cell.Violated, 1)
			evidence[i] = matrix.Cell{Row: cell.Row, Violated: violated, Held: 1 - violated}
		}
	}

	open := slices.DeleteFunc(matrix.Settings(t), func(c *logs.Column) bool { return cleared[c.Name()] })
	found := matrix.FindLead(open, evidence, 0)
	if found == nil {
		return
	}
	inv.Lead = &Lead{Lead: found}
	for _, cell := range cells.List {
		if found.Meets(cell.Row) {
			inv.Lead.Cases += int64(cell.Violated + cell.Held)
			inv.Lead.Violations += int64(cell.Violated)
		}
	}
}
