package compare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
)

// What a gate can fail on.
const (
	OnRegression   = "regression"
	OnNewViolation = "new-violation"
)

// Gate names the components or cases that trip a gate, and returns "" if it passes. It is an
// error if the logs have too little in common to tell, or if a report is cut short.
func (r *Result) Gate(failOn string) (tripped string, err error) {
	if failOn == OnNewViolation {
		tripped = wording.List(r.newViolations(), "and", mostNamed)
	} else if r.Regression {
		tripped = cmp.Or(r.Worse(), "a test turned red")
	}
	if tripped != "" {
		return tripped, nil
	}

	cut, isCut := r.Warnings.Find(warning.CutOff)
	apart, isApart := r.Warnings.Find(NoOverlap)
	switch {
	case isCut && r.Suites:
		return "", fmt.Errorf("--fail-on %s cannot judge: %s", failOn, cut.Message)
	case failOn == OnRegression && isApart:
		return "", fmt.Errorf("--fail-on regression cannot judge: %s", apart.Message)
	case failOn == OnNewViolation && r.Paired == 0 && !r.Suites:
		return "", errors.New("--fail-on new-violation cannot judge, since the logs do not have the same cases; " +
			"give each case an id that stays the same, or use --fail-on regression")
	}
	return "", nil
}

// newViolations returns the ids that turned red. Being flaky excuses one, unless its
// invariant got worse beyond chance.
func (r *Result) newViolations() (ids []string) {
	regressed := map[string]bool{}
	for _, inv := range r.Invariants {
		regressed[inv.Name] = inv.Regression
	}
	for _, turn := range r.TurnedRed {
		if !turn.Flaky || regressed[turn.Invariant] {
			ids = append(ids, turn.Case)
		}
	}
	return union(ids, nil)
}

// Worse names the components whose behaviour got worse, most first, each with its
// invariants. It is "" if there are none.
func (r *Result) Worse() string { return r.moved(1) }

// Better is Worse for behaviour that got better.
func (r *Result) Better() string { return r.moved(-1) }

// noticeable is the least change, in violations, that rounds to a whole one.
const noticeable = 0.5

func (r *Result) moved(direction float64) string {
	where := map[string][]string{}
	size := map[string]float64{}
	for _, inv := range r.Invariants {
		for _, part := range inv.Components {
			name := ""
			if inv.Name == logs.Completes && r.Broke() {
				name = "a build or set-up"
			}
			if part.Component != nil {
				either := slices.Sorted(slices.Values(append([]string{*part.Component}, part.SharedWith...)))
				name = wording.List(either, "or", len(either))
			}
			if n := direction * part.Change * float64(inv.After.Cases); n >= noticeable {
				where[name] = slices.Compact(append(where[name], inv.Name))
				size[name] += n
			}
		}
	}
	r.addSpeed(direction, where)
	list := slices.Sorted(maps.Keys(where))
	slices.SortStableFunc(list, func(a, b string) int { return cmp.Or(cmp.Compare(size[b], size[a]), r.bySpeed(a, b)) })
	for i, name := range list {
		list[i] = cmp.Or(name, "a part that the logs cannot name") + " (" + wording.List(where[name], "and", 3) + ")"
	}
	return wording.List(list, "and", 4)
}
