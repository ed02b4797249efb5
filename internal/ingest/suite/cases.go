package suite

import (
	"context"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
	"github.com/mtcause/mtcause/logs"
)

// verdicts holds the word for each outcome. base/vocabulary gives it the meaning beside
// it, unless --violated or --held gives another.
var verdicts = map[testreport.Outcome]logs.Verdict{
	testreport.Passed:  "passed",  // held
	testreport.Failed:  "failed",  // violated
	testreport.Errored: "error",   // not checked: the test broke, which says nothing of its invariant
	testreport.Skipped: "skipped", // not checked
}

// AddCases adds a case for each run of a test. Call it once, after the last Add.
//
// It adds the cases of one invariant together. A table stores nothing for the stretches of
// rows that do not mention a variable, so its size is then linear in the cases.
func (r *Reader) AddCases(ctx context.Context) error {
	if !r.Any() {
		return r.checkCoverage()
	}
	for _, source := range r.empty {
		r.addCut(source, 1)
	}
	for _, source := range r.hollow {
		r.addHollow(source)
	}
	r.mergeCopies()
	names := r.newNamer()
	var invariants []string
	testsOf := map[string][]*test{}
	logsComponents := map[string]bool{}
	for _, t := range r.tests {
		_, invariant := names.of(t.testName)
		if testsOf[invariant] == nil {
			invariants = append(invariants, invariant)
		}
		testsOf[invariant] = append(testsOf[invariant], t)
		for _, run := range t.runs {
			if run.logsComponents {
				logsComponents[invariant] = true
				break
			}
		}
	}

	for _, invariant := range invariants {
		for _, t := range testsOf[invariant] {
			if err := ctx.Err(); err != nil {
				return err
			}
			id, _ := names.of(t.testName)
			r.markRepeats(t, id)
			if err := r.addRuns(t, id, invariant, logsComponents[invariant] && !t.breakage); err != nil {
				return err
			}
		}
	}
	return r.checkCoverage()
}

// addRuns adds a test's cases. Where an invariant's tests log components, one that a run
// leaves out was skipped. Of any other test that is not known, and nor is it of a run that
// broke before it logged any.
func (r *Reader) addRuns(t *test, id, invariant string, logsComponents bool) error {
	unknown := logs.Case{Components: map[string]string{}}
	for name := range r.components {
		unknown.Components[name] = ""
	}
	c := logs.Case{ID: id, Invariants: map[string]logs.Verdict{}, Test: &logs.Test{}}
	for _, run := range t.runs {
		*c.Test = logs.Test{Flaky: run.flaky}
		if run.job != nil {
			c.Test.Job = run.job.name
		}
		c.Components = run.States
		c.Message = ""
		if run.failure != nil {
			c.Message = run.failure.message
		}
		r.cover(&c, t, run)

		clear(c.Invariants)
		// A test that logs its own invariants fails because of them, so it is none itself.
		ownVerdict := !t.breakage && !run.logsVerdicts
		if ownVerdict {
			c.Invariants[invariant] = verdicts[run.outcome]
		}
		unexplained := run.outcome.Red() && !ownVerdict && (t.breakage || !slices.ContainsFunc(run.parts, r.violates))
		switch {
		case run.errored || unexplained || invariant == logs.Completes && run.outcome.Red():
			c.Invariants[logs.Completes] = verdicts[testreport.Failed]
		case run.outcome != testreport.Skipped:
			c.Invariants[logs.Completes] = verdicts[testreport.Passed]
		}

		parts := run.parts
		if t.breakage {
			// It has inherited any verdicts, and did not check them.
			parts = slices.DeleteFunc(slices.Clone(parts), func(part logs.Case) bool { return part.Invariants != nil || part.Degrees != nil })
		}
		if len(r.components) > 0 && !run.logsComponents && (!logsComponents || run.errored) {
			parts = append(slices.Clip(parts), unknown)
		}
		if err := r.builder.AddAt(run.File, int(run.line), c, parts...); err != nil {
			return err
		}
	}
	t.runs = nil
	return nil
}

// violates reports whether a property is surely a violation.
func (r *Reader) violates(part logs.Case) bool {
	for name, degree := range part.Degrees {
		return degree > r.opts.Tolerances[name]
	}
	for verdict := range maps.Values(part.Invariants) {
		word := vocabulary.Fold(string(verdict))
		if len(r.opts.Violated)+len(r.opts.Held) > 0 {
			return vocabulary.FindSpelling(r.opts.Violated, word) >= 0
		}
		return vocabulary.Verdict(word) == logs.Violated
	}
	return false
}
