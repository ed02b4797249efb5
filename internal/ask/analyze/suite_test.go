package analyze

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/internal/simulate/testsuite"
	"github.com/mtcause/mtcause/rca"
)

func analyzed(t *testing.T, path string, opts ingest.Options) (*Result, error) {
	table, err := ingest.Load(t.Context(), []string{path}, opts)
	if err != nil {
		return nil, err
	}
	return Run(t.Context(), &derive.Result{Table: table}, Settings{}, nil)
}

func analyzedMatrix(t *testing.T, m testsuite.Matrix) *Result {
	folder := t.TempDir()
	if err := m.Write(folder, rand.New(rand.NewPCG(1, 1))); err != nil {
		t.Fatal(err)
	}
	res, err := analyzed(t, folder, ingest.Options{Path: m.Path()})
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// usual has three tests that fail on windows with 1.22, one that always does, and a flaky one.
func usual(runs int) testsuite.Matrix {
	chance := func(test int, job testsuite.Job) float64 {
		if test < 3 && job.States["os"] == "windows" && job.States["go"] == "1.22" {
			return 1
		}
		return map[int]float64{3: 1, 4: 0.3}[test]
	}
	return testsuite.Matrix{Axes: []testsuite.Axis{testsuite.OS, testsuite.Go, testsuite.Cgo}, Tests: 20, Runs: runs, Chance: chance}
}

func spellGroups(res *Result) (groups []string) {
	for _, g := range res.Suite.Groups {
		groups = append(groups, fmt.Sprintf("%d %s %s lead=%v", len(g.Tests), g.Kind, rca.Condition{When: g.When}, g.Lead))
	}
	return groups
}

func TestMatrix(t *testing.T) {
	const condition = "go is 1.22 and os is windows"
	copied, asJSON := usual(1), usual(5)
	copied.Copies, asJSON.GoJSON = 4, true
	oneRun := []string{"3 only " + condition + " lead=true", "1 everywhere always lead=false", "1 scattered always lead=false"}
	fiveRuns := []string{"3 only " + condition + " lead=false", "1 everywhere always lead=false", "1 flaky always lead=false"}
	for _, c := range []struct {
		matrix testsuite.Matrix
		want   []string
	}{{usual(1), oneRun}, {copied, oneRun}, {usual(5), fiveRuns}, {asJSON, fiveRuns}} {
		res := analyzedMatrix(t, c.matrix)
		if got := spellGroups(res); !slices.Equal(got, c.want) || res.Suite.Green != 15 {
			t.Errorf("%d runs: got %q and %d green, want %q", c.matrix.Runs, got, res.Suite.Green, c.want)
		}
		repeated := c.matrix.Runs > 1
		for _, inv := range res.Violated() {
			broken := inv.Name < testsuite.Name(3)
			hasLead := inv.Lead != nil && inv.Lead.String() == condition && slices.Equal(inv.Lead.Examples, []string{inv.Name})
			if inv.Flaky != (repeated && inv.Name == testsuite.Name(4)) || hasLead != (broken && !repeated) || (len(inv.FixOrder) > 0) != (broken && repeated) {
				t.Errorf("%d runs: %s has flaky %v, lead %v, fixes %v", c.matrix.Runs, inv.Name, inv.Flaky, inv.Lead, inv.FixOrder)
			}
		}
	}
}

func TestOneBadMachineMakesNoSuspect(t *testing.T) {
	m := usual(2)
	m.Tests = 200
	m.Chance = func(_ int, job testsuite.Job) float64 { return map[int]float64{7: 0.5}[job.Number] + 0.01 }
	if suspects := analyzedMatrix(t, m).Suspects(); suspects != nil {
		t.Error(suspects)
	}
}

// No test has enough cases to show anything alone.
func TestEvidenceIsPooledOverTests(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var tests []string
	var lines string
	for test := range 120 {
		for p := range 4 {
			on := []bool{rng.IntN(2) == 0, rng.IntN(2) == 0, rng.IntN(2) == 0}
			failed := test%2 == 0 && on[0]
			tests = append(tests, ingesttest.Testcase("m", fmt.Sprintf("test_%d[%d]", test, p), map[bool]string{true: "<failure/>"}[failed],
				fmt.Sprint("components.a=", on[0]), fmt.Sprint("components.b=", on[1]), fmt.Sprint("components.c=", on[2])))
			lines += fmt.Sprintf(`{"components":{"a":%v,"b":%v,"c":%v},"invariants":{"t%d":%v}}`+"\n", on[0], on[1], on[2], test, !failed)
		}
	}
	for _, log := range []string{ingesttest.Suite(tests...), lines} {
		res, err := analyzed(t, "-", ingest.Options{Stdin: strings.NewReader(log)})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(res.Suspects(), []string{"a"}) || len(SuspectIn(res.Violated())) > 0 {
			t.Errorf("overall %v, by test %v", res.Suspects(), SuspectIn(res.Violated()))
		}
	}
}

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

// anywhere puts one more part among some.
func anywhere(t *rapid.T, parts []string, part string) string {
	return strings.Join(slices.Insert(parts, rapid.IntRange(0, len(parts)).Draw(t, "place"), part), "\n")
}

// redJUnit draws a report with one red thing among entries that may collide with it.
func redJUnit(t *rapid.T) string {
	entry := func(result string) string {
		properties := rapid.SliceOfN(rapid.SampledFrom([]string{
			"components.a=on", "components.a=off", "factors.f=1", "invariant=r", "invariant=completes", "invariants.r=pass", "invariants.d.degree=0", "input=i",
		}), 0, 2).Draw(t, "properties")
		name := oneOf(t, "", "a", "test_a[1]", "test_a[2]", "TestA", "TestA/x", "TestA/x/y", "TestMain", "[1] x", "adds 1", "adds 2", "completes", "C")
		return ingesttest.Testcase(oneOf(t, "", "C", "C(on)", "test"), name, result, properties...)
	}
	var entries []string
	for range rapid.IntRange(0, 6).Draw(t, "entries") {
		entries = append(entries, entry(oneOf(t, "", "", "<skipped/>")))
	}
	element := "<" + oneOf(t, "failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError") + "/>"
	counts, end := oneOf(t, "", `tests="1"`, `tests="3" failures="0"`), "</testsuite></testsuites>"
	var red string
	switch oneOf(t, "test", "test", "test", "suite", "count", "cut") {
	case "test":
		red = entry(oneOf(t, "", "<skipped/>") + element + oneOf(t, "", "<skipped/>", "<system-out>x</system-out>"))
	case "suite":
		red = element
	case "count":
		counts = oneOf(t, `failures="1"`, `errors="2"`)
	case "cut":
		end = end[:rapid.IntRange(0, len(end)-1).Draw(t, "cut")]
	}
	return fmt.Sprintf("<testsuites name=%q><testsuite name=%q %s>%s%s",
		oneOf(t, "", "jest tests"), oneOf(t, "", "pytest"), counts, anywhere(t, entries, red), end)
}

// redGoTest is the same for go test -json.
func redGoTest(t *rapid.T) string {
	event := func(action, test string) string {
		return fmt.Sprintf(`{"Action":%q,"Package":"p","Test":%q}`, action, test)
	}
	test := func(end string) string {
		name := oneOf(t, "TestA", "TestA/x", "TestA/x/y", "TestB")
		return event("run", name) + "\n" + event(end, name)
	}
	var tests []string
	for range rapid.IntRange(0, 6).Draw(t, "tests") {
		tests = append(tests, test(oneOf(t, "pass", "skip")))
	}
	red, end := "", event(oneOf(t, "pass", "fail"), "")
	switch oneOf(t, "test", "test", "package", "build", "cut") {
	case "test":
		red = test("fail")
	case "package":
		end = event("fail", "")
	case "build":
		red = oneOf(t, `{"ImportPath":"q","Action":"build-fail"}`, "FAIL\tq [build failed]", "FAIL\tq [setup failed]")
	case "cut":
		end = end[:rapid.IntRange(0, len(end)-1).Draw(t, "cut")]
	}
	return event("start", "") + "\n" + anywhere(t, tests, red) + "\n" + end
}

func TestNothingRedPassesTheGate(t *testing.T) {
	for _, draw := range []func(*rapid.T) string{redJUnit, redJUnit, redJUnit, redGoTest} {
		rapid.Check(t, func(r *rapid.T) {
			report := draw(r)
			res, err := analyzed(t, "-", ingest.Options{Stdin: strings.NewReader(report)})
			if err != nil && strings.Contains(err.Error(), "rename one of them") {
				return // a test has the name of a component, and the command ends with an error
			} else if err != nil {
				r.Fatalf("%v\n%s", err, report)
			}
			if tripped, err := res.Gate(OnViolation); tripped == "" {
				r.Fatalf("the gate did not trip (%v) on\n%s", err, report)
			}
		})
	}
}
