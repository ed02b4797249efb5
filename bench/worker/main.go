// Worker times the same cases of a Python program that imports pandas, with a process
// for each execution and as a worker. It fails if the two logs differ.
//
//	go run ./bench/worker [-python python3] [-cases 50]
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/mtcause/mtcause/internal/experiment"
)

//go:embed pipeline.py
var pipeline []byte

const template = `
command: [%q, pipeline.py]
worker: %v
components: {dedupe: [false, true], clip: [false, true]}
inputs: {generate: {list: {of: {integer: [1, 50]}, size: [2, 9]}}}
relations:
  order_is_irrelevant: {follow_up: {do: permute}, check: {is: equal}}
`

var (
	python = flag.String("python", "python3", "a Python that has pandas")
	cases  = flag.Int("cases", 50, "the cases to run, each of two executions")
)

func main() {
	flag.Parse()
	if err := compare(); err != nil {
		log.Fatal(err)
	}
}

func compare() error {
	dir, err := os.MkdirTemp("", "mtcause-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "pipeline.py"), pipeline, 0o666); err != nil {
		return err
	}
	slow, slowLog, err := measure(dir, false)
	if err != nil {
		return err
	}
	fast, fastLog, err := measure(dir, true)
	if err != nil {
		return err
	}
	if !bytes.Equal(slowLog, fastLog) {
		return errors.New("the worker's log differs")
	}
	fmt.Printf("%d cases: %.1f s with a process for each execution, %.2f s as a worker: %.0f times as fast\n",
		*cases, slow.Seconds(), fast.Seconds(), slow.Seconds()/fast.Seconds())
	return nil
}

// measure runs the cases in one job, and returns the time with the start, and the log.
func measure(dir string, worker bool) (took time.Duration, logged []byte, _ error) {
	path := filepath.Join(dir, fmt.Sprint(worker, ".yaml"))
	if err := os.WriteFile(path, fmt.Appendf(nil, template, *python, worker), 0o666); err != nil {
		return 0, nil, err
	}
	e, err := experiment.Load(path)
	if err != nil {
		return 0, nil, err
	}
	start := time.Now()
	run, err := experiment.Open(e, path+".jsonl", experiment.Options{Jobs: 1})
	if err != nil {
		return 0, nil, err
	}
	_, err = run.Random(context.Background(), *cases)
	if err := errors.Join(err, run.Close(), run.Summary().Broken()); err != nil {
		return 0, nil, err
	}
	took = time.Since(start)
	logged, err = os.ReadFile(path + ".jsonl")
	return took, logged, err
}
