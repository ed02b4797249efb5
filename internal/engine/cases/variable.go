package cases

import (
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// Variable is a factor, a component, or several components that act as one.
type Variable struct {
	Factor bool
	// InputsOf is set for a factor that is no column, but stands for the inputs. It
	// names the component by whose states it sorts them.
	InputsOf string
	// CausesOf is set for a factor that stands for the hidden causes of a component.
	CausesOf string
	// Exclusive marks an option of a choice that is kept apart from the others,
	// because it may inherit failures.
	Exclusive bool
	// Members holds the log's columns that the variable stands for. A factor has
	// one.
	Members []Member
	// OptionOf is nil unless the members are the options of one choice, of which
	// exactly one runs in every case. It then gives the option that ran in each state.
	OptionOf []int
	// Cuts is set for a numeric factor or setting: its state i is the range
	// (Cuts[i−1], Cuts[i]], open at both ends of the list. Any later state is no number.
	Cuts []float64
	// Clock marks numbers that are seconds since 1970.
	Clock bool

	// The kinds of a component's states. Single holds those that it can be held
	// in: neither failed, nor not logged, nor a set of several.
	Skipped, Failed, Running, Single, Unlogged coded.States
	// Mended gives the state that each becomes when own failures stop.
	Mended []int
	// Parts gives, for a state that is a set such as "v1+v2", its single states.
	Parts map[int][]int
}

// Member is one column of the log within a variable.
type Member struct {
	// Name is the member's name in conditions, and Column the log's column. They
	// differ only for the two ends of a numeric factor's range.
	Name, Column string
	// States labels the variable's states. It can go on past those that occur,
	// with states that only a repair brings about.
	States []string
	// Option numbers the options of a choice. Twins, which are members that the log
	// cannot tell apart, share it.
	Option int
}

// Name returns the first member's name.
func (v *Variable) Name() string { return v.Members[0].Name }

// Proxy reports whether the variable is a factor that is no column of the log.
func (v *Variable) Proxy() bool { return v.InputsOf != "" || v.CausesOf != "" }

// Time reports whether the variable is the log's time.
func (v *Variable) Time() bool { return v.Factor && v.Members[0].Column == "time" }

// Options returns the number of members that can be blamed apart.
func (v *Variable) Options() int { return v.Members[len(v.Members)-1].Option + 1 }

// Choice reports whether the members are the options of one choice.
func (v *Variable) Choice() bool { return v.OptionOf != nil }

// Option returns the option that ran in a state, which is 0 outside a choice.
func (v *Variable) Option(state int) int {
	if !v.Choice() {
		return 0
	}
	return v.OptionOf[state]
}

// OptionStates returns the states of a choice in which one option ran.
func (v *Variable) OptionStates(option int) (states coded.States) {
	for state, ran := range v.OptionOf {
		if ran == option {
			states.Add(state)
		}
	}
	return states
}

// Twins returns the names of the members that make up one option.
func (v *Variable) Twins(option int) []string {
	var names []string
	for _, m := range v.Members {
		if m.Option == option {
			names = append(names, m.Name)
		}
	}
	return names
}

// Member returns the member with a name, which must be one of the variable's.
func (v *Variable) Member(name string) Member {
	return v.Members[slices.IndexFunc(v.Members, func(m Member) bool { return m.Name == name })]
}

// Active returns the first member of the option that ran in a state.
func (v *Variable) Active(state int) Member {
	return v.Members[slices.IndexFunc(v.Members, func(m Member) bool { return m.Option == v.Option(state) })]
}

// MembersIn returns the members of the options that run in any of some states.
func (v *Variable) MembersIn(states coded.States) []Member {
	if !v.Choice() {
		return v.Members
	}
	return slices.DeleteFunc(slices.Clone(v.Members), func(m Member) bool {
		return !states.Meets(v.OptionStates(m.Option))
	})
}

// Ran returns the states in which a component ran, whether or not it failed.
func (v *Variable) Ran() coded.States { return v.Running.Or(v.Failed) }

// Fails reports whether a component ever failed.
func (v *Variable) Fails() bool { return v.Failed.Len() > 0 }

// Optional reports whether a component can be skipped.
func (v *Variable) Optional() bool { return v.Skipped.Len() > 0 }

// Switch reports whether the variable is a plain on/off component.
func (v *Variable) Switch() bool {
	twoStates := v.Skipped.Len() == 1 && v.Running.Len() == 1
	component := !v.Factor && !v.Choice()
	return twoStates && component && v.Members[0].States[v.Running.First()] == logs.OK
}

// classify sorts a component's states into kinds, given the cases in each, and
// adds the states that only a repair brings about.
func (v *Variable) classify(totals []float64) {
	for state := range totals {
		switch v.Active(state).States[state] {
		case NotLogged:
			v.Unlogged.Add(state)
		case logs.Failed:
			v.Failed.Add(state)
		case logs.Skipped:
			v.Skipped.Add(state)
		default:
			v.Running.Add(state)
		}
	}
	if v.Factor {
		return
	}
	v.Single = v.Running.Or(v.Skipped)
	if !v.Choice() {
		v.splitSets()
		if v.Fails() && v.Running.Len() == 0 {
			v.addState(logs.OK)
		}
	}
	v.Mended = make([]int, len(v.Members[0].States))
	for state := range v.Mended {
		v.Mended[state] = state
		if v.Failed.Has(state) {
			v.Mended[state] = v.working(state, totals)
		}
	}
}

// working returns the most used running state of the component that failed.
func (v *Variable) working(failed int, totals []float64) int {
	best := v.Running.First()
	weight := func(state int) float64 {
		if state >= len(totals) || v.Option(state) != v.Option(failed) {
			return 0
		}
		return totals[state]
	}
	for state := range v.Running.All() {
		if weight(state) > weight(best) {
			best = state
		}
	}
	return best
}

// splitSets finds the states that are sets. A variant that merely has a plus in
// its name shares no part with another state.
func (v *Variable) splitSets() {
	labels := slices.Clone(v.Members[0].States)
	if !slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(label, "+") }) {
		return
	}
	uses := map[string]int{}
	for _, label := range labels {
		for part := range strings.SplitSeq(label, "+") {
			uses[part]++
		}
	}
	v.Parts = map[int][]int{}
	for state, label := range labels {
		parts := strings.Split(label, "+")
		shared := slices.ContainsFunc(parts, func(part string) bool { return uses[part] > 1 })
		if len(parts) < 2 || slices.Contains(parts, "") || !shared {
			continue
		}
		v.Single = v.Single.Minus(coded.Only(state))
		for _, part := range parts {
			single := slices.Index(v.Members[0].States, part)
			if single < 0 && len(v.Members[0].States) < coded.MaxStates {
				single = v.addState(part)
			}
			if single >= 0 {
				v.Parts[state] = append(v.Parts[state], single)
			}
		}
	}
}

func (v *Variable) addState(label string) int {
	state := len(v.Members[0].States)
	for i := range v.Members {
		v.Members[i].States = append(slices.Clip(v.Members[i].States), label)
	}
	v.Single.Add(state)
	if label == logs.Skipped {
		v.Skipped.Add(state)
	} else {
		v.Running.Add(state)
	}
	return state
}
