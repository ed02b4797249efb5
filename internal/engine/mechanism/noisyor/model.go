// Package noisyor fits a noisy-OR over conditions, and searches for the
// conditions.
//
// A condition is a conjunction of literals, and a literal is a set of states of
// one variable. Each condition k has a hazard θk ≥ 0, and
//
//	P(event) = 1 − exp(−Σ θk over the conditions met).
//
// The empty condition, which every row meets, is the leak. It is a constant, or
// else logistic; see Leak.
package noisyor

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Model is a fitted noisy-OR. Its first condition is the leak.
type Model struct {
	Conditions []coded.Condition
	Hazards    []float64
	// Leak is nil if the leak is a constant. Otherwise the hazards of its conditions
	// are only means, for reports.
	Leak *Leak
}

// Chance turns a hazard into the chance of at least one event.
func Chance(hazard float64) float64 { return -math.Expm1(-hazard) }

// Risk returns the chance of the event in a row, where each variable v is in the state
// state(v).
func (m Model) Risk(row int32, state func(v int) int) float64 {
	var met []int32
	for k, c := range m.Conditions {
		if c.Holds(state) {
			met = append(met, int32(k))
		}
	}
	return Chance(m.Hazard(met, m.Leak.Class(row)))
}

// With returns the model with further conditions, which have no hazard yet.
func (m Model) With(further []coded.Condition) Model {
	m.Conditions = slices.Concat(m.Conditions, further)
	m.Hazards = slices.Concat(m.Hazards, make([]float64, len(further)))
	return m
}

// Refitted returns the model with the numbers of greatest likelihood for its cells. The
// counts are as for Cells.Fit.
func (m Model) Refitted(cells *Cells, events, quiet, pseudoQuiet []float64) Model {
	if m.Leak == nil {
		m.Hazards = cells.Fit(events, quiet, m.Hazards, pseudoQuiet)
		return m
	}
	m, _ = m.fitLeak(cells, events, quiet, pseudoQuiet, nil)
	return m
}
