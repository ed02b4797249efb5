package decide

import (
	"context"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// ParseVaried reads the values of --vary for a plain command.
func ParseVaried(vary []string) (all []experiment.Varied, _ error) {
	space, err := plan.ParseSpace(vary, nil)
	for _, v := range space.Variables {
		if slices.Equal(v.States, []string{logs.Skipped, logs.OK}) {
			v.States = nil
		}
		all = append(all, experiment.Varied{Name: v.Name, Variants: v.States})
	}
	return all, err
}

// Ending says which verdicts a plain command gave.
type Ending string

// The endings. Only after Varies is there anything to explain.
const (
	Varies      Ending = "varies"
	AlwaysFails Ending = "always-fails"
	NeverFails  Ending = "never-fails"
	NeverJudged Ending = "never-judged"
)

func endingOf(records []experiment.Record) Ending {
	passed := slices.ContainsFunc(records, experiment.Record.Passed)
	switch failed := slices.ContainsFunc(records, experiment.Record.Violated); {
	case passed && failed:
		return Varies
	case passed:
		return NeverFails
	case failed:
		return AlwaysFails
	}
	return NeverJudged
}

// Draw runs a plain command's random cases. Unless it is to insist on all, it stops after
// a few if they show no contrast: the loop is quicker to find one, or to say that there is none.
func Draw(ctx context.Context, e *experiment.Experiment, run *experiment.Run, insist bool) error {
	if !insist {
		first, err := run.Random(ctx, experiment.FewCases)
		if err != nil || endingOf(first) != Varies {
			return err
		}
	}
	_, err := run.Random(ctx, e.Cases)
	return err
}

// Answer is what the run of a plain command found.
type Answer struct {
	*experiment.Summary
	// Loop is nil if only random cases ran.
	Loop   *Report `json:"loop"`
	Ending Ending  `json:"ending"`
	// Failing holds the smallest failing case of each fault. If no case was judged, it has one of those.
	Failing []Failing `json:"failing"`
	// Hunks holds those that the smallest failing mixes of a change have.
	Hunks []Hunk `json:"hunks"`
	// Analysis is nil if no case has a verdict.
	Analysis *analyze.Result `json:"analysis"`
	// Revision is that of --changes, and Switched the number of its hunks.
	Revision string `json:"-"`
	Switched int    `json:"-"`
	// LeftOut holds the ignored paths that the scratch copy lacks.
	LeftOut []string `json:"-"`
}

// Failing is a case that did not pass, and how to see that again.
type Failing struct {
	Case string `json:"case"`
	// Command reproduces it.
	Command []string `json:"command"`
	experiment.Exit
}

// Hunk is a part of a change, as a patch.
type Hunk struct {
	Name      string `json:"name"`
	Confirmed bool   `json:"confirmed"`
	Patch     string `json:"patch"`
	// Decisive says that it is confirmed, and that the whole change passes without it.
	Decisive bool `json:"-"`
}

// NewAnswer sums up the cases of a plain command. A mix of hunks is reproduced by
// a replay, whose command line the caller knows.
func NewAnswer(e *experiment.Experiment, records []experiment.Record, s *experiment.Summary, r *Report, replay func(id string) []string) *Answer {
	a := &Answer{Summary: s, Loop: r, Ending: endingOf(records), Failing: []Failing{}, Hunks: []Hunk{}}
	for _, record := range smallest(e, records, r, a.Ending) {
		command := replay(record.ID())
		if e.Change() == nil {
			command = e.CommandLine(record.Chosen)
		}
		a.Failing = append(a.Failing, Failing{record.ID(), command, *record.Exit})
	}
	c := e.Change()
	if c == nil {
		return a
	}
	a.Switched = len(c.Hunks)
	for _, h := range c.Hunks {
		if confirmed := r.confirms(h.Name); confirmed || slices.Contains(r.Unconfirmed, h.Name) {
			a.Hunks = append(a.Hunks, Hunk{h.Name, confirmed, h.Text(), confirmed && passesWithout(records, h.Name)})
		}
	}
	a.LeftOut = c.LeftOut
	if whole := records[0]; !whole.Passed() && !whole.Violated() {
		s.Warnings = append(s.Warnings, "the command could not judge the whole change: it exited with 125")
	}
	if len(c.Moved) > 0 {
		s.Warnings = append(s.Warnings, "every mix has these changed submodules as they are now, so their changes were not tried: "+wording.List(c.Moved, "and", 5))
	}
	return a
}

// passesWithout reports whether the mix of all hunks but one has run, and always passed.
func passesWithout(records []experiment.Record, hunk string) bool {
	isOtherMix := func(r experiment.Record) bool {
		for name, state := range r.Chosen.Components {
			if (state == logs.Skipped) != (name == hunk) {
				return true
			}
		}
		return false
	}
	return endingOf(slices.DeleteFunc(slices.Clone(records), isOtherMix)) == NeverFails
}

// smallest returns the loop's smallest cases or, if it has none, the failing case with
// the fewest components off their first state.
func smallest(e *experiment.Experiment, records []experiment.Record, r *Report, ending Ending) []experiment.Record {
	if r != nil && len(r.Smallest) > 0 {
		return slices.DeleteFunc(slices.Clone(records), func(c experiment.Record) bool { return !slices.Contains(r.Smallest, c.ID()) })
	}
	failing := slices.DeleteFunc(slices.Clone(records), func(c experiment.Record) bool { return !c.Violated() && ending != NeverJudged })
	if len(failing) == 0 {
		return nil
	}
	size := func(c experiment.Record) (n int) {
		for _, v := range e.Mix().Components {
			if c.Chosen.Components[v.Name] != v.States[0] {
				n++
			}
		}
		return n
	}
	return []experiment.Record{slices.MinFunc(failing, func(a, b experiment.Record) int { return size(a) - size(b) })}
}

// Logs returns the files to analyse: the draws from the mix if a run began with those,
// and otherwise all its cases.
func (a *Answer) Logs() []string {
	switch {
	case a.Aside == 0 || a.Loop == nil || a.Loop.Earlier > 0 && a.Own[experiment.Passes] > 0:
		return []string{a.Log}
	case a.Cases == 0:
		return []string{a.Log + PlannedSuffix}
	}
	return []string{a.Log, a.Log + PlannedSuffix}
}

// SetAnalysis adds the analysis of Logs. That sees neither the pairs nor that verdicts
// repeat, so where its suspects are not the loop's, it is made to say which to believe.
func (a *Answer) SetAnalysis(analysis *analyze.Result) {
	a.Analysis = analysis
	if a.Loop == nil {
		return
	}
	var names []string
	for _, c := range analysis.Ranking {
		if (c.Status == rca.Suspect) != a.Loop.confirms(c.Component) {
			names = append(names, c.Component)
		}
	}
	if names != nil {
		analysis.Warnings.Add("loop-decides", names, "This analysis reads the cases as a log, without the pairs "+
			"in which they ran. Where its suspects differ from loop.confirmed, that is the answer.")
	}
}
