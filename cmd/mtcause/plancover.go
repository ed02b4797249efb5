package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/cover"
	"github.com/mtcause/mtcause/logs"
)

// Covering holds the JSON keys of a covering design. They count combinations.
type Covering struct {
	Strength int `json:"strength"`
	Covered  int `json:"covered"`
	// Missed did not fit in --cases, and no allowed case was found for Excluded.
	Missed   int `json:"missed"`
	Excluded int `json:"excluded"`
}

func (f *planFlags) planCovering(cmd *cobra.Command, _ []string) (*planned, error) {
	space := f.space
	if space == nil {
		varied, err := plan.ParseSpace(f.vary, f.Factors)
		if err != nil {
			return nil, err
		}
		space = &varied
	}
	rules, varying := cover.Space{Allows: space.Allows}, 0
	for _, v := range space.Variables {
		rules.Sizes, varying = append(rules.Sizes, len(v.States)), varying+min(len(v.States)-1, 1)
	}
	for _, text := range f.forbidden {
		picks, err := parsePicks(*space, text)
		if err != nil {
			return nil, fmt.Errorf("--forbid %q: %w", text, err)
		}
		rules.Forbidden = append(rules.Forbidden, picks)
	}
	if !cmd.Flags().Changed("strength") {
		f.strength = min(f.strength, varying)
	}
	switch {
	case varying == 0:
		return nil, errors.New("nothing has two states, so there is nothing to combine: list more states")
	case f.strength < 1 || f.strength > varying:
		return nil, fmt.Errorf("--strength %d: choose from 1 to %d, the number of variables that vary", f.strength, varying)
	}
	if err := checkPlanSize(f.cases, len(rules.Sizes)); err != nil {
		return nil, err
	}
	d, err := cover.Build(rules, f.strength, f.cases, f.rand())
	if err != nil {
		return nil, err
	}
	return describeCovering(*space, d, f.strength), nil
}

// parsePicks reads "a=ok,b=v1". A bare name means that it runs.
func parsePicks(space plan.Space, text string) (picks []cover.Pick, _ error) {
	var names []string
	for _, v := range space.Variables {
		names = append(names, v.Name)
	}
	for part := range strings.SplitSeq(text, ",") {
		name, state, stated := strings.Cut(part, "=")
		if name = strings.TrimSpace(name); !stated {
			state = logs.OK
		}
		v := space.Find(name)
		switch {
		case v < 0:
			return nil, fmt.Errorf("nothing is called %q%s", name, suggest.Hint(name, names))
		case slices.ContainsFunc(picks, func(p cover.Pick) bool { return p.Variable == v }):
			return nil, fmt.Errorf("%q has one state at a time: use one --forbid for each", name)
		}
		found := space.Variables[v].Find(state)
		if found < 0 {
			return nil, fmt.Errorf("%q has no state %q%s", name, state, suggest.Hint(state, space.Variables[v].States))
		}
		picks = append(picks, cover.Pick{Variable: v, State: found})
	}
	return picks, nil
}

func describeCovering(space plan.Space, d *cover.Design, strength int) *planned {
	noun := "combination"
	if strength == 2 {
		noun = "pair"
	}
	p := &planned{Plan: plan.New(), Covering: &Covering{strength, d.Covered, d.Missed, len(d.Excluded)}}
	for i, row := range d.Rows {
		reason := "cover " + wording.Counted(d.Fresh[i], "new "+noun)
		if d.Fresh[i] == 0 {
			reason = "even out the " + noun + "s"
		}
		p.Cases = append(p.Cases, space.Case(row, reason))
	}
	p.heading = fmt.Sprintf("%s, with %s of states", wording.Counted(len(d.Rows), "case"), wording.Counted(d.Covered, noun))
	if d.Missed > 0 {
		p.Warn("short-plan", "The plan misses %s. Raise --cases, or leave it out.", []string{wording.Counted(d.Missed, noun)})
	} else {
		p.sentences = append(p.sentences, "Every allowed "+noun+" occurs.")
	}
	var excluded []string
	for _, picks := range d.Excluded {
		var words []string
		for _, pick := range picks {
			v := space.Variables[pick.Variable]
			words = append(words, v.Name+"="+v.States[pick.State])
		}
		excluded = append(excluded, strings.Join(words, " with "))
	}
	if excluded != nil {
		p.sentences = append(p.sentences, "No allowed case was found for "+wording.List(excluded, "or", 5)+".")
	}
	return p
}
