package runs

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/logs"
)

// Ended says how a plain command did.
func Ended(e experiment.Exit) string {
	if e.Code < 0 {
		return "was killed by a signal or the time limit"
	}
	return fmt.Sprint("exited with ", e.Code)
}

// SwitchState calls the states of a switch on and off, since a guilty flag is hardly "ok".
func SwitchState(state string) string {
	switch state {
	case logs.OK:
		return "on"
	case logs.Skipped:
		return "off"
	}
	return state
}

// CommandReplay lays out a case of a plain command that was run again. Its switches are
// hunks, or else those of --vary.
func CommandReplay(r *experiment.Replay, hunks bool) *page.Page {
	var p page.Page
	verdicts := map[string]string{"held": "passed", "violated": "failed", "not checked": "was not judged"}
	for _, x := range r.Executions {
		p.Line("%s %s", r.Case, Ended(*x.Exit))
		for _, line := range Lines(x.Exit.Output) {
			p.Line("  | %s", line)
		}
	}
	p.Line("")
	byState := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(r.Components)) {
		state := r.Components[name]
		if state != logs.OK && state != logs.Skipped {
			name += "=" + state
			state = ""
		}
		byState[state] = append(byState[state], name)
	}
	add := func(label, state string) {
		if names := byState[state]; names != nil {
			p.Sentence(label + ": " + strings.Join(names, ", "))
		}
	}
	if hunks {
		p.Sentence(fmt.Sprintf("It has %d of the %s.", len(byState[logs.OK]), wording.Counted(len(r.Components), "hunk")))
		add("Applied", logs.OK)
	} else {
		add("On", logs.OK)
		add("Off", logs.Skipped)
		add("Settings", "")
	}
	for _, v := range r.Invariants {
		switch {
		case v.Name != experiment.Passes:
		case v.Verdict == v.Logged:
			p.Sentence(fmt.Sprintf("It %s, as in the log.", verdicts[v.Verdict]))
		default:
			p.Sentence(fmt.Sprintf("It %s now, but %s in the log.", verdicts[v.Verdict], verdicts[v.Logged]))
		}
	}
	return &p
}

// colour matches the escapes with which a program styles its output.
var colour = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// Lines splits a program's output, or a patch, into lines that keep their indent.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(colour.ReplaceAllString(text, "")) {
		lines = append(lines, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
	return lines
}
