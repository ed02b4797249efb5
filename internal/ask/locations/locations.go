// Package locations answers where in the code the failures of a log come from. It
// decides which cases are evidence, has engine/locate rank the units, and looks up
// their source.
package locations

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/internal/engine/locate"
	"github.com/mtcause/mtcause/logs"
)

// The codes of this package's warnings.
const (
	setAside   = "set-aside"
	noCoverage = "no-coverage"
	noPasses   = "no-passes"
)

// Gives reports whether a warning is one of this package's.
func Gives(w warning.Warning) bool {
	return w.Code == setAside || w.Code == noCoverage || w.Code == noPasses
}

// Location is a unit of code that may hold a fault.
type Location struct {
	// Rank starts at 1, and ties share it.
	Rank int    `json:"rank"`
	Unit string `json:"unit"`
	// Line is the first of Lines, or nil.
	Line *int `json:"line"`
	// Chance is the probability that the unit holds a fault.
	Chance float64 `json:"chance"`
	// Lines holds the unit's likeliest lines, which exactly the same cases ran.
	Lines []int `json:"lines"`
	// Path is the unit's file, if its name tells, and Function the rest of its name.
	Path     *string `json:"path"`
	Function string  `json:"function"`
	// Source is the text of Line, if the file is at hand.
	Source *string `json:"source"`
	// Excerpt holds the source from just before Line, for the first few locations.
	Excerpt []SourceLine `json:"-"`
	// Failures counts the failing cases that ran Lines, and Examples names the first few.
	Failures int64    `json:"failures"`
	Examples []string `json:"examples"`
	// Message is what the first of them said.
	Message string `json:"-"`
	// Further counts those of the failures that no better lead explains. A location
	// is a lead if it has any, so each lead after the first stands for another fault.
	Further int64 `json:"-"`
	// SameFailures is the index of the first location that has just these failures.
	SameFailures int `json:"-"`
}

// Answer is what a log says about code. A result embeds it.
type Answer struct {
	// Locations is sorted by rank.
	Locations []Location `json:"locations"`
	// Code is nil if the log has no coverage.
	Code *Tally `json:"-"`
}

// Tally counts the cases.
type Tally struct {
	// Failed leaves out those that were SetAside, since they also passed.
	Failed, SetAside, Passed, Unchecked int64
	// Uncovered counts those of Failed that covered nothing.
	Uncovered int64
}

// examples is the most failing cases that a location names.
const examples = 5

// Find locates the faults behind the failing cases of a log. If only is not nil,
// the failing rows for which it is false are no evidence either way.
func Find(ctx context.Context, t *logs.Table, only func(row int) bool) (Answer, warning.List, error) {
	answer := Answer{Locations: []Location{}}
	if !t.HasCoverage() {
		return answer, nil, nil
	}
	cases := sortCases(t, only)
	ranked, err := locate.Rank(ctx, t, cases.failed, cases.passed)
	if err != nil {
		return answer, nil, err
	}
	answer.Code = &Tally{count(t, cases.failed), count(t, cases.flaky), count(t, cases.passed), count(t, cases.unchecked), count(t, cases.uncovered)}
	files := openProject()
	defer files.close()
	explained := map[int]bool{}
	firstWith := map[string]int{}
	for i, found := range ranked {
		l := describe(t, found)
		key := fmt.Sprint(found.Failures)
		if _, known := firstWith[key]; !known {
			firstWith[key] = i
		}
		l.SameFailures = firstWith[key]
		files.lookUp(&l, i < excerpted)
		for _, row := range found.Failures {
			if !explained[row] {
				explained[row] = true
				l.Further += t.Count(row)
			}
		}
		answer.Locations = append(answer.Locations, l)
	}
	return answer, cases.warnings(t), nil
}

func describe(t *logs.Table, found locate.Location) Location {
	l := Location{
		Rank: found.Rank, Unit: found.Unit, Chance: found.Chance, Lines: append([]int{}, found.Lines...),
		Failures: count(t, found.Failures), Examples: []string{},
	}
	if len(l.Lines) > 0 {
		l.Line = &l.Lines[0]
	}
	for i, row := range found.Failures[:min(examples, len(found.Failures))] {
		if id := t.CaseID(row); id != "" && !slices.Contains(l.Examples, id) {
			l.Examples = append(l.Examples, id)
		}
		if i == 0 {
			l.Message = t.Message(row)
		}
	}
	return l
}

func count(t *logs.Table, rows []int) (n int64) {
	for _, row := range rows {
		n += t.Count(row)
	}
	return n
}

// cases holds the rows of a log by their outcome.
type cases struct {
	failed, flaky, passed, unchecked []int
	// uncovered holds those of failed that covered nothing.
	uncovered []int
}

// sortCases fails a case that violates any invariant. A test that both failed and
// passed in the same states is flaky, and its failure would pass for another fault.
func sortCases(t *logs.Table, only func(row int) bool) cases {
	violated, held := make([]bool, t.Rows()), make([]bool, t.Rows())
	for _, name := range t.Names(logs.Invariant) {
		column := t.Column(name)
		for row := range t.Rows() {
			verdict := matrix.Verdict(column, row)
			violated[row] = violated[row] || verdict == logs.Violated
			held[row] = held[row] || verdict == logs.Held
		}
	}
	var c cases
	passes := map[string][]int{}
	for row := range t.Rows() {
		switch {
		case violated[row]:
		case held[row]:
			c.passed = append(c.passed, row)
			passes[t.CaseID(row)] = append(passes[t.CaseID(row)], row)
		default:
			c.unchecked = append(c.unchecked, row)
		}
	}
	delete(passes, "")
	for row := range t.Rows() {
		switch {
		case !violated[row] || only != nil && !only(row):
		case t.Test(row).Flaky || slices.ContainsFunc(passes[t.CaseID(row)], func(other int) bool { return isRerun(t, row, other) }):
			c.flaky = append(c.flaky, row)
		default:
			c.failed = append(c.failed, row)
			if !covers(t, row) {
				c.uncovered = append(c.uncovered, row)
			}
		}
	}
	return c
}

// isRerun reports whether a passing row had the job, the input and the states of a failing
// one, and checked all that it violated.
func isRerun(t *logs.Table, failed, passed int) bool {
	differs := func(c *logs.Column) bool {
		switch {
		case c.Role() == logs.Invariant:
			return matrix.Verdict(c, failed) == logs.Violated && matrix.Verdict(c, passed) != logs.Held
		case c.Numeric():
			return c.Name() != "time" && fmt.Sprint(c.Range(failed)) != fmt.Sprint(c.Range(passed))
		}
		return c.State(failed) != c.State(passed)
	}
	return t.Input(failed) == t.Input(passed) && t.Test(failed).Job == t.Test(passed).Job && !slices.ContainsFunc(t.Columns(), differs)
}

func covers(t *logs.Table, row int) bool {
	for range t.Covered(row) {
		return true
	}
	return false
}

func (c cases) warnings(t *logs.Table) (warnings warning.List) {
	flaky := ids(t, c.flaky)
	warnings.AddIfAny(setAside, flaky, "Set aside what failed once and passed another time, so is flaky or depends on other tests: %s.",
		warning.Names(flaky))
	blind := ids(t, c.uncovered)
	warnings.AddIfAny(noCoverage, blind, "No coverage came from %s, as when a test crashes, runs the code in another process, "+
		"or runs none. Only its stack counts, and its fault may be in code that is not listed.", warning.Names(blind))
	if len(c.failed) > len(c.uncovered) && !slices.ContainsFunc(c.passed, func(row int) bool { return covers(t, row) }) {
		warnings.Add(noPasses, nil, "No passing test covered any code, so little tells the lines apart. Run the passing tests too.")
	}
	return warnings
}

func ids(t *logs.Table, rows []int) []string {
	var list []string
	for _, row := range rows {
		if id := t.CaseID(row); id != "" {
			list = append(list, id)
		} else {
			list = append(list, "case "+strconv.Itoa(row+1))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}
