// Suites measures, on simulated CI matrices, how often compare reports a regression and how
// often analyze names a suspect. docs/accuracy.md has the figures.
//
//	go run ./bench/suites [-pairs 200]
//
// It exits with 1 if either happens in over 5% of the suites that give no cause.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/simulate/testsuite"
)

const level = 0.05

// A scenario is a suite before and after a change.
type scenario struct {
	name string
	axes []testsuite.Axis
	// runs and copies are those of each log.
	runs, copies [2]int
	// badJob is the chance that a job's machine makes a third of its tests fail.
	badJob float64
	// fault, unless it is nil, is the chance that the change makes a test fail.
	fault func(test int, job testsuite.Job) float64
}

var (
	matrix = []testsuite.Axis{testsuite.OS, testsuite.Go}
	once   = [2]int{1, 1}
)

var scenarios = []scenario{
	{name: "one report", runs: once},
	{name: "one report, stored 5 times", runs: once, copies: [2]int{4, 4}},
	{name: "one report, then one stored 5 times", runs: once, copies: [2]int{0, 4}},
	{name: "10 runs", runs: [2]int{10, 10}},
	{name: "10 runs, then one", runs: [2]int{10, 1}},
	{name: "one run, then 10", runs: [2]int{1, 10}},
	{name: "3 runs, stored 2 and 3 times", runs: [2]int{3, 3}, copies: [2]int{1, 2}},
	{name: "12 jobs", axes: matrix, runs: once},
	{name: "12 jobs, stored 3 times", axes: matrix, runs: once, copies: [2]int{2, 2}},
	{name: "12 jobs, 3 runs", axes: matrix, runs: [2]int{3, 3}},
	{name: "12 jobs, one machine in 20 is bad", axes: matrix, runs: once, badJob: 0.05},
	{name: "FAULT: 10 tests break, one report", runs: once, fault: func(test int, _ testsuite.Job) float64 { return chance(test >= tests-10, 1) }},
	{name: "FAULT: one test breaks, 12 jobs", axes: matrix, runs: once, fault: func(test int, _ testsuite.Job) float64 { return chance(test == tests-1, 1) }},
	{name: "FAULT: 10 tests break on windows, 12 jobs, 3 runs", axes: matrix, runs: [2]int{3, 3},
		fault: func(test int, job testsuite.Job) float64 {
			return chance(test >= tests-10 && job.States["os"] == "windows", 1)
		}},
	{name: "FAULT: every test fails 5% more on windows, 12 jobs, 3 runs", axes: matrix, runs: [2]int{3, 3},
		fault: func(_ int, job testsuite.Job) float64 { return chance(job.States["os"] == "windows", 0.05) }},
}

func chance(when bool, p float64) float64 {
	if when {
		return p
	}
	return 0
}

// Each suite has so many tests, of which the first are flaky, at rates between 0 and a half.
const tests, flakyTests = 100, 20

// try simulates one pair of logs. The suspects are those of the second.
func (s scenario) try(ctx context.Context, folder string, rng *rand.Rand) (regression, suspect bool, err error) {
	rates := make([]float64, tests)
	for test := range flakyTests {
		rates[test] = rng.Float64() / 2
	}
	var read [2]*derive.Result
	for side := range read {
		bad := map[int]bool{}
		m := testsuite.Matrix{Axes: s.axes, Tests: tests, Runs: s.runs[side], Copies: s.copies[side]}
		m.Chance = func(test int, job testsuite.Job) float64 {
			if test == 0 {
				bad[job.Number] = rng.Float64() < s.badJob
			}
			p := rates[test] + chance(bad[job.Number], 1.0/3)
			if side == 1 && s.fault != nil {
				p += s.fault(test, job)
			}
			return p
		}
		reports := filepath.Join(folder, fmt.Sprint(side))
		if err := m.Write(reports, rng); err != nil {
			return false, false, err
		}
		var opts ingest.Options
		if s.axes != nil {
			opts.Path = m.Path()
		}
		table, err := ingest.Load(ctx, []string{reports}, opts)
		if err != nil {
			return false, false, err
		}
		read[side] = &derive.Result{Table: table}
	}
	change, err := compare.Run(ctx, read, [2]string{"before", "after"}, analyze.Settings{})
	if err != nil {
		return false, false, err
	}
	analysis, err := analyze.Run(ctx, read[1], analyze.Settings{}, nil)
	if err != nil {
		return false, false, err
	}
	return change.Regression, len(analysis.Suspects()) > 0, nil
}

// measure returns the shares of some pairs with a regression, and with a suspect.
func (s scenario) measure(pairs int, seed uint64) (regressions, suspects float64, err error) {
	folder, err := os.MkdirTemp("", "mtcause-suites")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(folder)
	for pair := range pairs {
		regression, suspect, err := s.try(context.Background(), folder, rand.New(rand.NewPCG(seed, uint64(pair))))
		if err != nil {
			return 0, 0, err
		}
		regressions += chance(regression, 1)
		suspects += chance(suspect, 1)
	}
	return regressions / float64(pairs), suspects / float64(pairs), nil
}

func main() {
	pairs := flag.Int("pairs", 200, "pairs of logs for each scenario")
	flag.Parse()
	missed := false
	fmt.Printf("%-62s %10s %8s\n", "", "regression", "suspect")
	for i, s := range scenarios {
		regressions, suspects, err := s.measure(*pairs, uint64(i))
		if err != nil {
			log.Fatalf("%s: %v", s.name, err)
		}
		fmt.Printf("%-62s %9.1f%% %7.1f%%\n", s.name, 100*regressions, 100*suspects)
		missed = missed || s.fault == nil && max(regressions, suspects) > level
	}
	if missed {
		os.Exit(1)
	}
}
