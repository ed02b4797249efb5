package plan

import (
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/logs"
)

// Variable is a component or a factor that a case can set.
type Variable struct {
	Name   string
	Factor bool
	// States are spelt as in a logs.Table. Their Chances add up to 1.
	States  []string
	Chances []float64
}

// Off returns the index of the state in which a component is skipped. It is -1 for
// a factor, and for a component that always runs.
func (v Variable) Off() int {
	if v.Factor {
		return -1
	}
	return slices.Index(v.States, logs.Skipped)
}

// Pick is one state of one variable, by their indices.
type Pick struct{ Variable, State int }

// In reports whether a row has the state.
func (p Pick) In(row []int) bool { return row[p.Variable] == p.State }

// Space is what cases can set, and the mix that they are meant to have: states
// are drawn independently, and again until they are allowed. A row holds the index
// of a state for each variable.
type Space struct {
	Variables []Variable
	// Allows is nil if every row is allowed.
	Allows func(row []int) bool
}

// SpaceOf returns the space of an experiment's mix, without the states of weight 0.
func SpaceOf(mix experiment.Mix) Space {
	var s Space
	for i, v := range slices.Concat(mix.Components, mix.Factors) {
		kept := Variable{Name: v.Name, Factor: i >= len(mix.Components)}
		for state, chance := range v.Chances {
			if chance > 0 {
				kept.States = append(kept.States, v.States[state])
				kept.Chances = append(kept.Chances, chance)
			}
		}
		s.Variables = append(s.Variables, kept)
	}
	if mix.Constrained() {
		s.Allows = func(row []int) bool { return mix.Allows(s.Setting(row)) }
	}
	return s
}

// AddUniform adds a variable, and gives its states equal chances.
func (s *Space) AddUniform(v Variable) {
	v.Chances = slices.Repeat([]float64{1 / float64(len(v.States))}, len(v.States))
	s.Variables = append(s.Variables, v)
}

// Varying returns the indices of the variables that have more than one state.
func (s Space) Varying() (varying []int) {
	for i, v := range s.Variables {
		if len(v.States) > 1 {
			varying = append(varying, i)
		}
	}
	return varying
}

// Allowed reports whether a row meets the constraints.
func (s Space) Allowed(row []int) bool { return s.Allows == nil || s.Allows(row) }

// Draw returns a row of independent states, which need not be allowed.
func (s Space) Draw(rng *rand.Rand) []int {
	row := make([]int, len(s.Variables))
	for i, v := range s.Variables {
		// Inversion: the state is the last whose predecessors' chances add up to u or less.
		u := rng.Float64()
		for state, chance := range v.Chances {
			if u >= 0 {
				row[i] = state
				u -= chance
			}
		}
	}
	return row
}

// Setting spells a row out.
func (s Space) Setting(row []int) experiment.Setting {
	setting := experiment.Setting{Components: map[string]string{}, Factors: map[string]string{}}
	for i, v := range s.Variables {
		v.in(setting)[v.Name] = v.States[row[i]]
	}
	return setting
}

// Case spells a row out as a line of a plan.
func (s Space) Case(row []int, reason string) Case {
	c := NewCase(reason)
	for i, v := range s.Variables {
		c.Set(v.Name, v.States[row[i]], v.Factor)
	}
	return c
}

// Find returns the index of a variable, or -1.
func (s Space) Find(name string) int {
	return slices.IndexFunc(s.Variables, func(v Variable) bool { return v.Name == name })
}

// Row is the inverse of Setting. A state that the space lacks counts as the first.
func (s Space) Row(setting experiment.Setting) []int {
	row := make([]int, len(s.Variables))
	for i, v := range s.Variables {
		row[i] = max(0, slices.Index(v.States, v.in(setting)[v.Name]))
	}
	return row
}

// in returns the part of a setting that holds the variable.
func (v Variable) in(setting experiment.Setting) map[string]string {
	if v.Factor {
		return setting.Factors
	}
	return setting.Components
}
