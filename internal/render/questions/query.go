package questions

import (
	"github.com/mtcause/mtcause/internal/ask/query"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Query lays out a question as P(target | do(…), …), and the chance of each state.
func Query(a *query.Answer) *page.Page {
	var p page.Page
	var conditions []string
	if len(a.Do) > 0 {
		conditions = append(conditions, "do("+a.Do.String()+")")
	}
	if len(a.Given) > 0 {
		conditions = append(conditions, a.Given.String())
	}
	p.Line("P(%s%s)", a.Target, listAfter(" | ", conditions))
	width := 0
	for _, state := range a.States {
		width = max(width, wording.Width(wording.Line(state)))
	}
	for _, state := range a.States {
		label := wording.Pad(wording.Line(state), width)
		if chance := a.Distribution[state]; chance > 0 && chance < 1e-4 {
			p.Line("  %s  %.2e", label, chance)
		} else {
			p.Line("  %s  %.6f", label, chance)
		}
	}
	if len(a.Do) > 0 {
		p.Line("do(…) means forced on every case, as in an experiment, rather than observed.")
	}
	addWarnings(&p, a.Warnings)
	return &p
}
