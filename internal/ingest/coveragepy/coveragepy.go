// Package coveragepy reads the JSON report of coverage.py, written with --show-contexts,
// and finds in it the lines of each test of pytest's JUnit report.
package coveragepy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Remedy says how to get a report that tells the tests apart.
const Remedy = "run `pytest --junitxml=junit.xml --cov --cov-context=test`, and then `coverage json --show-contexts`"

// ErrNoContexts is the error of a report that does not say which test ran a line.
var ErrNoContexts = errors.New("this report of coverage.py does not say which test ran each line; " + Remedy)

// start matches a report as it was written, or with its keys in another order.
var start = regexp.MustCompile(`\A\{\s*(?:"meta":\s*\{[^{}]*"branch_coverage"|"totals":\s*\{[^{}]*"num_statements"|` +
	`"files":\s*\{\s*"[^"]+":\s*\{\s*"(?:classes|contexts|functions|summary|\w+_lines|\w+_branches)")`)

// Detect reports whether a text starts as such a report does.
func Detect(head []byte) bool { return start.Match(head) }

// Report holds the lines of each test.
type Report struct {
	// tests is keyed by the last part of a test's dotted name, and then by the whole.
	tests map[string]map[string]map[string][]int
	// statements holds, for each file of code under test, its statements that ran, sorted.
	statements map[string][]statement
}

type statement struct {
	line int
	// unit is empty outside any function. Such a line runs once, on import, and says
	// nothing about the test that happened to import it.
	unit string
}

// fileReport is what is needed of one file. Functions is missing before coverage.py 7.6.
type fileReport struct {
	Executed  []int            `json:"executed_lines"`
	Contexts  map[int][]string `json:"contexts"`
	Functions map[string]struct {
		Executed []int `json:"executed_lines"`
	} `json:"functions"`
}

// Parse reads a report, one file of it at a time, since the whole can be gigabytes.
func Parse(in io.Reader) (*Report, error) {
	r := &Report{tests: map[string]map[string]map[string][]int{}, statements: map[string][]statement{}}
	d := jsontext.NewDecoder(in)
	err := eachMember(d, func(key string) error {
		if key != "files" {
			return d.SkipValue()
		}
		return eachMember(d, func(name string) error {
			var f fileReport
			err := json.UnmarshalDecode(d, &f)
			r.add(slashed(name), f)
			return err
		})
	})
	if err == nil {
		if _, end := d.ReadToken(); end != io.EOF {
			err = errors.New("there is more after its end")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read this report of coverage.py (%w); write it again with `coverage json --show-contexts`", err)
	}
	if len(r.tests) == 0 {
		return nil, ErrNoContexts
	}
	return r, nil
}

// eachMember reads an object. visit must read the value of the key that it is given.
func eachMember(d *jsontext.Decoder, visit func(key string) error) error {
	if opening, err := d.ReadToken(); err != nil || opening.Kind() != '{' {
		return cmp.Or(err, errors.New("an object is missing"))
	}
	for {
		key, err := d.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		if err := visit(key.String()); err != nil {
			return err
		}
	}
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// testFile matches the files that pytest and unittest take tests and fixtures from.
var testFile = regexp.MustCompile(`^(test_.*|.*_test|tests|conftest)\.py$`)

func (r *Report) add(name string, f fileReport) {
	if testFile.MatchString(path.Base(name)) {
		return
	}
	unitOf := map[int]string{}
	for function, region := range f.Functions {
		for _, line := range region.Executed {
			if function != "" {
				unitOf[line] = name + "#" + function
			}
		}
	}
	linesOf := map[string]map[string][]int{} // a cache, by context
	slices.Sort(f.Executed)
	for _, line := range f.Executed {
		unit := unitOf[line]
		if f.Functions == nil {
			unit = name
		}
		r.statements[name] = append(r.statements[name], statement{line, unit})
		for _, context := range f.Contexts[line] {
			if unit == "" || context == "" {
				continue
			}
			if linesOf[context] == nil {
				linesOf[context] = r.test(context)
			}
			linesOf[context][unit] = append(linesOf[context][unit], line)
		}
	}
}
