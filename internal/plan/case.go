// Package plan holds what every planner shares: the states that cases can set, and
// the list of cases that a planner hands to a test harness.
package plan

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Plan is a list of cases to run, in order.
type Plan struct {
	Version  int           `json:"version"`
	Cases    []Case        `json:"cases"`
	Warnings []rca.Warning `json:"warnings"`
}

// New returns a plan of no cases.
func New() *Plan { return &Plan{Version: 1, Cases: []Case{}, Warnings: []rca.Warning{}} }

// Case is one line of a plan.
type Case struct {
	// ID is set for a case of a log that is to run again.
	ID         string            `json:"case,omitempty"`
	Components map[string]string `json:"components"`
	Factors    map[string]Value  `json:"factors"`
	// Path is set for a route through a flow graph, and Labels if its edges have any.
	Path        []string `json:"path,omitempty"`
	Labels      []string `json:"labels,omitempty"`
	SameInputAs string   `json:"same_input_as,omitempty"`
	Reason      string   `json:"reason"`
}

// NewCase returns a case that sets nothing.
func NewCase(reason string) Case {
	return Case{Components: map[string]string{}, Factors: map[string]Value{}, Reason: reason}
}

// Value is the state of a factor.
type Value string

// MarshalJSON writes a number as one, unless that would change its spelling.
func (v Value) MarshalJSON() ([]byte, error) {
	if x, err := strconv.ParseFloat(string(v), 64); err == nil {
		if number, err := json.Marshal(x); err == nil && string(number) == string(v) {
			return number, nil
		}
	}
	return json.Marshal(string(v))
}

// Warn adds a warning.
func (p *Plan) Warn(code, format string, names []string) {
	if len(names) > 0 {
		p.Warnings = append(p.Warnings, rca.Warning{Code: code, Message: fmt.Sprintf(format, wording.List(names, "and", 5))})
	}
}

// WriteLines writes the cases as JSON lines.
func (p *Plan) WriteLines(w io.Writer) error {
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	for _, c := range p.Cases {
		if err := lines.Encode(c); err != nil {
			return err
		}
	}
	return nil
}

// Show adds the first cases and the warnings to a page.
func (p *Plan) Show(on *page.Page) {
	const shown = 30
	t := page.Table{Columns: []page.Column{page.Right(""), page.Left("case"), page.Left("path"), page.Left("runs"), page.Left("factors"), page.Left("reason")}}
	for i, c := range p.Cases[:min(len(p.Cases), shown)] {
		if reason := wording.Shorten(c.Reason, cellWidth); c.Path != nil {
			t.Add(wording.Count(i+1), "", c.route(), "", "", reason)
		} else {
			t.Add(wording.Count(i+1), c.ID, "", c.running(), c.factors(), reason)
		}
	}
	on.Table(t)
	if more := len(p.Cases) - shown; more > 0 {
		on.Note(fmt.Sprintf("and %s more; -o plan.jsonl writes them all", wording.Count(more)))
	}
	for _, w := range p.Warnings {
		on.Warning(w.Message)
	}
}

// route words a path, with arrows if spaces would not tell its steps apart.
func (c Case) route() string {
	if c.Labels == nil && !slices.ContainsFunc(c.Path, func(node string) bool { return strings.Contains(node, " ") }) {
		return brief(c.Path)
	}
	words := []string{c.Path[0]}
	for i, node := range c.Path[1:] {
		arrow := "->"
		if c.Labels != nil && c.Labels[i] != "" {
			arrow = "-[" + c.Labels[i] + "]->"
		}
		words = append(words, arrow, node)
	}
	return brief(words)
}

func (c Case) running() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(c.Components)) {
		switch state := c.Components[name]; state {
		case logs.Skipped:
		case logs.OK:
			words = append(words, name)
		default:
			words = append(words, name+"="+state)
		}
	}
	if words == nil && len(c.Components) > 0 {
		return "(nothing)"
	}
	return brief(words)
}

func (c Case) factors() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(c.Factors)) {
		words = append(words, name+"="+string(c.Factors[name]))
	}
	return brief(words)
}

// cellWidth is the most columns of text in a cell of the table.
const cellWidth = 200

func brief(words []string) string { return wording.Shorten(strings.Join(words, " "), cellWidth) }
