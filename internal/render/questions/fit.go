package questions

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ask/fit"
	"github.com/mtcause/mtcause/internal/base/shell"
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
	p.Line("Each variable is listed with those that its chances depend on.")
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
			wording.Count(v.UnseenRows), wording.Counted(v.Rows, "combination"), listAfter(", such as ", example))
	}
	addWarnings(&p, r.Warnings)
	p.Next(fitStep(r, files))
	return &p
}

// fitStep asks the network about its last variable, which nothing depends on.
func fitStep(r *fit.Result, files []string) page.Step {
	i := slices.IndexFunc(files, func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".bif") })
	if i < 0 || len(r.Variables) == 0 {
		return page.Step{}
	}
	target := r.Variables[len(r.Variables)-1].Name
	words := []string{"mtcause", "query", shell.Path(files[i]), target}
	if strings.HasPrefix(target, "-") {
		words = slices.Insert(words, 3, "--")
	}
	return page.Step{Purpose: "ask for the chances of " + target + " (add --do or --given for a what-if)", Command: words}
}
