package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Matrix is what each configuration of a CI matrix saw.
type Matrix struct {
	// Settings names the variables that differ between jobs, and never within one.
	Settings []string
	// Configurations is in the order of the log.
	Configurations []*Configuration
}

// A Configuration holds the jobs that agree on all settings.
type Configuration struct {
	// States has one for each setting.
	States []string
	// Tests counts the ids with a verdict, and Red holds, sorted by id, those that were ever red.
	Jobs, Tests int
	Red         []RedTest
}

// A RedTest was red in some of its runs under one configuration.
type RedTest struct {
	Case      string
	Red, Runs int64
	// Message is the first that it gave there.
	Message string
}

// MatrixOf returns nil for a log without jobs that differ in their states.
func MatrixOf(t *logs.Table) *Matrix {
	if t == nil || !t.Suite() {
		return nil
	}
	jobs := map[string][]int{}
	var order []string
	for row := range t.Rows() {
		if job := t.Test(row).Job; job != "" {
			if jobs[job] = append(jobs[job], row); len(jobs[job]) == 1 {
				order = append(order, job)
			}
		}
	}
	settings := slices.DeleteFunc(matrix.Settings(t), func(c *logs.Column) bool { return !tellsJobsApart(c, jobs) })
	if len(settings) == 0 {
		return nil
	}

	m := &Matrix{}
	for _, c := range settings {
		m.Settings = append(m.Settings, c.Name())
	}
	byStates := map[string]*Configuration{}
	rows := map[*Configuration][]int{}
	for _, job := range order {
		var states []string
		for _, c := range settings {
			states = append(states, stateOf(c, jobs[job][0]))
		}
		key := strings.Join(states, "\x00")
		if byStates[key] == nil {
			byStates[key] = &Configuration{States: states}
			m.Configurations = append(m.Configurations, byStates[key])
		}
		c := byStates[key]
		c.Jobs++
		rows[c] = append(rows[c], jobs[job]...)
	}
	checked, red := outcomes(t)
	for c, own := range rows {
		c.count(t, slices.DeleteFunc(own, func(row int) bool { return !checked[row] }), red)
	}
	return m
}

// tellsJobsApart reports whether a column has one state within each job, and several in all.
func tellsJobsApart(c *logs.Column, jobs map[string][]int) bool {
	states := map[string]bool{}
	for _, rows := range jobs {
		state := stateOf(c, rows[0])
		if slices.ContainsFunc(rows, func(row int) bool { return stateOf(c, row) != state }) {
			return false
		}
		states[state] = true
	}
	return len(states) > 1
}

func stateOf(c *logs.Column, row int) string {
	if c.State(row) == logs.NotLogged {
		return rca.NotLogged
	}
	return c.States()[c.State(row)]
}

// outcomes says of each row whether it has a verdict, and whether it violates an invariant.
func outcomes(t *logs.Table) (checked, red []bool) {
	checked, red = make([]bool, t.Rows()), make([]bool, t.Rows())
	for _, name := range t.Names(logs.Invariant) {
		c := t.Column(name)
		for row := range c.Rows() {
			verdict := matrix.Verdict(c, row)
			checked[row] = checked[row] || verdict != logs.NotChecked
			red[row] = red[row] || verdict == logs.Violated
		}
	}
	return checked, red
}

// count takes the configuration's rows that have a verdict.
func (c *Configuration) count(t *logs.Table, rows []int, red []bool) {
	tests := map[string]RedTest{}
	for _, row := range rows {
		test := tests[t.CaseID(row)]
		test.Case = t.CaseID(row)
		test.Runs += t.Count(row)
		if red[row] {
			test.Red += t.Count(row)
			test.Message = cmp.Or(test.Message, t.Message(row))
		}
		tests[test.Case] = test
	}
	c.Tests = len(tests)
	maps.DeleteFunc(tests, func(_ string, test RedTest) bool { return test.Red == 0 })
	c.Red = slices.SortedFunc(maps.Values(tests), func(a, b RedTest) int { return cmp.Compare(a.Case, b.Case) })
}
