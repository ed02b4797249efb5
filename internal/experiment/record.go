package experiment

import (
	"strconv"
	"time"

	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/experiment/process"
	"github.com/mtcause/mtcause/internal/experiment/validate"
)

// design is all that is settled about a case before it runs.
type design struct {
	// Number counts the cases of a log from 1.
	Number int `json:"number"`
	// Batch names the call to Run.Batch that asked for the case.
	Batch  string  `json:"batch,omitempty"`
	Reason string  `json:"reason,omitempty"`
	Aside  bool    `json:"aside,omitempty"`
	Chosen Setting `json:"chosen"`
	Origin origin  `json:"origin"`
}

// ID is the case's id in the log.
func (d design) ID() string { return "c" + strconv.Itoa(d.Number) }

// Record is a case that has run: a line of the journal.
type Record struct {
	design
	InputName string `json:"input_name"`
	// Input is kept for a case with a violation or a crash.
	Input *value.Literal `json:"input,omitempty"`
	// Dropped marks a case that the filter kept out of the log.
	Dropped bool `json:"dropped,omitempty"`
	// Problem is the error of the filter or of a factor's expression.
	Problem string `json:"problem,omitempty"`
	// Components holds the actual states, with "" for one that is not known.
	Components map[string]string        `json:"components,omitempty"`
	Factors    map[string]value.Literal `json:"factors,omitempty"`
	// After is the experiment's order of components.
	After map[string][]string `json:"after,omitempty"`
	// Invariants holds the relations, the program's own invariants and Completes.
	Invariants map[string]Finding `json:"invariants,omitempty"`
	Executions int                `json:"executions"`
	// Crash is the first crash or time-out.
	Crash *process.Crash `json:"crash,omitempty"`
	// Exit is kept for a plain command that did not pass, and for one with none of the hunks
	// of a change, which shows what it prints when all is well.
	Exit *Exit `json:"exit,omitempty"`
	// Took is the command's time with the whole of a change, or none of it.
	Took time.Duration `json:"took,omitempty"`
}

// Finding is what became of one invariant in one case.
type Finding struct {
	validate.Outcome
	// Missed marks a relation whose precondition did not hold.
	Missed bool `json:"missed,omitempty"`
	// Problem is the error of a transformation or a validator.
	Problem string `json:"problem,omitempty"`
	// Executions counts the relation's, with those of the source.
	Executions int `json:"executions,omitempty"`
	// Distance is the mean distance between the source and its follow-ups.
	Distance float64 `json:"distance,omitempty"`
	// FollowUps is kept for a violation or a crash.
	FollowUps []value.Literal `json:"follow_ups,omitempty"`
}

// Violated reports whether the case violated any invariant.
func (r Record) Violated() bool {
	for _, f := range r.Invariants {
		if f.Violated() {
			return true
		}
	}
	return false
}

// Passed reports whether a plain command exited with 0.
func (r Record) Passed() bool { return r.Exit == nil || r.Exit.Code == 0 }

// withoutInputs returns the record without its inputs, which may be large.
func (r Record) withoutInputs() Record {
	invariants := make(map[string]Finding, len(r.Invariants))
	for name, f := range r.Invariants {
		f.FollowUps = nil
		invariants[name] = f
	}
	r.Input = nil
	r.Invariants = invariants
	return r
}
