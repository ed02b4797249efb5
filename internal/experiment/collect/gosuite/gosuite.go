// Package gosuite runs `go test` so as to log the lines of each test.
//
// Go measures coverage only for a whole process. So each package's test binary is
// built once, run whole for the verdicts, and then run once for each test. That is
// also the second try of a failing test.
package gosuite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/mtcause/mtcause/internal/experiment/process"
	"github.com/mtcause/mtcause/internal/ingest/testreport"
	"github.com/mtcause/mtcause/logs"
)

// invariant is the name of the verdict of every case.
const invariant = "test"

// A Suite runs one command.
type Suite struct {
	Supervisor *process.Supervisor
	// Output gets the output of the failing tests, and a line for each package.
	Output io.Writer
	// Progress starts to report on a phase during which nothing goes to Output.
	Progress func(label string) (set func(done, total int), stop func())
	// MeasureGreen asks for the lines of each test even if none fails.
	MeasureGreen bool

	command   command
	source    *source
	test2json string
}

// A test is a case to log, with its verdict from the run of its whole package.
type test struct {
	binary *binary
	name   string
	first  testreport.Attempt
}

// Run runs a command for which Runs holds, and writes its case lines to log.
func (s *Suite) Run(ctx context.Context, words []string, log io.Writer) (err error) {
	if s.command, err = parseCommand(words); err != nil {
		return err
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	binaries, err := s.build(ctx)
	if err != nil {
		return err
	}
	tests, err := s.judge(ctx, binaries)
	if err != nil {
		return err
	}
	if len(tests) == 0 {
		return errors.New("go test found no tests; check the packages and -run")
	}
	return s.measure(ctx, tests, logs.NewWriter(log))
}

// each takes n steps, several at a time, and shows their progress.
func (s *Suite) each(ctx context.Context, label string, n int, step func(ctx context.Context, i int) error) error {
	set, stop := s.Progress(label)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.command.jobs)
	var done atomic.Int64
	for i := range n {
		group.Go(func() error {
			defer func() { set(int(done.Add(1)), n) }()
			if err := ctx.Err(); err != nil {
				return err
			}
			return step(ctx, i)
		})
	}
	return group.Wait()
}

// judge runs each package whole, and prints what failed.
func (s *Suite) judge(ctx context.Context, binaries []*binary) ([]test, error) {
	all := make([]results, len(binaries))
	err := s.each(ctx, "running the packages", len(binaries), func(ctx context.Context, i int) (err error) {
		all[i], err = s.together(ctx, binaries[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var tests []test
	for i, b := range binaries {
		verdict := "ok  "
		for _, name := range all[i].cases(strings.Contains(testFlag(b.Args, "run"), "/")) {
			attempt := all[i][name]
			tests = append(tests, test{b, name, attempt})
			if attempt.Outcome.Red() {
				verdict = "FAIL"
				io.WriteString(s.Output, attempt.Output)
			}
		}
		fmt.Fprintf(s.Output, "%s\t%s\n", verdict, b.pkg)
	}
	return tests, nil
}

// measure runs each test apart, and logs it.
func (s *Suite) measure(ctx context.Context, tests []test, log *logs.Writer) error {
	needed := s.MeasureGreen || slices.ContainsFunc(tests, func(t test) bool { return t.first.Outcome.Red() })
	var mu sync.Mutex
	// crashed holds the binaries with a test that failed apart too, and stopped the
	// tests that were cut short and passed apart.
	crashed := map[*binary]bool{}
	var stopped []test
	err := s.each(ctx, "measuring each test", len(tests), func(ctx context.Context, i int) error {
		t := tests[i]
		if !needed || t.name == "" || t.first.Outcome == testreport.Skipped {
			return log.Write(s.caseOf(t, t.first))
		}
		c, second, err := s.apart(ctx, t)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		switch first := t.first.Outcome; {
		case !first.Red() && second.Red():
			// It passed in the user's suite, and its lines alone are not those of a pass.
			c = s.caseOf(t, t.first)
		case first.Red() && second.Red():
			crashed[t.binary] = true
		case first.Red() && second != testreport.Passed:
			c = s.caseOf(t, t.first)
		case first.Red():
			stopped = append(stopped, t)
		}
		return log.Write(c)
	})
	for _, t := range stopped {
		// Unless another test cut it short, both verdicts stand, and mark it as flaky.
		if err == nil && (t.first.Outcome == testreport.Failed || !crashed[t.binary]) {
			err = log.Write(s.caseOf(t, t.first))
		}
	}
	return err
}

// apart runs one test alone. A failing subtest that then passes, or fails in another
// way, may need its siblings, so its test function runs whole.
func (s *Suite) apart(ctx context.Context, t test) (logs.Case, testreport.Outcome, error) {
	e, err := s.execute(ctx, t.binary, "-test.count=1", "-test.run="+patternOf(t.name))
	function, _, isSubtest := strings.Cut(t.name, "/")
	recurs := func(e execution) bool {
		return e.results[t.name].Outcome.Red() && e.results[t.name].Message == t.first.Message
	}
	if err == nil && isSubtest && t.first.Outcome == testreport.Failed && !recurs(e) {
		var whole execution
		whole, err = s.execute(ctx, t.binary, "-test.count=1", "-test.run="+patternOf(function))
		// A message that is new each time, as with an address in it, shows no such need.
		if recurs(whole) || !e.results[t.name].Outcome.Red() {
			e = whole
		}
	}
	if err != nil {
		return logs.Case{}, 0, err
	}
	attempt := e.results[t.name]
	if attempt.Outcome == testreport.Skipped {
		// It did not run, as when its name is made anew each time.
		return s.caseOf(t, t.first), attempt.Outcome, nil
	}
	c := s.caseOf(t, attempt)
	c.Covered, err = s.source.covered(e.profile)
	return c, attempt.Outcome, err
}

// caseOf is the case of an attempt, without its lines.
func (s *Suite) caseOf(t test, attempt testreport.Attempt) logs.Case {
	c := logs.Case{ID: strings.TrimSuffix(t.binary.pkg+"."+t.name, "."), Covered: map[string][]int{}}
	verdict := logs.Check(!attempt.Outcome.Red())
	if attempt.Outcome == testreport.Skipped {
		verdict = logs.NotChecked
	}
	c.Invariants = map[string]logs.Verdict{invariant: verdict}
	c.Stack, c.Message = s.source.stack(attempt.Output), attempt.Message
	return c
}
