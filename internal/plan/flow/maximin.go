package flow

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// maximin returns the weights w, adding up to 1, that maximise the least of
// Σᵢ wᵢ·a[i][j] over the columns j. The square matrix a has no negative entry and
// a diagonal of ones.
//
// This is a matrix game, so w is the scaled dual solution of: maximise Σ y where
// a·y ≤ 1 and y ≥ 0. The simplex method solves that on a condensed tableau, at
// O(m²) a pivot, choosing the steepest edge. Elements that always go together make
// the program degenerate, so its bounds are perturbed, which cannot make the dual
// infeasible. (gonum's simplex factorises its basis anew, at O(m³) a pivot.)
func maximin(a [][]float64) []float64 {
	m := len(a)
	rng := rand.New(rand.NewPCG(1, 1))
	t := tableau{rows: make([][]float64, m+1), basic: make([]int, m), free: make([]int, m)}
	t.rows[m] = make([]float64, m+1)
	for i := range a {
		t.rows[i] = append(append(make([]float64, 0, m+1), a[i]...), 1+1e-9*rng.Float64())
		t.rows[m][i] = -1
		t.basic[i] = i
		t.free[i] = -1
	}
	for range 50 * m {
		column := t.entering()
		if column < 0 {
			break
		}
		row := t.leaving(column)
		if row < 0 {
			break
		}
		t.pivot(row, column)
	}
	// The dual solution is the objective row, in the columns of the slack variables.
	weights := make([]float64, m)
	for column, slack := range t.free {
		if slack >= 0 && t.rows[m][column] > tiny {
			weights[slack] = t.rows[m][column]
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// tiny is the size below which an entry of the tableau is rounding error.
const tiny = 1e-9

// tableau has the bounds in its last column and the objective in its last row.
// basic and free name the slack variable of each row and column, or hold -1.
type tableau struct {
	rows        [][]float64
	basic, free []int
}

// entering returns the column of the steepest edge, or -1 at the optimum.
func (t *tableau) entering() int {
	m := len(t.free)
	norms := make([]float64, m)
	for _, row := range t.rows[:m] {
		for j, x := range row[:m] {
			norms[j] += x * x
		}
	}
	best, steepest := -1, 0.0
	for j, cost := range t.rows[m][:m] {
		if slope := cost * cost / (1 + norms[j]); cost < -tiny && slope > steepest {
			best, steepest = j, slope
		}
	}
	return best
}

// leaving returns the row that the ratio test picks, or -1 if none bounds the column.
func (t *tableau) leaving(column int) int {
	best, least := -1, math.Inf(1)
	for i, row := range t.rows[:len(t.basic)] {
		if ratio := max(0, row[len(t.free)]) / row[column]; row[column] > tiny && ratio < least {
			best, least = i, ratio
		}
	}
	return best
}

func (t *tableau) pivot(row, column int) {
	pivot := t.rows[row]
	scale := 1 / pivot[column]
	pivot[column] = 1
	floats.Scale(scale, pivot)
	for i, other := range t.rows {
		if factor := other[column]; i != row && factor != 0 {
			other[column] = 0
			floats.AddScaled(other, -factor, pivot)
		}
	}
	t.basic[row], t.free[column] = t.free[column], t.basic[row]
}

// least returns the smallest of Σᵢ wᵢ·a[i][j] over the columns j.
func least(a [][]float64, weights []float64) float64 {
	chances := make([]float64, len(a))
	for i, w := range weights {
		floats.AddScaled(chances, w, a[i])
	}
	return min(1, floats.Min(chances))
}
