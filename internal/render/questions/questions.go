// Package questions lays out the answers of dsep, adjust, check, fit and query. Their
// lines are never wrapped, so that they can be searched.
package questions

import (
	"strings"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/render/page"
)

func addWarnings(p *page.Page, warnings warning.List) {
	if len(warnings) > 0 {
		p.Line("")
	}
	for _, w := range warnings {
		p.Line("Warning: %s", w.Message)
	}
}

// listAfter joins items with commas after a prefix. It is empty if there are none.
func listAfter(prefix string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return prefix + strings.Join(items, ", ")
}
