package rca

import (
	"fmt"
	"math"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
)

const (
	// The nodes that add up the log-odds of a logistic leak hold multiples of oddsStep.
	// Rounding each sum at random keeps its mean, and adds at most oddsStep²/4 to its variance.
	oddsStep = 0.125
	// maxOddsStates bounds their states; a wider range gets a larger step.
	maxOddsStates = 128
)

// A summand is a node's part in the log-odds, for each of its states.
type summand struct {
	node   string
	values []float64
}

// addVerdict adds the invariant: a noisy-OR, of which a logistic leak is one more cause.
func (e *exporter) addVerdict(invariant string) {
	verdict := e.noisyOR(e.fit.Model)
	if e.fit.Leak != nil {
		const leak = "(leak)"
		e.addLeak(leak, e.summands())
		verdict.Conditions = append(verdict.Conditions, bayesnet.Condition{When: map[string][]string{leak: {"yes"}}, Probability: 1})
	}
	e.add(invariant, []string{logs.Held, logs.Violated}, verdict)
}

// summands lists the parts of the leak's log-odds. The case comes first, with all
// that the factors' groups leave out.
func (e *exporter) summands() []summand {
	leak := e.fit.Leak
	rest := make([]float64, len(e.rows))
	for i, row := range e.rows {
		rest[i] = leak.LogOdds(leak.Class(row))
	}
	all := []summand{{caseNode, rest}}
	for v := range e.frame.Vars {
		if leak.Term(v) == nil {
			continue
		}
		groups := e.groups[v]
		values := make([]float64, groups.Groups)
		for group := range values {
			values[group] = leak.Slope * e.frame.Mean(v, groups.States(group), leak.Term(v))
		}
		for i, row := range e.rows {
			rest[i] -= values[groups.Of[e.frame.Code(v, row)]]
		}
		all = append(all, summand{e.frame.Vars[v].Name(), values})
	}
	for k := 1; leak.Holds(k); k++ {
		name := fmt.Sprintf("(term %d)", k)
		e.addHolds(name, e.fit.Conditions[k])
		all = append(all, summand{name, []float64{0, leak.Weights[k]}})
	}
	return all
}

// addLeak adds a chain of nodes with the running sum of some summands, and a last one that
// is "yes" with the logistic of that sum. One table over them all would be exponential.
func (e *exporter) addLeak(name string, summands []summand) {
	span := 0.0
	for _, s := range summands {
		span += slices.Max(s.values) - slices.Min(s.values)
	}
	step := max(oddsStep, span/maxOddsStates)

	// State i of the latest sum stands for lowest + i·step.
	var latest []string
	lowest := 0.0
	sums := 1
	for n, s := range summands {
		least := slices.Min(s.values)
		states := make([]string, sums+int((slices.Max(s.values)-least)/step)+1)
		for i := range states {
			states[i] = fmt.Sprint(i)
		}
		table := bayesnet.Table{Parents: append(latest, s.node)}
		for sum := range sums {
			for _, value := range s.values {
				below, part := math.Modf((value - least) / step)
				row := make([]float64, len(states))
				row[sum+int(below)] = 1 - part
				row[sum+int(below)+1] = part
				table.Rows = append(table.Rows, row)
			}
		}
		latest = []string{fmt.Sprintf("(log-odds %d)", n+1)}
		e.add(latest[0], states, table)
		lowest += least
		sums = len(states)
	}

	table := bayesnet.Table{Parents: latest}
	for sum := range sums {
		chance := noisyor.Chance(noisyor.Softplus(lowest + float64(sum)*step))
		table.Rows = append(table.Rows, []float64{1 - chance, chance})
	}
	e.add(name, noYes, table)
}
