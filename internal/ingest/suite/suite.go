// Package suite makes cases of test reports: a test function is an invariant, and each
// run of one of its parametrisations is a case.
package suite

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ingest/coveragepy"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
	"github.com/mtcause/mtcause/logs"
)

// invariantKey is the property that names a test's invariant, in place of the test's name.
const invariantKey = "invariant"

// A Source is a report's file, and what its path says.
type Source struct {
	File string
	// States holds the components that the path gives, and Job names the job of the
	// matrix that it belongs to. Both may be empty.
	States map[string]string
	Job    string
	// Place is the same for the reports that only repeat a run.
	Place string
}

// A Reader gathers the tests of any number of reports. An invariant's name can depend on
// the other reports, so the cases are made at the end, by AddCases.
type Reader struct {
	builder *logs.Builder
	opts    logs.Options

	tests  []*test
	byName map[testName]*test
	jobs   map[string]*job
	// instrumented is set if any test has a property that is meant for mtcause.
	instrumented bool
	// components holds those that properties name.
	components map[string]bool
	// empty names the files without a byte.
	empty []Source
	// reports counts the others.
	reports int
	// hollow names the reports that list no test, and filled holds the folders of the rest.
	hollow []Source
	filled map[string]bool
	// coverage holds the reports of coverage.py, by job.
	coverage map[string][]*coverage

	warnedOfPlaces bool
}

// A testName is the same for all runs of one parametrisation.
type testName struct {
	class, name string
	// invariant is the property of that name.
	invariant string
	// breakage marks a failure outside any test.
	breakage bool
}

type test struct {
	testName
	runs []run
}

// A run is a case to be. It is small, since a matrix has millions.
type run struct {
	*setting
	// failure is nil unless the run was red.
	failure *failure
	line    int32
	// outcome is that of the worst attempt, and errored says whether any was an error.
	outcome        testreport.Outcome
	errored, flaky bool
}

type failure struct {
	message string
	frames  []coveragepy.Frame
}

// A setting is what the path and the properties say of some runs.
type setting struct {
	Source
	job *job // nil outside a matrix
	// suite numbers the suites of its report.
	suite int
	// parts holds a part of a case for each value of a property.
	parts     []logs.Case
	invariant string
	// logsComponents and logsVerdicts say whether any of those is a component, or a verdict.
	logsComponents, logsVerdicts bool
}

// NewReader returns a Reader that gives its cases and warnings to builder, whose options
// these are.
func NewReader(builder *logs.Builder, opts logs.Options) *Reader {
	return &Reader{
		builder: builder, opts: opts, byName: map[testName]*test{}, jobs: map[string]*job{},
		components: map[string]bool{}, filled: map[string]bool{},
	}
}

// Any reports whether a report was added.
func (r *Reader) Any() bool { return r.reports > 0 }

// AddEmpty notes a file without content. Among reports, it is one that was never written.
func (r *Reader) AddEmpty(source Source) { r.empty = append(r.empty, source) }

// Add gathers the tests of one report.
func (r *Reader) Add(report *testreport.Report, source Source) {
	r.reports++
	shared := map[*testreport.Scope]*setting{}
	suites := map[*testreport.Scope]int{}
	for _, t := range report.Tests {
		if t.Kind == testreport.Parent {
			continue
		}
		scope := &t.Scope
		if t.Properties == nil {
			scope = t.Outer
		}
		if shared[scope] == nil {
			shared[scope] = r.newSetting(source, report.Started, scope.Inherited())
			suites[t.Outer] = cmp.Or(suites[t.Outer], len(suites)+1)
			shared[scope].suite = suites[t.Outer]
		}
		r.addRun(t, shared[scope])
	}
	if report.CutAt > 0 {
		r.addCut(source, report.CutAt)
	}
	if report.Hollow {
		r.hollow = append(r.hollow, source)
	} else {
		r.filled[filepath.Dir(source.File)] = true
	}
}

func (r *Reader) addRun(t *testreport.Test, s *setting) {
	name := testName{class: t.Class, name: t.Name, invariant: s.invariant, breakage: t.Kind == testreport.Breakage}
	known := r.byName[name]
	if known == nil {
		known = &test{testName: name}
		r.byName[name] = known
		r.tests = append(r.tests, known)
	}
	worst := t.Worst()
	added := run{setting: s, line: int32(t.Line), outcome: worst.Outcome, errored: t.Had(testreport.Errored), flaky: t.Flaky()}
	if worst.Outcome.Red() {
		for _, a := range t.Attempts {
			worst.Message = cmp.Or(worst.Message, a.Message)
		}
		added.failure = &failure{worst.Message, coveragepy.Frames(worst.Output)}
	}
	known.runs = append(known.runs, added)
}

// newSetting keeps the properties that are meant for mtcause, or that a flag names.
func (r *Reader) newSetting(source Source, started string, properties map[string][]string) *setting {
	s := &setting{Source: source}
	flagged := ""
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		values := properties[key]
		switch {
		case key == invariantKey:
			s.invariant = strings.TrimSpace(values[len(values)-1])
			r.instrumented = true
			continue
		case reading.IsStateKey(key):
			r.instrumented = true
		case matchesAny(r.opts.Components, key), matchesAny(r.opts.Factors, key):
			// The builder gives it the role that the flag does.
			flagged += "\n" + strings.Join(values, " ")
			key = reading.Components + "." + key
		default:
			continue
		}
		if name, isComponent := strings.CutPrefix(key, reading.Components+"."); isComponent {
			r.components[name] = true
			s.logsComponents = true
		}
		s.logsVerdicts = s.logsVerdicts || reading.IsVerdictKey(key)
		for _, value := range values {
			s.parts = append(s.parts, reading.StateOf(key, value))
		}
	}
	if s.Job == "" && flagged != "" {
		// Some runners write a file for each class, so a job is a folder.
		s.Job = filepath.Dir(source.File) + flagged
	}
	s.job = r.jobOf(s.Job, fmt.Sprint(s.States, flagged, started))
	return s
}

func matchesAny(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, key) // a malformed pattern is a plain name
		return matched || pattern == key
	})
}
