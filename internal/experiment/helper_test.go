package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for the commands of an experiment.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "act" {
		os.Exit(m.Run())
	}
	switch os.Args[2] {
	case "adder":
		adder()
	case "worker":
		worker()
	case "print":
		fmt.Print(os.Args[3])
	case "reverse":
		var list []float64
		json.NewDecoder(os.Stdin).Decode(&list)
		slices.Reverse(list)
		json.NewEncoder(os.Stdout).Encode(list)
	case "judge":
		var c struct {
			Source    struct{ Output struct{ Sum float64 } }
			FollowUps []struct{ Output struct{ Sum float64 } } `json:"follow_ups"`
		}
		json.NewDecoder(os.Stdin).Decode(&c)
		fmt.Print(c.Source.Output.Sum == c.FollowUps[0].Output.Sum)
	case "runner":
		runUntilKilled(os.Args[3], os.Args[4])
	}
}

// adder sums a list. With fast it drops the first item; mode makes it misbehave.
func adder() {
	var call struct {
		Input      []float64
		Components struct {
			Fast bool
			Mode string
		}
		Seed uint64
	}
	json.NewDecoder(os.Stdin).Decode(&call)
	switch call.Components.Mode {
	case "panics":
		fmt.Fprintln(os.Stderr, "boom")
		os.Exit(7)
	case "hangs":
		time.Sleep(time.Minute)
	}
	items, sum := call.Input, 0.0
	if call.Components.Fast {
		items = items[1:]
	}
	for _, x := range items {
		sum += x
	}
	noisy, _ := json.Marshal(sum + rand.New(rand.NewPCG(call.Seed, 0)).Float64())
	all, _ := json.Marshal(call.Input)
	fmt.Printf(`{"output":{"sum":%v,"noisy":%s,"items":%s},"components":{"guard":%q},"factors":{"size":%d},"invariants":{"small":%v}}`,
		sum, noisy, all, map[bool]string{false: "ok", true: "error"}[sum > 1000], len(call.Input), sum <= 1000)
}

// runUntilKilled says when half of the cases are logged, and runs on.
func runUntilKilled(path, log string) {
	e, _ := Load(path)
	run, _ := Open(e, log, Options{Jobs: 3, Finished: func(_ Record, done, total int) {
		if done == total/2 {
			fmt.Println("half")
		}
		if done == total-1 {
			time.Sleep(time.Minute)
		}
	}})
	run.Random(context.Background(), e.Cases)
}

const adderExperiment = `
command: [SELF, act, adder]
inputs:
  generate: {set: {of: {integer: [1, 99]}, size: [3, 6]}}
`

// write saves an experiment, with SELF standing for the test binary.
func write(t *testing.T, text string) (path, log string) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	path = filepath.Join(t.TempDir(), "experiment.yaml")
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "SELF", strconv.Quote(self))), 0o666))
	return path, filepath.Join(filepath.Dir(path), "logs.jsonl")
}

func open(t *testing.T, path, log string, jobs int) (*Experiment, *Run) {
	t.Helper()
	e, err := Load(path)
	must(t, err)
	run, err := Open(e, log, Options{Jobs: jobs})
	must(t, err)
	return e, run
}

func complete(t *testing.T, path, log string, jobs int) ([]Record, *Summary) {
	t.Helper()
	e, run := open(t, path, log, jobs)
	records, err := run.Random(t.Context(), e.Cases)
	must(t, err)
	must(t, run.Close())
	return records, run.Summary()
}

func outcome(t *testing.T, text string) ([]Record, *Summary) {
	t.Helper()
	path, log := write(t, text)
	return complete(t, path, log, 2)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}
