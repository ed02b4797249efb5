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

// ranked returns the rows by falling score.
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

// components returns a reason that puts a count of components in a format.
func components(format string) func(float64) string {
	return func(n float64) string { return fmt.Sprintf(format, wording.Counted(int(n), "component")) }
}

func byTotal(t *logs.Table) []Place {
	ran := tally(t, func(state string) bool { return state != logs.Skipped })
	return ranked(t.Rows(), func(row int) float64 { return ran[row] }, components("runs %s"))
}

// byDifference counts the components that a case's executions ran in different states,
// or that only some of them ran.
func byDifference(t *logs.Table) ([]Place, error) {
	sets := tally(t, func(state string) bool { return len(parts(state)) > 1 })
	differing := func(row int) float64 { return sets[row] + float64(t.Uneven(row)) }
	places := ranked(t.Rows(), differing, components("its executions differ in %s"))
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

// byVerdicts scores 1 − Π f(p) over the invariants that a row checks, where p is the
// model's chance of a violation. So it takes the invariants to be independent.
func byVerdicts(t *logs.Table, r *rca.Result, f func(p float64) float64, reason func(float64) string) []Place {
	return ranked(t.Rows(), func(row int) float64 {
		product := 1.0
		for _, inv := range r.Invariants {
			if t.Column(inv.Name).State(row) != logs.NotLogged {
				product *= f(r.Risk(inv.Name, row))
			}
		}
		return 1 - product
	}, reason)
}

// byRisk scores the chance that a row violates any invariant.
func byRisk(t *logs.Table, r *rca.Result) []Place {
	return byVerdicts(t, r, func(p float64) float64 { return 1 - p },
		func(risk float64) string { return wording.Percent(risk, 0) + " chance of a violation" })
}

// byUncertainty scores 1 − Σp² over the joint verdict of a row's invariants: the Gini
// impurity of Feng and others' DeepGini.
func byUncertainty(t *logs.Table, r *rca.Result) []Place {
	return byVerdicts(t, r, func(p float64) float64 { return p*p + (1-p)*(1-p) },
		func(gini float64) string { return fmt.Sprintf("uncertainty %.2f", gini) })
}
