package questions

import (
	"github.com/mtcause/mtcause/internal/ask/fit"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Fit lays out a fitted network, which was written to some files.
func Fit(r *fit.Result, files []string) *page.Page {
	var p page.Page
	graph := "the given graph"
	if r.Learned {
		graph = "a learned graph"
	}
	p.Line("Fitted %s to %s on %s, and wrote %s.", wording.Counted(len(r.Variables), "variable"),
		wording.Counted(r.Cases, "case"), graph, wording.List(files, "and", 5))
	p.Line("")
	for _, v := range r.Variables {
		p.Line("  %s%s", v.Name, listAfter(" <- ", v.Parents))
		if v.UnseenRows == 0 {
			continue
		}
		var example []string
		for i, state := range v.Unseen[0] {
			example = append(example, v.Parents[i]+"="+state)
		}
		p.Line("      no cases for %s of %s%s",
			wording.Count(v.UnseenRows), wording.Counted(v.Rows, "row"), listAfter(", such as ", example))
	}
	addWarnings(&p, r.Warnings)
	return &p
}
