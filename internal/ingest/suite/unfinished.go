package suite

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// A job whose results are missing would look green, so this file makes a failure of each.

// cutShort is the id of the case that stands for the rest of a report.
const cutShort = "(report cut short)"

// addCut names a report that ends early, and counts that as a failure of its job.
func (r *Reader) addCut(source Source, line int) {
	r.builder.Warn(warning.CutOff, fmt.Sprintf("%s:%d: the report is cut short, as by a killed job, "+
		"so tests may be missing from it; run that job again", source.File, line))
	r.failJob(source, line, cutShort, source.File+" ends early")
}

// AddSpoiled names a file that stands where a report should, and counts that as a failure of its job.
func (r *Reader) AddSpoiled(source Source) {
	r.builder.Warn(warning.CutOff, source.File+": its name is like those of the test reports, but it does not start as one; "+
		"see whether that job ended early, or wrote other output there")
	r.failJob(source, 1, cutShort, source.File+" is no test report")
}

// AddUnread names a report of another format that holds failures, and counts that as a failure of its job.
func (r *Reader) AddUnread(source Source) {
	r.builder.Warn(warning.CutOff, source.File+": this report holds failed tests, but is not JUnit XML; "+
		"have the test runner write that, or take the file out of the folder")
	r.failJob(source, 1, "(report not read)", source.File+" holds failed tests in another format")
}

// addHollow counts a report without tests as a failure of its job, since a runner writes one
// when it cannot load or find them. Ant and its heirs write a TEST- file for each class, also
// for one that has none. If no report has a test, the log is refused for its lack of cases.
func (r *Reader) addHollow(source Source) {
	if len(r.filled) == 0 || strings.HasPrefix(filepath.Base(source.File), "TEST-") && r.filled[filepath.Dir(source.File)] {
		return
	}
	r.builder.Warn("no-tests", source.File+": the report lists no test, which counts as a failure of its job; "+
		"see whether the tests were found, or leave the file out")
	r.failJob(source, 1, "(no tests)", source.File+" lists no test")
}

func (r *Reader) failJob(source Source, line int, id, message string) {
	attempt := testreport.Attempt{Outcome: testreport.Errored, Message: message}
	broken := &testreport.Test{Name: id, Kind: testreport.Breakage, Attempts: []testreport.Attempt{attempt}, Line: line}
	r.addRun(broken, r.newSetting(source, "", nil))
}
