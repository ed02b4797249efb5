package report

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/simulate/services"
	"github.com/mtcause/mtcause/internal/simulate/testsuite"
)

// This file makes logs, and has the real analysis answer them.

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func saved(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// A fault violates an invariant with some chance, where its component runs.
type fault struct {
	invariant, component string
	chance               float64
}

// switched writes a log in which each component runs in half the cases.
func switched(t *testing.T, cases int, components []string, faults []fault) string {
	rng := rand.New(rand.NewPCG(1, 1))
	var lines strings.Builder
	for i := range cases {
		states, verdicts := map[string]string{}, map[string]string{}
		for _, name := range components {
			states[name] = []string{"ok", "skipped"}[rng.IntN(2)]
		}
		for _, f := range faults {
			if states[f.component] == "ok" && rng.Float64() < f.chance {
				verdicts[f.invariant] = "fail"
			} else if verdicts[f.invariant] == "" {
				verdicts[f.invariant] = "pass"
			}
		}
		fmt.Fprintf(&lines, `{"case":"t%d","components":%s,"invariants":%s}`+"\n", i, must(json.Marshal(states))(t), must(json.Marshal(verdicts))(t))
	}
	return saved(t, "log.jsonl", lines.String())
}

func read(t *testing.T, path string, opts ingest.Options) *derive.Result {
	log := &derive.Result{}
	opts.KeepTraces = func(w *calltree.Window) { log.Traces = w }
	log.Table = must(ingest.Load(t.Context(), []string{path}, opts))(t)
	return log
}

func analysisOf(t *testing.T, path string, opts ingest.Options) Report {
	res := must(analyze.Run(t.Context(), read(t, path, opts), analyze.Settings{}, nil))(t)
	return Report{Result: res, Sources: []string{markup}, Call: shell.Call{Logs: []string{"log.jsonl"}, Outputs: []string{"a.html"}}}
}

func comparisonOf(t *testing.T, before, after string, opts ingest.Options) *compare.Result {
	logs := [2]*derive.Result{read(t, before, opts), read(t, after, opts)}
	return must(compare.Run(t.Context(), logs, [2]string{"before", markup}, analyze.Settings{}))(t)
}

// oneBreaksMost has 30 invariants. part000 breaks 22 of them, and eight others each break
// one more often.
func oneBreaksMost(t *testing.T, components int) Report {
	var names []string
	for i := range components {
		names = append(names, fmt.Sprintf("part%03d", i))
	}
	var faults []fault
	for i := range 30 {
		f := fault{fmt.Sprintf("relation%02d", i), names[0], 0.6}
		if i < 8 {
			f.component, f.chance = names[i+1], 1
		}
		faults = append(faults, f)
	}
	return analysisOf(t, switched(t, 200, names, faults), ingest.Options{})
}

// matrixReports writes a matrix whose first tests are red on windows with Go 1.22.
func matrixReports(t *testing.T, broken int) (string, ingest.Options) {
	m := testsuite.Matrix{Axes: []testsuite.Axis{testsuite.OS, testsuite.Go}, Tests: 30, Runs: 1}
	m.Chance = func(test int, job testsuite.Job) float64 {
		if test < broken && job.States["os"] == "windows" && job.States["go"] == "1.22" {
			return 1
		}
		return 0
	}
	folder := t.TempDir()
	if err := m.Write(folder, rand.New(rand.NewPCG(1, 1))); err != nil {
		t.Fatal(err)
	}
	return folder, ingest.Options{Path: m.Path()}
}

// shopTraces writes requests in which web calls cart and stock, and stock calls db. In every
// second one, db takes so many milliseconds.
func shopTraces(t *testing.T, db float64) string {
	request := func(i int) services.Span {
		query := services.Span{Service: "db", Name: "query", Own: []float64{10, db}[i%2]}
		stock := services.Span{Service: "stock", Name: "count", Own: 5, Calls: []services.Span{query}}
		return services.Span{Service: "web", Name: "home", Own: 5, Calls: []services.Span{{Service: "cart", Name: "get", Own: 5}, stock}}
	}
	return saved(t, "traces.jsonl", services.OTLP(services.Requests(60, request)))
}
