// Package compare says why the violation rates of two logs differ: because of
// other inputs, other use of the components, or components that behave
// differently.
//
// An invariant's verdict, and the failure of each component behind it, is a
// mechanism: a noisy-OR over the conditions found in either log. Behaviour has
// changed where a condition needs a different chance in each log, and cases that
// are matched on the covariates differ too (detect.go), or where the same cases turned
// from one log to the other (paired.go). The rest of the change is
// split by standardisation (Kitagawa 1955; attribute.go).
package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/locations"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Log is one of the two logs, with its analysis.
type Log struct {
	Table  *logs.Table
	Result *rca.Result
	Owned  []rca.Ownership

	// settings holds the table's factors and components.
	settings []*logs.Column
}

// Result is the outcome of Logs. Its JSON form is what
// `mtcause compare --format json` prints.
type Result struct {
	Version int `json:"version"`
	// Regression is set if any invariant's or service's is.
	Regression bool `json:"regression"`
	// Invariants holds those checked in both logs, sorted by name.
	Invariants []Invariant  `json:"invariants"`
	Warnings   warning.List `json:"warnings"`
	// Latency holds the services of Speed, which is nil unless both logs have traces.
	Latency []latency.Slowed `json:"latency,omitempty"`
	Speed   *Speed           `json:"-"`
	Turns
	// Answer locates the faults behind TurnedRed. Only Run sets it.
	locations.Answer
	// Tables holds the two logs, and Names their names. Only Run sets them.
	Tables []*logs.Table `json:"-"`
	Names  [2]string     `json:"-"`
	// Call and SecondCall, which the caller may set, say how to read both logs again, and the second alone.
	Call, SecondCall shell.Call `json:"-"`
}

// Invariant is the change in one invariant's violation rate. Inputs, Use,
// Behaviour and Unexplained add up to Change.
type Invariant struct {
	Name     string       `json:"name"`
	Before   Tally        `json:"before"`
	After    Tally        `json:"after"`
	Change   float64      `json:"change"`
	Interval rca.Interval `json:"interval"`
	// Regression is set if some behaviour got worse, whatever the total did.
	Regression  bool    `json:"regression"`
	Inputs      float64 `json:"inputs"`
	Use         float64 `json:"use"`
	Behaviour   float64 `json:"behaviour"`
	Unexplained float64 `json:"unexplained"`
	// Components splits Behaviour, the largest part first.
	Components []Part      `json:"components"`
	Conditions []Condition `json:"conditions"`
	// NewlyViolated and NewlyHeld hold the ids of the cases that are in both logs, and turned.
	NewlyViolated []string `json:"newly_violated"`
	NewlyHeld     []string `json:"newly_held"`
}

// Tally counts cases, and the violations or failures among them.
type Tally struct {
	Cases  int64   `json:"cases"`
	Events int64   `json:"events"`
	Rate   float64 `json:"rate"`
}

// Part is the change that one component's behaviour makes. Component is nil for
// a change under conditions that name none.
type Part struct {
	Component *string `json:"component"`
	Change    float64 `json:"change"`
	// SharedWith names the components that stand in all the same changed conditions. The
	// logs cannot tell that this one changed, and not one of those.
	SharedWith []string `json:"shared_with,omitempty"`
}

// Condition is a condition whose effect or presence changed.
type Condition struct {
	When map[string]rca.Clause `json:"when"`
	// FailureOf names the component whose failures are counted. It is nil if
	// the events are violations.
	FailureOf *string `json:"failure_of"`
	Status    Status  `json:"status"`
	Before    Tally   `json:"before"`
	After     Tally   `json:"after"`
}

// Status says what became of a condition.
type Status string

// The first four are changes of behaviour. The others say that only one log has
// cases that meet the condition.
const (
	Appeared    Status = "appeared"
	Vanished    Status = "vanished"
	Rose        Status = "rose"
	Fell        Status = "fell"
	NewlyMet    Status = "newly met"
	NoLongerMet Status = "no longer met"
)

// falseAlarms bounds the chance of reporting any change of behaviour when there
// is none.
const falseAlarms = 0.05

// The two sides of a comparison.
const before, after = 0, 1

// pair holds the two logs by side.
type pair [2]Log

// Run analyses the earlier and the later log under the same settings, and compares
// them. Their names begin the errors and warnings that concern only one.
func Run(ctx context.Context, read [2]*derive.Result, names [2]string, settings analyze.Settings) (*Result, error) {
	var p pair
	plain := isPlain(read[before]) && isPlain(read[after])
	for side, log := range read {
		opts, err := settings.Options(log, read[1-side].Table)
		if err != nil {
			return nil, err
		}
		table, err := withCompletes(log.Table, read[1-side].Table)
		if err != nil {
			return nil, err
		}
		analysis, err := analyzeUnlessPlain(ctx, table, opts, plain)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", names[side], err)
		}
		p[side] = Log{Table: table, Result: analysis, Owned: log.Owned}
	}
	res, err := Logs(ctx, p[before], p[after])
	if err != nil {
		return nil, err
	}
	if err := res.compareTraces(ctx, read); err != nil {
		return nil, err
	}
	if err := res.locate(ctx, read[after].Table); err != nil {
		return nil, err
	}
	res.Names = names
	for side, log := range p {
		res.Tables = append(res.Tables, log.Table)
		for _, w := range log.Table.Warnings() {
			res.Warnings.Add(w.Code, nil, "%s: %s", names[side], w.Message)
		}
	}
	return res, nil
}

// Logs compares the invariants that both logs check. It is an error if there is
// none.
func Logs(ctx context.Context, old, now Log) (*Result, error) {
	old.settings, now.settings = matrix.Settings(old.Table), matrix.Settings(now.Table)
	p := pair{old, now}
	res := &Result{Version: 1, Invariants: []Invariant{}, Warnings: warning.List{}}
	shared, unshared := p.invariants()
	if len(shared) == 0 {
		return nil, fmt.Errorf("the two logs check no invariant in common (%s); compare two runs of the same tests",
			wording.List(append(unshared[before], unshared[after]...), "and", 6))
	}
	pairing := p.pairUp()
	var violated map[string][]testTally
	res.Turns, violated = p.turns(pairing)
	p.warnOfUnshared(res, unshared)
	shift := p.shift(res)

	// Bonferroni: the invariants share the chance of a false alarm equally. One that is never
	// violated can raise none. A suite keeps half for all its tests together.
	alpha := falseAlarms / float64(max(1, len(slices.DeleteFunc(slices.Clone(shared), func(i [2]*rca.Invariant) bool { return !everViolated(i) }))))
	byTest := p.suites() && len(old.Owned)+len(now.Owned) == 0
	for _, invariants := range shared {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var inv Invariant
		if byTest {
			inv = p.compareTest(invariants, pairing, alpha/2)
		} else {
			inv = newComparison(p, invariants, shift, pairing).run(alpha)
		}
		res.Invariants = append(res.Invariants, inv)
		res.Regression = res.Regression || inv.Regression
	}
	if byTest {
		res.poolTests(p, pairing, violated, falseAlarms/2)
		res.countBreakage()
	}
	res.listTurns()
	res.warnOfUnseen()
	return res, nil
}

// invariants pairs those that both logs check, and names the others.
func (p pair) invariants() (shared [][2]*rca.Invariant, unshared [2][]string) {
	checked := [2]map[string]*rca.Invariant{{}, {}}
	for side, log := range p {
		for i := range log.Result.Invariants {
			if inv := &log.Result.Invariants[i]; inv.Checked > 0 {
				checked[side][inv.Name] = inv
			}
		}
	}
	for side, log := range p {
		for _, inv := range log.Result.Invariants {
			mine := checked[side][inv.Name]
			other := checked[1-side][inv.Name]
			switch {
			case mine != nil && other == nil:
				unshared[side] = append(unshared[side], inv.Name)
			case mine != nil && side == before:
				shared = append(shared, [2]*rca.Invariant{mine, other})
			}
		}
	}
	return shared, unshared
}

func (t *Tally) add(cases float64, event bool) {
	t.Cases += int64(cases)
	if event {
		t.Events += int64(cases)
	}
	t.Rate = float64(t.Events) / float64(t.Cases)
}
