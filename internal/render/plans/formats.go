package plans

import (
	"io"

	"github.com/mtcause/mtcause/internal/render/page"
)

// A Result is the JSON value of any planner: a *plan.Plan, or a result that embeds one.
type Result interface {
	WriteLines(io.Writer) error
	Len() int
}

// Formats maps a file's extension to the way in which `plan -o` writes it.
var Formats = map[string]func(Result, io.Writer) error{
	".jsonl":  Result.WriteLines,
	".ndjson": Result.WriteLines,
	".json":   func(res Result, w io.Writer) error { return page.WriteJSON(w, res) },
}
