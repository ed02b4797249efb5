package suite

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/ingest/coveragepy"
	"github.com/mtcause/mtcause/logs"
)

// A coverage is a report of coverage.py, which says what lines the tests ran.
type coverage struct {
	*coveragepy.Report
	source Source
	// used is set once it has had lines for a test.
	used bool
}

// AddCoverage gives the tests of a job their lines. A report outside any job serves
// every job that has none of its own.
func (r *Reader) AddCoverage(report *coveragepy.Report, source Source) {
	if r.coverage == nil {
		r.coverage = map[string][]*coverage{}
	}
	r.coverage[source.Job] = append(r.coverage[source.Job], &coverage{Report: report, source: source})
}

// cover fills in the lines and the stack of a run's case. A job may have several
// reports, one for each share of its tests.
func (r *Reader) cover(c *logs.Case, t *test, run run) {
	reports := r.coverage[run.Job]
	if reports == nil {
		reports = r.coverage[""]
	}
	c.Covered, c.Stack = nil, nil
	if reports == nil {
		return
	}
	c.Covered = map[string][]int{}
	for _, report := range reports {
		for unit, lines := range report.Covered(t.class, t.name) {
			c.Covered[unit] = append(c.Covered[unit], lines...)
			report.used = true
		}
		if run.failure != nil && c.Stack == nil {
			c.Stack = report.Stack(run.failure.frames)
		}
	}
}

// checkCoverage refuses a report that fits no test, since it was meant for some.
func (r *Reader) checkCoverage() error {
	for _, job := range slices.Sorted(maps.Keys(r.coverage)) {
		for _, report := range r.coverage[job] {
			switch {
			case !r.Any():
				return fmt.Errorf("%s: a report of coverage.py has no verdicts; name the JUnit report of the same run too", report.source.File)
			case !report.used:
				return fmt.Errorf("%s: its contexts name none of the tests; %s", report.source.File, coveragepy.Remedy)
			}
		}
	}
	return nil
}
