package coveragepy

import (
	"fmt"
	"strings"
	"testing"
)

const report = `{"meta": {"branch_coverage": false}, "files": {"pk\\m.py": {"executed_lines": [1, 2, 4, 7],
"contexts": {"1": ["t/a.py::test_x|run"], "2": ["t/a.py::test_x|setup", "t/a.py::C::test_y[p.py::q|run]|run"],
  "4": ["t/a.py::test_x|run", "t/b.py::test_x|run"], "7": ["a.test_z", ""]},
"functions": {"": {"executed_lines": [1]}, "f": {"executed_lines": [2, 4], "contexts": {}}, "K.g": {"executed_lines": [7]}}}}}`

const traceback = `>       return rows[key]
E       KeyError: other.py:4: 1

pk/m.py:7: KeyError

The above exception was the direct cause of the following exception:

t/a.py:3: 
  File "/home/me/pk/m.py", line 2, in f
pk\m.py:5: in f
`

func TestATestsLinesAreFoundByItsJUnitName(t *testing.T) {
	r, err := Parse(strings.NewReader(report))
	if err != nil || !Detect([]byte(report)) {
		t.Fatal("not read:", err)
	}
	for _, c := range [][3]string{
		{"t.a", "test_x", "map[pk/m.py#f:[2 4]]"},
		{"prefix.t.b", "test_x", "map[pk/m.py#f:[4]]"},
		{"t.a.C", "test_y[p.py::q|run]", "map[pk/m.py#f:[2]]"},
		{"t.a.C", "test_y[other]", "map[]"},
		{"t.c", "test_x", "map[]"},
		{"t.a", "test_z[1]", "map[pk/m.py#K.g:[7]]"},
	} {
		if got := fmt.Sprint(r.Covered(c[0], c[1])); got != c[2] {
			t.Errorf("%s %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
	if got, want := fmt.Sprint(r.Stack(Frames(traceback))), "[pk/m.py#K.g:7 pk/m.py#f:5 pk/m.py#f:2]"; got != want {
		t.Errorf("stack %s, want %s", got, want)
	}
}

func TestAReportWithSortedKeysIsDetected(t *testing.T) {
	if !Detect([]byte(`{ "files": { "a.py": { "classes": {`)) || Detect([]byte(`{"files": {"a": 1}, "invariants": {}}`)) {
		t.Error("took a report for a log, or a log for a report")
	}
}

func TestABrokenReportIsRefused(t *testing.T) {
	for _, text := range []string{report[:len(report)-1], report + report, `{"files": []}`} {
		if _, err := Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "write it again") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(report, traceback)
	f.Fuzz(func(t *testing.T, report, traceback string) {
		r, err := Parse(strings.NewReader(report))
		if err != nil {
			return
		}
		frames := Frames(traceback)
		if stack := r.Stack(frames); len(stack) > len(frames) {
			t.Errorf("%d frames gave %v", len(frames), stack)
		}
	})
}
