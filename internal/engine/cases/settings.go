package cases

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
)

// fewValues is the most values of a numeric setting that are still taken as variants.
// So few are often versions, and every set of them can be tried.
const fewValues = 8

// outcomes are the states that are no variant.
var outcomes = []string{logs.Skipped, logs.OK, logs.Failed}

// stateCounts returns the cases in each state of a column.
func stateCounts(t *logs.Table, c *logs.Column) []float64 {
	counts := make([]float64, len(c.States()))
	for row := range t.Rows() {
		if state := c.State(row); state >= 0 {
			counts[state] += float64(t.Count(row))
		}
	}
	return counts
}

// orderSetting codes a component whose variants are many distinct numbers, and a few words at most:
// as ranges
// in rising order, each labelled by a value in it, and then the other states. It
// returns the code of each state s at s+1, and no cuts for any other column.
func orderSetting(t *logs.Table, c *logs.Column) (labels []string, code []uint8, cuts []float64) {
	states := c.States()
	if c.Role() != logs.Component || len(states) <= fewValues {
		return nil, nil, nil
	}
	values := make([]float64, len(states))
	var numbers, others []int
	for state, label := range states {
		if x, err := strconv.ParseFloat(label, 64); err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			others = append(others, state)
		} else {
			values[state] = x
			numbers = append(numbers, state)
		}
	}
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	// Versions such as 3.1 and 3.10 are one number, and so no setting.
	distinct := slices.CompactFunc(slices.Clone(numbers), func(a, b int) bool { return values[a] == values[b] })
	if len(distinct) < len(numbers) || len(numbers) <= fewValues || len(others) > fewValues {
		return nil, nil, nil
	}

	counts := stateCounts(t, c)
	sizes := make([]float64, len(numbers))
	for i, state := range numbers {
		sizes[i] = counts[state]
	}
	code = make([]uint8, len(states)+1)
	for i, bin := range stats.Bins(sizes, maxKept-len(others), stats.AtQuantiles) {
		code[numbers[i]+1] = uint8(bin)
		if int(bin) < len(labels) {
			continue
		}
		labels = append(labels, states[numbers[i]])
		if i > 0 {
			cuts = append(cuts, roundest(values[numbers[i-1]], values[numbers[i]]))
		}
	}
	for _, state := range others {
		code[state+1] = uint8(len(labels))
		labels = append(labels, states[state])
	}
	return labels, code, cuts
}

// outliers marks the states in which some invariant is violated far more often than in the
// whole log: at a level of 5% over all states and invariants, by Chernoff's bound exp(−G/2).
func outliers(t *logs.Table, c *logs.Column) []bool {
	const level = 0.05
	marked := make([]bool, len(c.States()))
	invariants := t.Names(logs.Invariant)
	needed := math.Log(float64(len(marked)*len(invariants)) / level)
	for _, name := range invariants {
		invariant := t.Column(name)
		violated := slices.Index(invariant.States(), logs.Violated)
		if violated < 0 {
			continue
		}
		checked := make([]float64, len(marked))
		violations := make([]float64, len(marked))
		var all stats.Stratum
		for row := range t.Rows() {
			state := c.State(row)
			verdict := invariant.State(row)
			if state < 0 || verdict < 0 {
				continue
			}
			n := float64(t.Count(row))
			checked[state] += n
			all.N += n
			if verdict == violated {
				violations[state] += n
				all.Y += n
			}
		}
		for state := range marked {
			table := stats.TwoByTwo(all.N, checked[state], all.Y, violations[state])
			marked[state] = marked[state] || table.Surplus() > 0 && table.GTest().Statistic/2 >= needed
		}
	}
	return marked
}
