package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment/process"
)

// Execution is one run of the system under test.
type Execution struct {
	// Role is "source", or names a relation's follow-up.
	Role   string         `json:"role"`
	Stdin  Call           `json:"stdin"`
	Output value.Value    `json:"output"`
	Crash  *process.Crash `json:"crash"`
	// Exit is set for a plain command, which has no stdin.
	Exit *Exit `json:"exit,omitempty"`
}

// Replay is a case that was run again.
type Replay struct {
	Version    int               `json:"version"`
	Case       string            `json:"case"`
	Executions []Execution       `json:"executions"`
	Components map[string]string `json:"components"`
	Dropped    bool              `json:"dropped"`
	Invariants []Replayed        `json:"invariants"`
}

// Replayed holds an invariant's verdict in the replay and in the log: "held",
// "violated" or "not checked".
type Replayed struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	Logged  string `json:"logged"`
	// Detail is a test's result, a degree, or why there is no verdict.
	Detail string `json:"detail"`
}

// Replay runs a case of a log again, with its input, states and seeds, and
// leaves the log as it is. The experiment may have changed if the input was kept.
func (e *Experiment) Replay(ctx context.Context, logPath, id string) (_ *Replay, err error) {
	h, logged, err := findRecord(logPath, id)
	if err != nil {
		return nil, err
	}
	asRun := *e
	asRun.Seed = h.Seed
	maker := newInputMaker(&asRun)
	d := logged.design
	if d.Chosen, err = e.mix.Complete(d.Chosen, asRun.stream(d.Number, "mix", 0)); err != nil {
		return nil, fmt.Errorf("%s: cannot replay %s: %w", cmp.Or(e.path, logPath), id, err)
	}
	input := maker.input(d.Origin)
	if logged.Input != nil || e.Plain() {
		input = logged.Input.Get()
	} else if now, err := e.fingerprint(); err != nil || now != h.Experiment {
		return nil, fmt.Errorf("%s has changed, and the input of %s was not kept because it violated nothing: undo the change to replay it", e.path, id)
	}
	sys, err := startSystem(ctx, &asRun)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sys.close()) }()

	replay := &Replay{
		Version: 1, Case: d.ID(), Executions: []Execution{}, Components: map[string]string{}, Invariants: []Replayed{},
	}
	t := newTrial(ctx, sys, maker, d, input)
	t.onExecution = func(x Execution) { replay.Executions = append(replay.Executions, x) }
	record, err := t.run()
	if record.Problem != "" {
		return nil, fmt.Errorf("%s: case %s: %s", e.path, id, record.Problem)
	}
	replay.Dropped = record.Dropped
	maps.Copy(replay.Components, record.Components)
	for _, name := range sortedKeys(record.Invariants) {
		f := record.Invariants[name]
		before := logged.Invariants[name]
		replay.Invariants = append(replay.Invariants, Replayed{name, f.verdict(), before.verdict(), f.detail()})
	}
	return replay, err
}

func findRecord(logPath, id string) (h header, found Record, err error) {
	f, err := os.Open(logPath + JournalSuffix)
	if err != nil {
		return h, found, fmt.Errorf("%w; -o must name the log of an earlier run", err)
	}
	defer f.Close()
	cases := 0
	h, _, err = readJournal(f, func(r Record) error {
		cases++
		if r.Number == caseNumber(id) {
			found = r
		}
		return nil
	})
	if err == nil && found.Number == 0 {
		err = fmt.Errorf("%s has no case %q: its %s are numbered from c1", logPath, id, wording.Counted(cases, "case"))
	}
	return h, found, err
}

func (f Finding) verdict() string {
	switch {
	case f.Held == nil:
		return "not checked"
	case *f.Held:
		return "held"
	}
	return "violated"
}

func (f Finding) detail() string {
	switch {
	case f.Problem != "":
		return f.Problem
	case f.Missed:
		return "missed a precondition"
	case f.Test != nil:
		return f.Test.String()
	case f.Degree != nil:
		return fmt.Sprint("degree ", *f.Degree)
	}
	return ""
}
