package gotest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// A run follows the events of one report, in which packages and tests interleave.
type run struct {
	line    int
	started string
	tests   []*testreport.Test
	// open holds the packages that have started and not ended.
	open map[string]*pkg
	// builds holds the compiler's output by import path, and unclaimed the failed builds
	// that no package has named as its reason yet.
	builds    map[string]string
	unclaimed map[string]bool
	// stderr holds the lines that were no JSON, since the last that said FAIL.
	stderr strings.Builder
}

// A pkg is a package whose tests are running.
type pkg struct {
	name    string
	output  []byte
	running map[string]*running
	// red is set once one of its tests is.
	red bool
}

// running is a test that has not ended.
type running struct {
	test   testreport.Test
	output []byte
}

func newRun() *run {
	return &run{open: map[string]*pkg{}, builds: map[string]string{}, unclaimed: map[string]bool{}}
}

var outcomes = map[string]testreport.Outcome{
	"pass": testreport.Passed, "bench": testreport.Passed, "fail": testreport.Failed, "skip": testreport.Skipped,
}

func (r *run) take(e *event) {
	if r.started == "" {
		r.started = string(e.time)
	}
	switch string(e.action) {
	case "":
		return
	case "build-output":
		r.builds[string(e.importPath)] += string(e.output)
		return
	case "build-fail":
		r.unclaimed[string(e.importPath)] = true
		return
	}

	p := r.open[string(e.pkg)]
	if p == nil {
		p = &pkg{name: string(e.pkg), running: map[string]*running{}}
		r.open[p.name] = p
	}
	outcome, ends := outcomes[string(e.action)]
	switch {
	case len(e.test) > 0:
		t := r.testOf(p, e)
		if ends {
			r.endTest(p, t, outcome)
		}
	case ends:
		r.endPackage(p, outcome, string(e.failedBuild))
	default:
		p.output = append(p.output, e.output...)
	}
}

// testOf returns the test that an event is about, with what the event adds to it.
func (r *run) testOf(p *pkg, e *event) *running {
	t := p.running[string(e.test)]
	if t == nil {
		t = &running{test: testreport.Test{Class: p.name, Name: string(e.test), Line: r.line}}
		// Output can follow a test's end, and does not start it again.
		if string(e.action) != "output" {
			p.running[t.test.Name] = t
		}
	}
	t.output = append(t.output, e.output...)
	if string(e.action) == "attr" {
		t.test.Add(string(e.key), string(e.value))
	}
	return t
}

func (r *run) endTest(p *pkg, t *running, outcome testreport.Outcome) {
	t.test.Attempts = []testreport.Attempt{{Outcome: outcome}}
	if outcome.Red() {
		t.test.Attempts[0] = redAttempt(outcome, string(t.output))
		p.red = true
	}
	t.output = nil
	delete(p.running, t.test.Name)
	r.tests = append(r.tests, &t.test)
}

func redAttempt(outcome testreport.Outcome, output string) testreport.Attempt {
	output = testreport.Plain(output)
	return testreport.Attempt{Outcome: outcome, Message: testreport.GoMessage(output), Output: output}
}

// endPackage also ends the tests that had no end of their own. In a package that passed,
// they are benchmarks. In one that failed, a timeout, a crash or os.Exit stopped them.
func (r *run) endPackage(p *pkg, outcome testreport.Outcome, failedBuild string) {
	if outcome.Red() {
		outcome = testreport.Errored
	}
	for _, name := range slices.Sorted(maps.Keys(p.running)) {
		t := p.running[name]
		t.output = append(t.output, p.output...)
		r.endTest(p, t, outcome)
	}
	if outcome.Red() && !p.red {
		r.addBreakage(p.name, cmp.Or(r.builds[failedBuild], string(p.output)))
	}
	delete(r.unclaimed, failedBuild)
	delete(r.open, p.name)
}

func (r *run) addBreakage(name, output string) {
	attempts := []testreport.Attempt{redAttempt(testreport.Errored, output)}
	r.tests = append(r.tests, &testreport.Test{Class: name, Kind: testreport.Breakage, Attempts: attempts, Line: r.line})
}

// failedEarly matches how Go before 1.24 reports a package that cannot be built.
var failedEarly = regexp.MustCompile(`^FAIL\s+(\S+) \[(?:build|setup) failed\]`)

// plainLine reads a line that is no JSON.
func (r *run) plainLine(line string) {
	r.stderr.WriteString(line + "\n")
	if match := failedEarly.FindStringSubmatch(line); match != nil {
		r.addBreakage(match[1], r.stderr.String())
		r.stderr.Reset()
		delete(r.open, match[1])
	}
}

// endBuilds adds a breakage for each failed build that no package has claimed.
func (r *run) endBuilds() {
	for _, path := range slices.Sorted(maps.Keys(r.unclaimed)) {
		name, _, _ := strings.Cut(path, " ")
		r.addBreakage(name, r.builds[path])
	}
}
