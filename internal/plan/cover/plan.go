package cover

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
)

// Request says what a covering array is to cover.
type Request struct {
	// Strength is the number of variables whose states are covered together.
	Strength int
	// Forbidden holds combinations that no case may have, such as "a=ok,b=v1".
	Forbidden []string
	// Cases is the size of the plan, or 0 for as many as it takes.
	Cases int
	Rand  *rand.Rand
}

// Result is a covering array as a plan. Its numbers count combinations.
type Result struct {
	*plan.Plan
	Strength int `json:"strength"`
	Covered  int `json:"covered"`
	// Missed did not fit in the cases, and no allowed case was found for Excluded.
	Missed   int `json:"missed"`
	Excluded int `json:"excluded"`

	Space  plan.Space `json:"-"`
	Design *Design    `json:"-"`
}

// Noun is the word for one combination of the plan's strength.
func (r *Result) Noun() string {
	if r.Strength == 2 {
		return "pair"
	}
	return "combination"
}

// Plan returns cases in which every allowed combination of states occurs.
func Plan(space plan.Space, req Request) (*Result, error) {
	rules := Space{Allows: space.Allows}
	for _, v := range space.Variables {
		rules.Sizes = append(rules.Sizes, len(v.States))
	}
	for _, text := range req.Forbidden {
		picks, err := space.ParsePicks(text)
		if err != nil {
			return nil, fmt.Errorf("--forbid %q: %w", text, err)
		}
		rules.Forbidden = append(rules.Forbidden, picks)
	}
	switch varying := len(space.Varying()); {
	case varying == 0:
		return nil, errors.New("nothing has two states, so there is nothing to combine: list more states")
	case req.Strength < 1 || req.Strength > varying:
		return nil, fmt.Errorf("--strength %d: choose from 1 to %d, the number of variables that vary", req.Strength, varying)
	}
	if err := plan.CheckSize(req.Cases, len(rules.Sizes)); err != nil {
		return nil, err
	}
	d, err := Build(rules, req.Strength, req.Cases, req.Rand)
	if err != nil {
		return nil, err
	}

	r := &Result{
		Plan: plan.New(), Strength: req.Strength, Space: space, Design: d,
		Covered: d.Covered, Missed: d.Missed, Excluded: len(d.Excluded),
	}
	for i, row := range d.Rows {
		reason := "cover " + wording.Counted(d.Fresh[i], "new "+r.Noun())
		if d.Fresh[i] == 0 {
			reason = "even out the " + r.Noun() + "s"
		}
		r.Cases = append(r.Cases, space.Case(row, reason))
	}
	if d.Missed > 0 {
		r.Warnings.Add("short-plan", nil, "The plan misses %s. Raise --cases, or leave it out.",
			wording.Counted(d.Missed, r.Noun()))
	}
	return r, nil
}
