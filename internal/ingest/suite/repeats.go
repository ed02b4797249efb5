package suite

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// markRepeats finds the flaky runs of a test outside a matrix: the red ones that have a
// green one from the same place. Reports from different places may be the jobs of a
// matrix that nobody named, so it only warns if those disagree.
func (r *Reader) markRepeats(t *test, id string) {
	red := func(run run) bool { return run.outcome.Red() && run.job == nil }
	if len(t.runs) == 1 || !slices.ContainsFunc(t.runs, red) {
		return
	}
	greenAt := map[string]map[string]bool{} // by the states, and then by the place
	for _, run := range t.runs {
		if run.outcome == testreport.Passed && run.job == nil {
			states := fmt.Sprint(run.parts)
			if greenAt[states] == nil {
				greenAt[states] = map[string]bool{}
			}
			greenAt[states][run.Place] = true
		}
	}
	for i, run := range t.runs {
		if !red(run) {
			continue
		}
		if places := greenAt[fmt.Sprint(run.parts)]; places[run.Place] {
			t.runs[i].flaky = true
		} else if places != nil && !r.warnedOfPlaces {
			r.warnedOfPlaces = true
			r.builder.Warn("no-path", fmt.Sprintf("%s fails in %s and passes in other reports; "+
				"if they come from a matrix, name its parts, as in --path 'test-{os}-{version}'", id, run.File))
		}
	}
}
