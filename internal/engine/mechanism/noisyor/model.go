// Package noisyor fits a noisy-OR over conditions, and searches for the
// conditions.
//
// A condition is a conjunction of literals, and a literal is a set of states of
// one variable. Each condition k has a hazard θk ≥ 0, and
//
//	P(event) = 1 − exp(−Σ θk over the conditions met).
//
// The empty condition, which every row meets, is the leak.
package noisyor

import (
	"math"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Model is a fitted noisy-OR. Its first condition is the leak.
type Model struct {
	Conditions []coded.Condition
	Hazards    []float64
}

// Chance turns a hazard into the chance of at least one event.
func Chance(hazard float64) float64 { return -math.Expm1(-hazard) }

// Risk returns the chance of the event where each variable v is in the state
// state(v).
func (m Model) Risk(state func(v int) int) float64 {
	hazard := 0.0
	for k, c := range m.Conditions {
		if c.Holds(state) {
			hazard += m.Hazards[k]
		}
	}
	return Chance(hazard)
}
