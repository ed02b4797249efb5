package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/suggest"
)

// Question asks for P(Target | do(Do), Given).
type Question struct {
	Target string `json:"target"`
	Do     States `json:"do"`
	Given  States `json:"given"`
}

// States holds a state for each of some variables.
type States map[string]string

func (s States) names() []string { return slices.Sorted(maps.Keys(s)) }

// String writes "a=ok, b=failed".
func (s States) String() string {
	var parts []string
	for _, name := range s.names() {
		parts = append(parts, name+"="+s[name])
	}
	return strings.Join(parts, ", ")
}

// ReadQuestion reads a target and the name=state values of --do and --given, about
// variables with the known names. The states stay as they were typed.
func ReadQuestion(target string, do, given, known []string) (q Question, err error) {
	if !slices.Contains(known, target) {
		return q, fmt.Errorf("there is no variable %q%s", target, suggest.Hint(target, known))
	}
	q.Target = target
	if q.Do, err = readStates("--do", do, known); err != nil {
		return q, err
	}
	q.Given, err = readStates("--given", given, known)
	return q, err
}

func readStates(flag string, values, known []string) (States, error) {
	states := States{}
	for _, value := range values {
		name, state, err := readState(flag, value, known)
		if err != nil {
			return nil, err
		}
		if earlier, twice := states[name]; twice && earlier != state {
			return nil, fmt.Errorf("%s gives %q two states, %q and %q; keep one", flag, name, earlier, state)
		}
		states[name] = state
	}
	return states, nil
}

// readState splits name=state after the longest known name that fits, since both may
// hold an equals sign.
func readState(flag, value string, known []string) (name, state string, err error) {
	name, state, hasState := strings.Cut(value, "=")
	if i := strings.IndexAny(name, "<>!"); i > 0 {
		inName := slices.ContainsFunc(known, func(k string) bool { return strings.HasPrefix(k, value[:i+1]) })
		if !inName {
			return "", "", fmt.Errorf(
				"%s %s is a comparison; give one state, as in %[1]s %[3]s=STATE, where a number stands for the range that holds it",
				flag, value, strings.TrimSpace(value[:i]))
		}
	}
	if !hasState {
		return "", "", fmt.Errorf("%s %s has no state; write %[1]s %[2]s=STATE", flag, value)
	}
	name = strings.TrimSpace(name)
	for _, k := range known {
		if rest, fits := strings.CutPrefix(value, k+"="); fits && len(k) > len(name) {
			name, state = k, rest
		}
	}
	if !slices.Contains(known, name) {
		return "", "", fmt.Errorf("%s: there is no variable %q%s", flag, name, suggest.Hint(name, known))
	}
	list := strings.ReplaceAll(state, ", ", ",")
	if slices.ContainsFunc(known, func(k string) bool { return strings.Contains(list, ","+k+"=") }) {
		return "", "", fmt.Errorf("%s %s names several variables; repeat the flag for each", flag, value)
	}
	return name, state, nil
}

// variables lists the variables of the question.
func (q Question) variables() []string {
	names := slices.Concat([]string{q.Target}, q.Do.names(), q.Given.names())
	slices.Sort(names)
	return slices.Compact(names)
}

// respell replaces each state, in place, with the network's own name for it.
func (q Question) respell(n *bayesnet.Network) error {
	for _, states := range []States{q.Do, q.Given} {
		for _, name := range states.names() {
			known := n.States(name)
			state, ok := discrete.Find(known, states[name])
			if !ok {
				return fmt.Errorf("%q has no state %q; choose from %s", name, states[name], suggest.List(known))
			}
			states[name] = state
		}
	}
	return nil
}
