// Package plan holds what every planner shares: the states that cases can set, and
// the list of cases that a planner hands to a test harness. The planners are
//
//   - cover: a covering array of the states
//   - flow: random paths through a flow graph
//   - next: the cases that settle what a log leaves open
//   - reorder: a log's own cases, in an order that finds faults early
//   - loop: a sequential design, which chooses each case by the verdicts so far
//   - decide: that loop, run on an experiment
package plan

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
)

// MaxCases is the most cases in a new plan, and maxStates the most states in all
// of them. Both were chosen by hand, so that a plan fits in memory.
const MaxCases, maxStates = 100_000, 20_000_000

// CheckSize refuses a plan of some cases, with so many states each, that would not
// fit in memory.
func CheckSize(cases, states int) error {
	if cases*states > maxStates {
		return fmt.Errorf("%s of %s each are more than the %s states that a plan can hold: lower --cases",
			wording.Counted(cases, "case"), wording.Counted(states, "state"), wording.Count(maxStates))
	}
	return nil
}

// Plan is a list of cases to run, in order. A planner with more to say embeds it.
type Plan struct {
	Version  int          `json:"version"`
	Cases    []Case       `json:"cases"`
	Warnings warning.List `json:"warnings"`
}

// New returns a plan of no cases.
func New() *Plan { return &Plan{Version: 1, Cases: []Case{}, Warnings: warning.List{}} }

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

// Set asks for a state of a factor, or else of a component.
func (c Case) Set(name, state string, factor bool) {
	if factor {
		c.Factors[name] = Value(state)
	} else {
		c.Components[name] = state
	}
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

// Len returns the number of cases.
func (p *Plan) Len() int { return len(p.Cases) }
