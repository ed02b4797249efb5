package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/logs"
)

// ParseSpace reads the values of --vary: "cache" or "cache,retry" for switches, and
// "model=v1,v2" for variants. The variables named in factors are factors.
func ParseSpace(vary, factors []string) (s Space, _ error) {
	var all []string
	for _, text := range vary {
		names, states, stated := strings.Cut(text, "=")
		// States such as k=1,k=2 all have the sign.
		if first, rest, _ := strings.Cut(states, ","); strings.Contains(rest, "=") && !strings.Contains(first, "=") {
			return s, fmt.Errorf("--vary %q names several variables: give each its own --vary, as in --vary a=x,y --vary b=p,q", text)
		}
		if !stated {
			states = logs.Skipped + "," + logs.OK
		}
		for name := range strings.SplitSeq(names, ",") {
			if name = strings.TrimSpace(name); name == "" || slices.Contains(all, name) {
				return s, fmt.Errorf("--vary %q: give each name once, as in --vary cache --vary model=v1,v2", text)
			}
			v := Variable{Name: name, Factor: slices.Contains(factors, name)}
			for state := range strings.SplitSeq(states, ",") {
				if state = strings.TrimSpace(state); state == "" || v.Find(state) >= 0 {
					return s, fmt.Errorf("--vary %q: the state %q is empty or repeats another; list each once", text, state)
				}
				v.States = append(v.States, state)
			}
			v.Chances = slices.Repeat([]float64{1 / float64(len(v.States))}, len(v.States))
			s.Variables, all = append(s.Variables, v), append(all, name)
		}
	}
	for _, name := range factors {
		if !slices.Contains(all, name) {
			return s, fmt.Errorf("--factor %q: no --vary has that name%s", name, suggest.Hint(name, all))
		}
	}
	return s, nil
}

// Find returns the index of a state in any spelling that a log takes, or -1.
func (v Variable) Find(state string) int {
	state = strings.TrimSpace(state)
	if i := slices.IndexFunc(v.States, func(s string) bool { return strings.EqualFold(s, state) }); i >= 0 || v.Factor {
		return i
	}
	b := logs.NewBuilder(logs.Options{})
	for _, s := range append([]string{state}, v.States...) {
		if b.Add(logs.Case{Components: map[string]string{"x": s}}) != nil {
			return -1
		}
	}
	t, err := b.Table()
	if err != nil || t.Column("x") == nil || t.Column("x").State(0) == logs.NotLogged {
		return -1
	}
	for i := range v.States {
		if t.Column("x").State(i+1) == t.Column("x").State(0) {
			return i
		}
	}
	return -1
}
