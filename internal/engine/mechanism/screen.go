package mechanism

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// Screening says whether a component's effect held up when it entered the conditions.
type Screening struct {
	// Nulls is set if it was excluded because its effect shows only in the cases that do
	// not log these variables.
	Nulls []int
	// ByInput is set if it was excluded because its effect does not show among cases
	// with the same input.
	ByInput bool
	// PerInput is set if it hardly varies within an input, so that each counted once.
	PerInput bool
	// Overstated is the part of its effect that does not show among cases with the
	// same input, where that is beyond chance.
	Overstated float64
}

// holdsUp reports whether an effect shows within strata, with at least a quarter of
// the z-score that the fit expects.
func holdsUp(z, expected float64) bool { return z >= Shows && z > expected/4 }

// screenByNulls returns the components whose effect shows only where something is not
// logged. A crash may have lost the component's own state, or it may stand in for a
// cause that goes with it.
func (m *Verdict) screenByNulls() (excluded []int) {
	f := m.frame
	named := coded.Variables(m.Fit.Conditions)
	for _, v := range f.Components(m.Fit.Conditions...) {
		var complete coded.Condition
		for _, u := range named {
			if f.Vars[u].Unlogged.Len() == 0 {
				continue
			}
			if u == v || m.actsWhereLogged(u) && m.graph.Tied(v, u) {
				complete = complete.With(coded.Literal{Var: u, States: f.Logged(u)})
			}
		}
		if complete == nil {
			continue
		}

		without := m.Fit.Dropping(append(m.graph.Descendants(v), v))
		z, expected := m.WithinStrata(v, without, f.Data.Meeting(m.Fit.Rows, complete), make([]int32, len(f.Rows)), 1)
		// Its own failure may be why the others are not logged, and then no case can check it.
		untestable := expected < Shows && !m.needsNull(v)
		if !holdsUp(z, expected) && !untestable {
			m.Screenings[v].Nulls = coded.Variables([]coded.Condition{complete})
			excluded = append(excluded, v)
		}
	}
	return excluded
}

// needsNull reports whether a condition on v asks for a state that is not logged.
func (m *Verdict) needsNull(v int) bool {
	null := func(l coded.Literal) bool { return l.States.Meets(m.frame.Vars[l.Var].Unlogged) }
	return slices.ContainsFunc(m.Fit.Conditions, func(c coded.Condition) bool {
		return c.Names(v) && slices.ContainsFunc(c, null)
	})
}

// actsWhereLogged reports whether a condition asks for a logged state of v.
func (m *Verdict) actsWhereLogged(v int) bool {
	return slices.ContainsFunc(m.Fit.Conditions, func(c coded.Condition) bool {
		states, _ := c.On(v)
		return !states.Within(m.frame.Vars[v].Unlogged)
	})
}

// screenByInput returns the components whose effect comes from the inputs that they
// happened to get.
func (m *Verdict) screenByInput() (excluded []int) {
	const level = 0.02 // over all variables, for one that is judged across inputs
	f := m.frame
	for _, v := range slices.Sorted(slices.Values(f.Components(m.Fit.Conditions...))) {
		without := m.Fit.Without(slices.Concat([]int{v}, m.graph.Descendants(v), excluded))
		z, expected := m.WithinStrata(v, without, m.Fit.Rows, f.Input, f.Inputs)
		s := Screening{PerInput: expected < Shows+1 && z < Shows}
		if s.PerInput {
			s.ByInput = m.acrossInputs(v, without) < stats.CriticalZ(level/float64(len(f.Vars)))
		} else {
			s.ByInput = !holdsUp(z, expected)
		}

		if s.ByInput {
			excluded = append(excluded, v)
		} else if !s.PerInput && z < expected-Shows {
			s.Overstated = 1 - z/expected
		}
		m.Screenings[v] = s
	}
	return excluded
}

// acrossInputs tests v's effect with each input counted once: it correlates the
// inputs' exposure to v's conditions with their unexplained rates. Under
// permutation, r·√(inputs − 1) is about standard normal.
func (m *Verdict) acrossInputs(v int, without *noisyor.Fit) float64 {
	f := m.frame
	inputs := make([]struct{ checked, exposed, residual float64 }, f.Inputs)
	for _, row := range m.Fit.Rows {
		input := &inputs[f.Input[row]]
		n := m.verdicts.Cases(row)
		input.checked += n
		input.residual += m.verdicts.Violated[row] - n*without.RowRisk(row)
		met := func(c coded.Condition) bool { return c.Names(v) && c.Holds(f.Data.State(int(row))) }
		if slices.ContainsFunc(m.Fit.Conditions, met) {
			input.exposed += n
		}
	}
	var x, y []float64
	for _, input := range inputs {
		if input.checked > 0 {
			x = append(x, input.exposed/input.checked)
			y = append(y, input.residual/input.checked)
		}
	}
	if r := stat.Correlation(x, y, nil); r > 0 {
		return r * math.Sqrt(float64(len(x)-1))
	}
	return 0
}
