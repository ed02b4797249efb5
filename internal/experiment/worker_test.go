package experiment

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// worker answers each line, and misbehaves as its component says.
func worker() {
	starts, _ := os.OpenFile("starts", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	fmt.Fprintln(starts)
	for lines := json.NewDecoder(os.Stdin); ; {
		var call struct{ Components struct{ Mode string } }
		if lines.Decode(&call) != nil {
			return
		}
		mode := call.Components.Mode
		switch mode {
		case "crashes":
			fmt.Fprintln(os.Stderr, "boom")
			os.Exit(7)
		case "hangs":
			time.Sleep(time.Minute)
		case "babbles":
			fmt.Println("loading")
		}
		fmt.Printf("{\"factors\":{\"answered\":%q}}\n", mode)
		if mode == "retires" {
			return
		}
	}
}

func TestAWorkerStartsOnceForEachJob(t *testing.T) {
	path, log := write(t, "command: [SELF, act, worker]\nworker: true\ncomponents: {mode: [a, b]}")
	_, summary := complete(t, path, log, 2)
	starts := strings.Count(read(t, filepath.Join(filepath.Dir(path), "starts")), "\n")
	if starts > 2 || summary.Cases != 200 || summary.Crashed > 0 {
		t.Errorf("%d starts for %+v", starts, summary)
	}
}

func TestABadWorkerCostsOneCase(t *testing.T) {
	path, log := write(t, `
command: [SELF, act, worker]
worker: true
timeout: 2s
components: {mode: [works, crashes, hangs, babbles, retires]}`)
	_, run := open(t, path, log, 1)
	var requests []Request
	for _, mode := range []string{"crashes", "works", "hangs", "works", "babbles", "works", "retires", "works"} {
		requests = append(requests, Request{Setting: Setting{Components: map[string]string{"mode": mode}}})
	}
	records, err := run.Batch(t.Context(), "modes", requests)
	must(t, err)
	must(t, run.Close())
	crashes := map[string]string{"crashes": "exit status 7: boom", "hangs": "timed out", "babbles": "not one JSON value"}
	for i, r := range records {
		mode := requests[i].Components["mode"]
		if want := crashes[mode]; want != "" {
			if r.Crash == nil || !strings.Contains(r.Crash.Error(), want) || !r.Invariants[Completes].Violated() {
				t.Errorf("a worker that %s gave %+v", mode, r)
			}
		} else if r.Violated() || r.Factors["answered"].Value != mode {
			t.Errorf("case %d, which %s, gave %+v", i+1, mode, r)
		}
	}
}
