package report

import (
	"fmt"
	"io"

	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
)

// AnalysisFormats maps a file's extension to the way in which `analyze -o` writes
// it. A new output needs only an entry here: the flag and its help follow from it.
var AnalysisFormats = map[string]func(Report, io.Writer) error{
	".html": Report.WriteHTML,
	".csv":  Report.WriteCSV,
	".png":  Report.writePNG,
	".json": func(r Report, w io.Writer) error { return page.WriteJSON(w, r.Result) },
	".md":   func(r Report, w io.Writer) error { return r.Page().WriteMarkdown(w) },
	".txt":  func(r Report, w io.Writer) error { return r.Page().WriteText(w, page.TerminalOf(w)) },
	".svg":  func(r Report, w io.Writer) error { return r.Picture().WriteSVG(w) },
	".dot":  func(r Report, w io.Writer) error { return r.Graph().WriteDOT(w) },
}

// ComparisonFormats is the same for `compare -o`.
var ComparisonFormats = map[string]func(*compare.Result, io.Writer) error{
	".html": writeComparisonHTML,
	".json": func(res *compare.Result, w io.Writer) error { return page.WriteJSON(w, res) },
	".md":   func(res *compare.Result, w io.Writer) error { return Comparison(res).WriteMarkdown(w) },
	".svg":  drawComparison((*picture.Picture).WriteSVG),
	".png":  drawComparison((*picture.Picture).WritePNG),
	".dot":  drawComparison((*picture.Picture).WriteDOT),
}

func (r Report) writePNG(w io.Writer) error {
	p := r.Picture()
	if names := p.Undrawable(); len(names) > 0 {
		fmt.Fprintf(r.Stderr, "mtcause: no installed font can draw %s in a PNG; install Noto Sans CJK, or write .svg\n",
			wording.Line(wording.List(names, "or", 3)))
	}
	return p.WritePNG(w)
}
