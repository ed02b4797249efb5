// Package testsuite simulates the reports of a CI matrix, for tests and benchmarks.
package testsuite

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// An Axis is one dimension of a matrix.
type Axis struct {
	Name   string
	States []string
}

// The usual axes.
var (
	OS   = Axis{"os", []string{"ubuntu", "macos", "windows"}}
	Go   = Axis{"go", []string{"1.20", "1.21", "1.22", "1.23"}}
	Cgo  = Axis{"cgo", []string{"off", "on"}}
	Arch = Axis{"arch", []string{"amd64", "arm64", "386", "riscv64", "s390x"}}
)

// A Job is one run under one configuration. Jobs are numbered from 0.
type Job struct {
	Number int
	States map[string]string
}

// A Matrix runs some tests under every combination of states.
type Matrix struct {
	Axes        []Axis
	Tests, Runs int
	// Chance gives the chance that a test fails in a job.
	Chance func(test int, job Job) float64
	// Copies is the number of times beyond the first that each report is stored.
	Copies int
	// GoJSON asks for the output of go test -json, in place of JUnit XML.
	GoJSON bool
}

// Path is the value of --path for the reports.
func (m Matrix) Path() string {
	path := "test"
	for _, axis := range m.Axes {
		path += "-{" + axis.Name + "}"
	}
	return path
}

// Name returns a test's case id.
func Name(test int) string { return class(test) + "." + function(test) }

const testsInPackage = 100

func class(test int) string    { return fmt.Sprint("example.com/app/pkg", test/testsInPackage) }
func function(test int) string { return fmt.Sprint("TestFeature", test) }

// Write puts a report for each job below a folder.
func (m Matrix) Write(folder string, rng *rand.Rand) error {
	configurations := 1
	for _, axis := range m.Axes {
		configurations *= len(axis.States)
	}
	for number := range m.Runs * configurations {
		job := Job{number, map[string]string{}}
		name, rest := "test", number
		for _, axis := range m.Axes {
			job.States[axis.Name] = axis.States[rest%len(axis.States)]
			name += "-" + job.States[axis.Name]
			rest /= len(axis.States)
		}
		failed := make([]bool, m.Tests)
		for test := range failed {
			failed[test] = rng.Float64() < m.Chance(test, job)
		}

		started := time.Unix(1_700_000_000+int64(number), 0).UTC().Format(time.RFC3339)
		file, text := "report.xml", junit
		if m.GoJSON {
			file, text = "report.json", goJSON
		}
		content := []byte(text(failed, started))
		for again := range 1 + m.Copies {
			dir := filepath.Join(folder, fmt.Sprint("run", again*m.Runs+rest), name)
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(dir, file), content, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

const message = "app_test.go:12: got 1, want 2"

func junit(failed []bool, started string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"app\" timestamp=%q>\n", started)
	for test, red := range failed {
		fmt.Fprintf(&b, "\t<testcase classname=%q name=%q time=\"0.010000\">", class(test), function(test))
		if red {
			fmt.Fprintf(&b, "<failure message=%q></failure>", message)
		}
		b.WriteString("</testcase>\n")
	}
	return b.String() + "</testsuite>\n</testsuites>\n"
}

func goJSON(failed []bool, started string) string {
	var b strings.Builder
	actions := map[bool]string{false: "pass", true: "fail"}
	anyRed := false
	for test, red := range failed {
		event := func(action, rest string) {
			fmt.Fprintf(&b, "{\"Time\":%q,\"Action\":%q,\"Package\":%q%s}\n", started, action, class(test), rest)
		}
		name := fmt.Sprintf(`,"Test":%q`, function(test))
		output := func(line string) { event("output", fmt.Sprintf(`%s,"Output":%q`, name, line+"\n")) }
		if test%testsInPackage == 0 {
			event("start", "")
			anyRed = false
		}
		event("run", name)
		output("=== RUN   " + function(test))
		if red {
			output("    " + message)
			anyRed = true
		}
		output("--- " + strings.ToUpper(actions[red]) + ": " + function(test) + " (0.01s)")
		event(actions[red], name+`,"Elapsed":0.01`)
		if (test+1)%testsInPackage == 0 || test+1 == len(failed) {
			event(actions[anyRed], `,"Elapsed":1`)
		}
	}
	return b.String()
}
