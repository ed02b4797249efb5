package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// Gate names the components that regressed, and returns "" if none did. It is an
// error if the logs have too little in common to show a regression.
func (r *Result) Gate() (tripped string, err error) {
	if r.Regression {
		return r.Worse(), nil
	}
	if w, apart := r.Warnings.Find(NoOverlap); apart {
		return "", fmt.Errorf("--fail-on regression cannot judge: %s", w.Message)
	}
	return "", nil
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
			if part.Component != nil {
				name = *part.Component
			}
			if n := direction * part.Change * float64(inv.After.Cases); n >= noticeable {
				where[name] = append(where[name], inv.Name)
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
