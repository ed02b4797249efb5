package engine

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/logs"
)

// A pool is many tests taken as one invariant. A component that breaks two hundred tests of
// eight cases each shows in none of them alone.
type pool struct {
	// rows are those of the suite that give the pool's cases their states.
	rows     []int
	violated []bool
	units    cases.Units
	// worth is the number of the suite's violations that one of the pool's stands for.
	worth float64
}

// pooledName names a pool's invariant. No log can, since a name is valid UTF-8.
const pooledName = "\xffpooled"

// A member is a test's checked cases.
type member struct {
	rows     []int
	violated []bool
	// design identifies the set of configurations that it ran under.
	design uint64
	// varied is set if there are several.
	varied bool
}

func (m member) mixed() bool {
	return slices.Contains(m.violated, true) && slices.Contains(m.violated, false)
}

func (s *suite) member(t test) (m member) {
	columns := make([]*logs.Column, len(t.invariants))
	for i, name := range t.invariants {
		columns[i] = s.table.Column(name)
	}
	var configurations coded.Hashes
	for _, row := range t.rows {
		has := func(v logs.Verdict) bool {
			return slices.ContainsFunc(columns, func(c *logs.Column) bool { return matrix.Verdict(c, row) == v })
		}
		if violated := has(logs.Violated); violated || has(logs.Held) {
			m.rows = append(m.rows, row)
			m.violated = append(m.violated, violated)
			configurations = append(configurations, s.configurations[row])
		}
	}
	_, distinct := configurations.Number()
	for _, h := range distinct {
		m.design += h
	}
	m.varied = len(distinct) > 1
	return m
}

// pools returns the pools of a suite, all of one worth.
//
// The tests that ran under several configurations are each compared with themselves, so one
// that always holds or always fails says nothing. Those that ran under one can only be
// compared with each other, and make a pool of their own.
func (s *suite) pools() (pools []pool) {
	var within, between []member
	for _, t := range s.tests {
		switch m := s.member(t); {
		case m.varied && m.mixed():
			within = append(within, m)
		case !m.varied && len(m.rows) > 0:
			between = append(between, m)
		}
	}
	within = withoutWorst(within)
	for row := range s.table.Rows() {
		if s.table.Test(row).Job != "" {
			return s.poolJobs(within)
		}
	}
	for _, members := range [][]member{within, between} {
		p := pool{worth: 1}
		for i, m := range members {
			p.rows = append(p.rows, m.rows...)
			p.violated = append(p.violated, m.violated...)
			p.units.Clusters = append(p.units.Clusters, slices.Repeat([]uint64{coded.Hash(0, i)}, len(m.rows))...)
		}
		if len(members) > 1 && (member{violated: p.violated}).mixed() {
			pools = append(pools, p)
		}
	}
	return pools
}

// withoutWorst leaves out the test with the most violations. A pool is to show what tests
// have in common, and not to give one test's fluke a second chance.
func withoutWorst(members []member) []member {
	worst, most := -1, 0
	for i, m := range members {
		if n := len(slices.DeleteFunc(slices.Clone(m.violated), func(violated bool) bool { return !violated })); n > most {
			worst, most = i, n
		}
	}
	if worst < 0 {
		return nil
	}
	return slices.Delete(members, worst, worst+1)
}

// poolJobs makes a case of each job of a matrix, which is violated if it is among the half
// with the most failures (Mood's median test). So one broken machine is one violation,
// however many tests fail on it.
//
// Only the tests with the commonest design count: a test that is skipped on some system
// must not speak for it.
func (s *suite) poolJobs(members []member) []pool {
	designs := map[uint64]int{}
	var commonest uint64
	for _, m := range members {
		designs[m.design]++
		if designs[m.design] > designs[commonest] {
			commonest = m.design
		}
	}
	if designs[commonest] < 2 {
		return nil
	}
	var jobs matrix.Cells
	for _, m := range members {
		for i, row := range m.rows {
			if m.design == commonest {
				jobs.Add(matrix.Hash(s.table.Test(row).Job), row, float64(s.table.Count(row)), m.violated[i])
			}
		}
	}

	rates := make([]float64, len(jobs.List))
	for i, job := range jobs.List {
		rates[i] = job.Violated / (job.Violated + job.Held)
	}
	threshold, found := evenSplit(rates)
	if !found {
		return nil
	}
	var p pool
	failures := map[bool][]float64{}
	for i, job := range jobs.List {
		high := rates[i] > threshold
		p.rows = append(p.rows, job.Row)
		p.violated = append(p.violated, high)
		p.units.IDs = append(p.units.IDs, coded.Hash(0, i))
		failures[high] = append(failures[high], job.Violated)
	}
	p.worth = max(0, stat.Mean(failures[true], nil)-stat.Mean(failures[false], nil))
	return []pool{p}
}

// evenSplit returns the value that is exceeded by the nearest to half of the values, if any differ.
func evenSplit(values []float64) (threshold float64, found bool) {
	sorted := slices.Sorted(slices.Values(values))
	least := math.Inf(1)
	for i := 1; i < len(sorted); i++ {
		if off := math.Abs(float64(i) - float64(len(sorted))/2); sorted[i] > sorted[i-1] && off < least {
			least, threshold, found = off, sorted[i-1], true
		}
	}
	return threshold, found
}

// analyzePool returns nil if ctx ends.
func (s *suite) analyzePool(ctx context.Context, p pool) *Invariant {
	part, err := s.table.Select(p.rows).WithInvariant(pooledName, func(row int) logs.Verdict { return logs.Check(!p.violated[row]) })
	if err != nil {
		panic(err) // the name is free, and the verdicts are valid
	}
	return s.system(ctx, part, p.units).analyze(ctx, part.Column(pooledName), nil)
}
