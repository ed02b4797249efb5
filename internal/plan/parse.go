package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
	"github.com/mtcause/mtcause/logs"
)

// ParseSpace reads the values of --vary: "cache" or "cache,retry" for switches, and
// "model=v1,v2" for variants. The variables named in factors are factors.
func ParseSpace(vary, factors []string) (s Space, _ error) {
	for _, text := range vary {
		names, states, stated := strings.Cut(text, "=")
		if listsFlags(text) {
			names, states, stated = text, "", false
		}
		// A later "=" names another variable, unless every state has one, as in k=1,k=2.
		if first, rest, _ := strings.Cut(states, ","); strings.Contains(rest, "=") && !strings.Contains(first, "=") {
			return s, fmt.Errorf("--vary %q names several variables: give each its own --vary, as in --vary a=x,y --vary b=p,q", text)
		}
		if !stated {
			states = logs.Skipped + "," + logs.OK
		}
		for name := range strings.SplitSeq(names, ",") {
			name = strings.TrimSpace(name)
			if name == "" || s.Find(name) >= 0 {
				return s, fmt.Errorf("--vary %q: give each name once, as in --vary cache --vary model=v1,v2", text)
			}
			v := Variable{Name: name, Factor: slices.Contains(factors, name)}
			for state := range strings.SplitSeq(states, ",") {
				state = strings.TrimSpace(state)
				if state == "" || v.Find(state) >= 0 {
					return s, fmt.Errorf("--vary %q: the state %q is empty or repeats another; list each once", text, state)
				}
				v.States = append(v.States, state)
			}
			s.AddUniform(v)
		}
	}
	for _, name := range factors {
		if s.Find(name) < 0 {
			return s, fmt.Errorf("--factor %q: no --vary has that name%s", name, s.hint(name))
		}
	}
	return s, nil
}

// listsFlags reports whether each item of a list is a program's flag. Those are switches
// even with a "=" in them, as in "-fwrapv,-std=c99".
func listsFlags(text string) bool {
	other := func(item string) bool { return !strings.HasPrefix(strings.TrimSpace(item), "-") }
	return !slices.ContainsFunc(strings.Split(text, ","), other)
}

// ParsePicks reads a combination of states, such as "a=ok,b=v1". A bare name means
// that it runs.
func (s Space) ParsePicks(text string) (picks []Pick, _ error) {
	for part := range strings.SplitSeq(text, ",") {
		name, state, stated := strings.Cut(part, "=")
		name = strings.TrimSpace(name)
		if whole := strings.TrimSpace(part); !stated || s.Find(whole) >= 0 {
			name, state = whole, logs.OK
		}
		v := s.Find(name)
		switch {
		case v < 0:
			return nil, fmt.Errorf("nothing is called %q%s", name, s.hint(name))
		case slices.ContainsFunc(picks, func(p Pick) bool { return p.Variable == v }):
			return nil, fmt.Errorf("%q has one state at a time: use one --forbid for each", name)
		}
		found := s.Variables[v].Find(state)
		if found < 0 {
			return nil, fmt.Errorf("%q has no state %q%s", name, state, suggest.Hint(state, s.Variables[v].States))
		}
		picks = append(picks, Pick{v, found})
	}
	return picks, nil
}

// hint suggests the variable that a mistyped name may mean.
func (s Space) hint(name string) string {
	var names []string
	for _, v := range s.Variables {
		names = append(names, v.Name)
	}
	return suggest.Hint(name, names)
}

// Find returns the index of a state in any spelling that a log takes, or -1.
func (v Variable) Find(state string) int {
	state = strings.TrimSpace(state)
	if i := slices.IndexFunc(v.States, func(s string) bool { return strings.EqualFold(s, state) }); i >= 0 || v.Factor {
		return i
	}
	logged, err := vocabulary.ComponentStates(append([]string{state}, v.States...))
	if err != nil || logged[0] == "" {
		return -1
	}
	return slices.Index(logged[1:], logged[0])
}
