// Package reorder orders the cases of a log so that a re-run finds faults early.
//
// The orders by coverage are those of Rothermel, Untch, Chu and Harrold. Ties keep
// the order of the log.
package reorder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// The orders.
const (
	Total       = "total"
	Additional  = "additional"
	Uncertainty = "uncertainty"
	Risk        = "risk"
	Difference  = "difference"
)

// Orders lists them.
var Orders = []string{Total, Additional, Uncertainty, Risk, Difference}

// Place is a row of the log, and what earned it its place.
type Place struct {
	Row    int
	Score  float64
	reason func(score float64) string
}

// Order returns every row of a log once, the first to run first. It calls analyse
// only for the orders that need the model.
func Order(t *logs.Table, order string, analyse func() (*rca.Result, error)) ([]Place, error) {
	if len(t.Names(logs.Component)) == 0 {
		return nil, errors.New("the log has no components to order its cases by: log which ran")
	}
	switch order {
	case Total:
		return byTotal(t), nil
	case Additional:
		return byAdditional(t), nil
	case Difference:
		return byDifference(t)
	}
	result, err := analyse()
	if err != nil {
		return nil, err
	}
	if order == Risk {
		return byRisk(t, result), nil
	}
	return byUncertainty(t, result), nil
}

func ranked(rows int, score func(row int) float64, reason func(float64) string) []Place {
	places := make([]Place, rows)
	for row := range places {
		places[row] = Place{row, score(row), reason}
	}
	slices.SortStableFunc(places, func(a, b Place) int { return cmp.Compare(b.Score, a.Score) })
	return places
}

// tally counts, for each row, the components whose state passes a test.
func tally(t *logs.Table, counts func(state string) bool) []float64 {
	sums := make([]float64, t.Rows())
	for _, name := range t.Names(logs.Component) {
		column := t.Column(name)
		var counted []bool
		for _, state := range column.States() {
			counted = append(counted, counts(state))
		}
		for row := range sums {
			if state := column.State(row); state != logs.NotLogged && counted[state] {
				sums[row]++
			}
		}
	}
	return sums
}

func components(format string) func(float64) string {
	return func(n float64) string { return fmt.Sprintf(format, wording.Counted(int(n), "component")) }
}

func byTotal(t *logs.Table) []Place {
	ran := tally(t, func(state string) bool { return state != logs.Skipped })
	return ranked(t.Rows(), func(row int) float64 { return ran[row] }, components("runs %s"))
}

func byDifference(t *logs.Table) ([]Place, error) {
	sets := tally(t, func(state string) bool { return len(parts(state)) > 1 })
	places := ranked(t.Rows(), func(row int) float64 { return sets[row] + float64(t.Uneven(row)) }, components("its executions differ in %s"))
	if places[0].Score == 0 {
		return nil, errors.New(`no case's executions differ in a component: log each component's "execution" in event lines, or choose another order`)
	}
	return places, nil
}

// parts returns the states that a case's executions had. A name such as c++ is one.
func parts(state string) []string {
	if all := strings.Split(state, "+"); !slices.Contains(all, "") {
		return all
	}
	return []string{state}
}

// risks returns the model's chance of a violation for each invariant that a row checks.
func risks(t *logs.Table, r *rca.Result, row int) (chances []float64) {
	for _, inv := range r.Invariants {
		if t.Column(inv.Name).State(row) != logs.NotLogged {
			chances = append(chances, r.Risk(inv.Name, row))
		}
	}
	return chances
}

func byRisk(t *logs.Table, r *rca.Result) []Place {
	return ranked(t.Rows(), func(row int) float64 {
		holds := 1.0
		for _, p := range risks(t, r, row) {
			holds *= 1 - p
		}
		return 1 - holds
	}, func(risk float64) string { return wording.Percent(risk, 0) + " chance of a violation" })
}

// byUncertainty scores 1 − Σp² over the joint verdict of a row's invariants, taken
// to be independent: the Gini impurity of Feng and others' DeepGini.
func byUncertainty(t *logs.Table, r *rca.Result) []Place {
	return ranked(t.Rows(), func(row int) float64 {
		squares := 1.0
		for _, p := range risks(t, r, row) {
			squares *= p*p + (1-p)*(1-p)
		}
		return 1 - squares
	}, func(gini float64) string { return fmt.Sprintf("uncertainty %.2f", gini) })
}
