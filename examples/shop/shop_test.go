package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// The tests run mtcause as a user would, so that this module needs nothing of the main one.

const limit = 120 * time.Millisecond

type answer struct {
	Ranking []struct{ Component, Status string }
	Latency []struct {
		Component  string
		Regression bool
		FixAlone   float64 `json:"fix_alone_traces"`
	}
	Invariants []struct{ Components []struct{ Component string } }
}

func (a answer) suspects() (names []string) {
	for _, c := range a.Ranking {
		if c.Status == "suspect" {
			names = append(names, c.Component)
		}
	}
	return names
}

func ask(t *testing.T, args ...string) (a answer) {
	t.Helper()
	cmd := exec.Command("go", append([]string{"run", "-C", "../..", "./cmd/mtcause", "--format", "json"}, args...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out, &a); err != nil {
		t.Fatal(err)
	}
	return a
}

// record returns the file of a scenario's spans, and the slow requests that the customers saw.
func record(t *testing.T, s scenario) (path string, slow float64) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "spans.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	outcomes, err := run(t.Context(), s, file)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range outcomes {
		if o.took > limit {
			slow++
		}
	}
	return file.Name(), slow
}

func TestTheDelayIsFoundAndItsRepairPredicted(t *testing.T) {
	normal, slowAnyway := record(t, scenario{requests: 600})
	incident, slowBefore := record(t, scenario{requests: 600, delay: 300 * time.Millisecond})
	_, slowAfter := record(t, scenario{requests: 600})
	gain := slowBefore - slowAfter

	alone := ask(t, "analyze", incident, "--max-latency", limit.String())
	// On a busy machine other services really do stall at times.
	if got := alone.suspects(); len(got) == 0 || got[0] != "stock" {
		t.Errorf("the suspects are %v", got)
	}
	compared := ask(t, "compare", normal, incident, "--max-latency", limit.String())
	for _, s := range compared.Latency {
		if s.Regression != (s.Component == "stock") {
			t.Errorf("%s: regression is %v", s.Component, s.Regression)
		}
	}
	// Without the delay, no request does work that takes it near the limit.
	if stalled := max(slowAnyway, slowAfter); stalled > gain/20 {
		t.Skipf("the machine is too busy to measure the gain: %v requests are slow without the delay", stalled)
	}
	for command, a := range map[string]answer{"analyze": alone, "compare": compared} {
		first := a.Latency[0]
		t.Logf("%s predicts %v fewer slow requests; removing the delay gave %v", command, first.FixAlone, gain)
		if first.Component != "stock" || math.Abs(first.FixAlone-gain) > gain/10 {
			t.Errorf("%s: %+v is not stock's gain", command, first)
		}
	}
}

// The spans of web know payment only by its address, and payment leaves none while it is down.
func TestTheOutageIsFound(t *testing.T) {
	normal, _ := record(t, scenario{requests: 200})
	incident, _ := record(t, scenario{requests: 200, outage: 0.5})
	if got := ask(t, "analyze", incident).suspects(); !slices.Equal(got, []string{"payment"}) {
		t.Errorf("the suspects are %v", got)
	}
	if got := ask(t, "compare", normal, incident).Invariants[0].Components; len(got) != 1 || got[0].Component != "payment" {
		t.Errorf("the change is put down to %v", got)
	}
}
