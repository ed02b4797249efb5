package plans

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/plan/decide"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Rerun holds the words of a `run` command, from which a report makes its next step.
type Rerun struct {
	// Same is the command with the flags that a resumed run must repeat, and Single with
	// those that go with --replay.
	Same, Single []string
	Log          string
	// Args is the experiment, or -- and the command.
	Args []string
}

// Replay returns the command that runs one case again.
func (r Rerun) Replay(id string) []string {
	return slices.Concat(r.Single, []string{"-o", r.Log, "--replay", id}, r.Args)
}

func (r Rerun) withBudget(cases int) []string {
	return slices.Concat(r.Same, []string{"-o", r.Log, "--budget", strconv.Itoa(cases)}, r.Args)
}

// further returns the step that goes on with a loop, if it has more to do.
func (r Rerun) further(report *decide.Report) page.Step {
	switch {
	case !report.Decided:
		return page.Step{Purpose: "go on from here", Command: r.withBudget(min(2*max(report.Budget, report.Cases), decide.MaxBudget))}
	case report.Early:
		return page.Step{Purpose: "search for further causes", Command: r.withBudget(report.Budget)}
	}
	return page.Step{}
}

// NextStep returns what to do with a plan, given the words that made it, the experiment
// that it is for, if any, and the files that it went to.
func NextStep(p Result, typed []string, experiment string, outputs []string) page.Step {
	lines := slices.IndexFunc(outputs, func(path string) bool { return filepath.Ext(path) == ".jsonl" })
	switch {
	case p.Len() == 0:
	case outputs == nil && !slices.ContainsFunc(typed, func(word string) bool { return !shell.Lasts(word) }):
		return page.Step{Purpose: "write the cases to a file, one on each line", Command: append(typed, "-o", "plan.jsonl")}
	case experiment != "" && lines >= 0:
		return page.Step{Purpose: "run them", Command: []string{"mtcause", "run", experiment, "--plan", outputs[lines], "-o", "planned.jsonl"}}
	}
	return page.Step{}
}
