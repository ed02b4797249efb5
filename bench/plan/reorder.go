package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/plan/reorder"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

const (
	suiteCases, suiteComponents, suiteFaults = 300, 60, 4
	// area is the number of components that belong to one feature.
	area = 10
)

// A suiteCase holds the components that its source and its follow-up execute.
type suiteCase [2][suiteComponents]bool

// newSuite returns cases that each test one feature, and touch little else.
// Features are unequally popular, and follow-ups stray unequally far.
func newSuite(rng *rand.Rand) []suiteCase {
	suite := make([]suiteCase, suiteCases)
	for i := range suite {
		u := rng.Float64()
		feature := int(u * u * suiteComponents / area)
		depth := 0.1 + 0.6*rng.Float64()
		stray := 0.6 * rng.Float64()
		for c := range suiteComponents {
			chance := 0.02
			if c/area == feature {
				chance = depth
			}
			suite[i][0][c] = rng.Float64() < chance
			suite[i][1][c] = suite[i][0][c]
			if rng.Float64() < stray {
				suite[i][1][c] = rng.Float64() < chance
			}
		}
	}
	return suite
}

// A suiteFault lies in one component, or in two of one feature.
type suiteFault struct {
	components [2]int
	// both is its chance to show when both executions meet it, and one when one does.
	both, one float64
}

// newFaults returns faults that show less when both executions meet them, by a factor.
func newFaults(rng *rand.Rand, cancelling float64) (faults []suiteFault) {
	for range suiteFaults {
		c := rng.IntN(suiteComponents)
		chance := 0.2 + 0.8*rng.Float64()
		f := suiteFault{[2]int{c, c}, chance * cancelling, chance}
		if rng.IntN(2) == 0 {
			f.components[1] = c/area*area + rng.IntN(area)
		}
		faults = append(faults, f)
	}
	return faults
}

// shown returns, for each fault, whether each case shows it in one run.
func shown(suite []suiteCase, faults []suiteFault, rng *rand.Rand) (shows [][]bool) {
	for _, f := range faults {
		var by []bool
		for _, c := range suite {
			met := 0
			for _, ran := range c {
				if ran[f.components[0]] && ran[f.components[1]] {
					met++
				}
			}
			by = append(by, rng.Float64() < []float64{0, f.one, f.both}[met])
		}
		shows = append(shows, by)
	}
	return shows
}

// suiteLog returns the log of a run, told in event lines.
func suiteLog(suite []suiteCase, shows [][]bool) *logs.Table {
	var lines bytes.Buffer
	for i, c := range suite {
		for execution, ran := range c {
			for component := range ran {
				if ran[component] {
					fmt.Fprintf(&lines, `{"case":"t%d","execution":"e%d","component":"c%d"}`+"\n", i, execution, component)
				}
			}
		}
		held := !slices.ContainsFunc(shows, func(by []bool) bool { return by[i] })
		fmt.Fprintf(&lines, `{"case":"t%d","invariant":"relation","verdict":%t}`+"\n", i, held)
	}
	return must(logs.Read(&lines, "suite", logs.Options{}))
}

// apfd returns the average percentage of faults detected: the area under the curve
// of the part of the faults found against the part of the suite run.
func apfd(rows []int, shows [][]bool) float64 {
	sum, found := 0.0, 0.0
	for _, by := range shows {
		if first := slices.IndexFunc(rows, func(row int) bool { return by[row] }); first >= 0 {
			sum += float64(first) + 0.5
			found++
		}
	}
	return 1 - sum/max(found, 1)/float64(len(rows))
}

// benchReorder orders a suite by the log of one run, and scores the next run.
func benchReorder() {
	orders := append([]string{"random"}, reorder.Orders...)
	header(slices.Concat([]string{"faults in the next run"}, orders)...)
	for _, scene := range []struct {
		name       string
		fresh      bool
		cancelling float64
	}{
		{"the same", false, 1}, {"new ones", true, 1}, {"new ones that mostly cancel out", true, 0.1},
	} {
		results := each(scene.name, *systems, func(rng *rand.Rand) []float64 {
			suite := newSuite(rng)
			faults := newFaults(rng, scene.cancelling)
			table := suiteLog(suite, shown(suite, faults, rng))
			if scene.fresh {
				faults = newFaults(rng, scene.cancelling)
			}
			result := analyse(table)
			analysed := func() (*rca.Result, error) { return result, nil }
			shows := shown(suite, faults, rng)
			scores := []float64{apfd(rng.Perm(len(suite)), shows)}
			for _, order := range reorder.Orders {
				var rows []int
				for _, p := range must(reorder.Order(table, order, analysed)) {
					rows = append(rows, p.Row)
				}
				scores = append(scores, apfd(rows, shows))
			}
			return scores
		})
		cells := []string{scene.name}
		for i := range orders {
			score := mean(results, func(scores []float64) float64 { return scores[i] })
			cells = append(cells, fmt.Sprintf("%.1f", 100*score))
		}
		row(cells...)
	}
}
