package suite

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// markRepeats finds a test's flaky runs within each job, and outside a matrix: the red ones
// that have a green one from the same place. Reports from different places may be the jobs
// of a matrix that nobody named, so it only warns if those disagree.
func (r *Reader) markRepeats(t *test, id string) {
	redJobs := map[*job]bool{}
	for _, run := range t.runs {
		if run.outcome.Red() {
			redJobs[run.job] = true
		}
	}
	type alike struct {
		job    *job
		states string
	}
	green := map[alike][]*setting{}
	for _, run := range t.runs {
		if run.outcome == testreport.Passed && redJobs[run.job] {
			key := alike{run.job, fmt.Sprint(run.parts)}
			green[key] = append(green[key], run.setting)
		}
	}
	for i, run := range t.runs {
		if len(green) == 0 || !run.outcome.Red() {
			continue
		}
		others := green[alike{run.job, fmt.Sprint(run.parts)}]
		t.runs[i].flaky = run.flaky || slices.ContainsFunc(others, run.isRepeatOf)
		elsewhere := func(other *setting) bool { return other.Place != run.Place }
		if !t.runs[i].flaky && !r.warnedOfPlaces && slices.ContainsFunc(others, elsewhere) {
			r.warnedOfPlaces = true
			r.builder.Warn("no-path", fmt.Sprintf("%s fails in %s and passes in other reports; "+
				"if they come from a matrix, name all its parts, as in --path 'test-{os}-{version}'", id, run.File))
		}
	}
}

// isRepeatOf reports whether tests of one name are the same test in both settings. In two
// suites of one report they are not: Jest's files may share a title, and Playwright has a
// suite for each browser.
func (s *setting) isRepeatOf(other *setting) bool {
	return s.Place == other.Place && (s.File != other.File || s.suite == other.suite)
}
