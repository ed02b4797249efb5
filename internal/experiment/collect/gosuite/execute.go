package gosuite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mtcause/mtcause/internal/experiment/process"
	"github.com/mtcause/mtcause/internal/ingest/gotest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// results holds the worst attempt of each test and subtest, by its name. The name ""
// stands for a failure outside any test.
type results map[string]testreport.Attempt

// An execution is one run of a test binary.
type execution struct {
	results results
	// profile is empty if the binary crashed.
	profile []byte
}

// execute runs a binary as the go command would have, but for some flags.
func (s *Suite) execute(ctx context.Context, b *binary, flags ...string) (e execution, err error) {
	folder, err := os.MkdirTemp(s.Supervisor.Scratch, "cover")
	if err != nil {
		return e, err
	}
	defer os.RemoveAll(folder)
	profile := filepath.Join(folder, "profile")
	flags = append(flags, "-test.v=test2json", "-test.coverprofile="+profile, "-test.gocoverdir="+folder)
	var events, complaints bytes.Buffer
	code, err := s.Supervisor.Stream(ctx, process.Job{
		Args: append([]string{s.test2json, "-p", b.pkg, b.Path}, withFlags(b.Args, flags...)...),
		Dir:  b.Dir, Env: []string{"PATH=" + b.SearchPath, "GOCOVERDIR=" + folder},
		Stdout: &events, Stderr: &complaints,
	})
	if err != nil {
		return e, err
	}
	if events.Len() == 0 {
		return e, fmt.Errorf("cannot run the tests of %s: %s", b.pkg, &complaints)
	}
	endPackage(&events, b.pkg, code)
	report, err := gotest.Parse(&events, b.pkg, reading.DefaultLimits)
	if err != nil {
		return e, err
	}
	e.results = results{}
	for _, t := range report.Tests {
		if known, found := e.results[t.Name]; !found || t.Worst().Outcome > known.Outcome {
			e.results[t.Name] = t.Worst()
		}
	}
	if e.profile, err = os.ReadFile(profile); errors.Is(err, os.ErrNotExist) {
		e.results.handDownPanics()
		err = nil
	}
	return e, err
}

// handDownPanics gives a subtest the panic with which it ended the binary. Go prints
// that only after it has failed the tests around it, so it is in their output.
func (r results) handDownPanics() {
	for name, attempt := range r {
		if attempt.Outcome != testreport.Failed || attempt.Message != "" {
			continue
		}
		for _, parent := range r.ancestors(name) {
			if goroutineStart.MatchString(r[parent].Output) {
				r[name] = r[parent]
			}
		}
	}
}

// endPackage replaces the last event, which tells how the binary exited. After a crash,
// test2json pins that on the latest test and leaves the others without an end, whereas
// the go command ends the package.
func endPackage(events *bytes.Buffer, pkg string, code int) {
	events.Truncate(bytes.LastIndexByte(bytes.TrimSpace(events.Bytes()), '\n') + 1)
	action := "pass"
	if code != 0 {
		action = "fail"
	}
	json.NewEncoder(events).Encode(map[string]string{"Action": action, "Package": pkg})
}

// together runs a package's tests as the user asked, so that the verdicts are those
// of `go test`. After a crash or a timeout it goes on with the tests that are left.
func (s *Suite) together(ctx context.Context, b *binary) (results, error) {
	all := results{}
	var flags []string
	for {
		e, err := s.execute(ctx, b, flags...)
		if err != nil {
			return nil, err
		}
		known := len(all)
		for name, attempt := range e.results {
			if _, found := all[name]; !found {
				all[name] = attempt
			}
		}
		if len(all) == known || e.ended() || testFlag(b.Args, "failfast") == "true" {
			return all, nil
		}
		flags = []string{"-test.skip=" + strings.Join(all.skipPatterns(testFlag(b.Args, "skip")), "|")}
	}
}

// ended reports whether a binary came to the end of its tests. One that times out
// writes its profile too, but leaves a test without a verdict.
func (e execution) ended() bool {
	for name, attempt := range e.results {
		if name != "" && attempt.Outcome == testreport.Errored {
			return false
		}
	}
	return len(e.profile) > 0
}
