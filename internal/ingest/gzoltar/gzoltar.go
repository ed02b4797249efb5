// Package gzoltar reads the folder of GZoltar's text report on a Java suite: spectra.csv
// names the lines, tests.csv the tests, and matrix.txt says which test ran which line.
//
// Despite their names the first two are not CSV: their commas are never quoted.
package gzoltar

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
	"github.com/mtcause/mtcause/logs"
)

const (
	spectraFile = "spectra.csv"
	testsFile   = "tests.csv"
	matrixFile  = "matrix.txt"
)

// Detect reports whether a folder is such a report.
func Detect(folder fs.FS) bool {
	_, noMatrix := fs.Stat(folder, matrixFile)
	_, noSpectra := fs.Stat(folder, spectraFile)
	return noMatrix == nil && noSpectra == nil
}

// Owns reports whether GZoltar writes a file of that name.
func Owns(name string) bool {
	return name == spectraFile || name == testsFile || name == matrixFile || name == "statistics.csv" || strings.HasSuffix(name, ".ranking.csv")
}

// A probe is a column of the matrix.
type probe struct {
	// unit is empty for the code of a test.
	unit string
	// line is 0 if whole methods or classes were measured.
	line int
}

type test struct {
	name   string
	failed bool
	trace  string
}

type reader struct {
	ctx    context.Context
	folder fs.FS
	path   string
	limits reading.Limits

	probes []probe
	tests  []test
	// testClasses holds the outermost class of each test.
	testClasses map[string]bool
	// units finds the unit of a stack frame, by "class:line" or else by "class#method".
	units map[string]string
}

// Read adds a case for each test in the folder, which messages call path.
func Read(ctx context.Context, builder *logs.Builder, folder fs.FS, path string, limits reading.Limits) error {
	r := &reader{ctx: ctx, folder: folder, path: path, limits: limits, testClasses: map[string]bool{}, units: map[string]string{}}
	if err := r.eachLine(testsFile, r.addTest); err != nil {
		return err
	}
	if err := r.eachLine(spectraFile, r.addProbe); err != nil {
		return err
	}
	var cases int
	var notAdded error
	err := r.eachLine(matrixFile, func(row string, line int) error {
		if cases == len(r.tests) {
			return fmt.Errorf("there are more rows than the %d tests of %s; %s", len(r.tests), testsFile, oneRun)
		}
		c, err := r.caseOf(r.tests[cases], strings.Fields(row))
		if cases++; err == nil && notAdded == nil {
			notAdded = builder.AddAt(filepath.Join(path, matrixFile), line, c)
		}
		return err
	})
	if err == nil && cases < len(r.tests) {
		err = fmt.Errorf("%s: %s has %d rows, but %s has %d tests; %s", path, matrixFile, cases, testsFile, len(r.tests), oneRun)
	}
	return cmp.Or(notAdded, err)
}

const oneRun = "take the three files whole, and from one run"

// eachLine visits the lines of a file that are not blank.
func (r *reader) eachLine(name string, visit func(text string, line int) error) error {
	path := filepath.Join(r.path, name)
	file, err := r.folder.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing; %s", path, oneRun)
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	defer file.Close()
	lines := bufio.NewScanner(textio.NewReader(file))
	lines.Buffer(nil, r.limits.Element)
	for n := 1; lines.Scan() && r.ctx.Err() == nil; n++ {
		if text := strings.TrimSpace(lines.Text()); text != "" {
			if err := visit(text, n); err != nil {
				return fmt.Errorf("%s:%d: %w", path, n, err)
			}
		}
	}
	if err := cmp.Or(lines.Err(), r.ctx.Err()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// probeName matches "org.app$Stats#median(int[]):14", with or without the method and the line.
var probeName = regexp.MustCompile(`^(([^$#:\s]*)\$([^#:\s]+)(?:#([^(]+)\(.*\))?)(?::(\d{1,9}))?$`)

func (r *reader) addProbe(text string, _ int) error {
	if text == "name" && len(r.probes) == 0 {
		return nil
	}
	match := probeName.FindStringSubmatch(text)
	if match == nil {
		return fmt.Errorf("%s is not like org.app$Class#method(int):12; keep the file as GZoltar wrote it", vocabulary.Quote(text))
	}
	unit, class, method := match[1], strings.TrimPrefix(match[2]+"."+match[3], "."), match[4]
	if r.testClasses[outermostClass(class)] {
		// GZoltar measures the tests too if they share a folder with the code. Only a
		// test runs its own lines, so they would explain its failure best.
		r.probes = append(r.probes, probe{})
		return nil
	}
	line, _ := strconv.Atoi(match[5])
	r.probes = append(r.probes, probe{unit, line})
	if line > 0 {
		r.units[class+":"+match[5]] = unit
	} else if other, overloaded := r.units[class+"#"+method]; overloaded && other != unit {
		r.units[class+"#"+method] = ""
	} else {
		r.units[class+"#"+method] = unit
	}
	return nil
}

// outermostClass gives org.app.Stats for org.app.Stats$Inner#median.
func outermostClass(name string) string {
	class, _, _ := strings.Cut(name, "#")
	class, _, _ = strings.Cut(class, "$")
	return class
}

// testRow matches a test's name, which may hold commas, its outcome, its time and its trace.
var testRow = regexp.MustCompile(`^(.+?),(PASS|FAIL)(?:,[^,]*(?:,(.*))?)?$`)

func (r *reader) addTest(text string, _ int) error {
	match := testRow.FindStringSubmatch(text)
	switch last := len(r.tests) - 1; {
	case match != nil:
		r.tests = append(r.tests, test{match[1], match[2] == "FAIL", match[3]})
		r.testClasses[outermostClass(match[1])] = true
	case last >= 0 && r.tests[last].failed:
		r.tests[last].trace += " " + text
	case last >= 0 || !strings.HasPrefix(text, "name,outcome"):
		return fmt.Errorf("%s is not like NAME,PASS,RUNTIME,TRACE; keep the file as GZoltar wrote it", vocabulary.Quote(text))
	}
	return nil
}

// caseOf reads a test's row of the matrix, which ends with + for a pass and - for a failure.
func (r *reader) caseOf(t test, cells []string) (logs.Case, error) {
	c := logs.Case{ID: t.name, Invariants: map[string]logs.Verdict{"test": logs.Check(!t.failed)}, Covered: map[string][]int{}}
	if len(cells) != len(r.probes)+1 {
		return c, fmt.Errorf("the row has %d cells before its last, but %s names %d; %s", len(cells)-1, spectraFile, len(r.probes), oneRun)
	}
	if sign := cells[len(r.probes)]; t.failed && sign != "-" || !t.failed && sign != "+" {
		return c, fmt.Errorf("the row ends with %s, which is not what %s says of %s; %s", vocabulary.Quote(sign), testsFile, vocabulary.Quote(t.name), oneRun)
	}
	for i, p := range r.probes {
		switch {
		case cells[i] == "0":
		case cells[i] != "1":
			return c, fmt.Errorf("the cell %s is neither 0 nor 1; keep the file as GZoltar wrote it", vocabulary.Quote(cells[i]))
		case p.unit == "":
		case p.line > 0:
			c.Covered[p.unit] = append(c.Covered[p.unit], p.line)
		default:
			c.Covered[p.unit] = nil
		}
	}
	if t.failed {
		c.Stack, c.Message = r.stack(t.trace), messageOf(t.trace)
	}
	return c, nil
}

// frame matches "at org.app.Stats.median(Stats.java:18)", maybe with a module before the class.
var frame = regexp.MustCompile(`\sat (?:\S*/)?(\S+)\.([^.\s(]+)\([^():]*(?::(\d+))?\)`)

// stack lists the frames that are in measured code. The last cause is the innermost.
func (r *reader) stack(trace string) (frames []string) {
	for _, cause := range slices.Backward(strings.Split(trace, "Caused by: ")) {
		for _, match := range frame.FindAllStringSubmatch(cause, -1) {
			if unit := r.units[match[1]+":"+match[3]]; unit != "" {
				frames = append(frames, unit+":"+match[3])
			} else if unit := r.units[match[1]+"#"+match[2]]; unit != "" {
				frames = append(frames, unit)
			}
		}
	}
	return frames
}

func messageOf(trace string) string {
	if at := frame.FindStringIndex(trace); at != nil {
		trace = trace[:at[0]]
	}
	return testreport.Message(trace)
}
