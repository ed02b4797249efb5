package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/simulate/switchboard"
	"github.com/mtcause/mtcause/shapley"
)

// budget is the most cases that either method gets.
const budget = 4000

// A race is how both methods did on one system.
type race struct {
	verdict
	// cases counts all that the loop ran.
	cases int
	// logInnocent is set if analyze names an innocent in the log that the loop leaves.
	logInnocent  bool
	loop, random misses
	shares       []share
}

// misses holds the sizes at which a method does not name exactly the guilty. Both
// methods are judged at the same sizes.
type misses []int

// A share says how far a reported one is from the truth, and if its interval holds that.
type share struct {
	off    float64
	inside bool
}

// trueShares returns the exact shares of the guilty switches. Faults have no switch
// in common, so they are independent.
func trueShares(s *switchboard.System) map[string]float64 {
	guilty := s.Guilty()
	violated := func(repaired []bool) float64 {
		holds := 1 - s.Noise
		for _, f := range s.Faults {
			chance := f.Chance
			for i, state := range f.When {
				chance *= s.Space.Variables[i].Chances[state]
				if repaired[slices.Index(guilty, s.Space.Variables[i].Name)] {
					chance = 0
				}
			}
			holds *= 1 - chance
		}
		return 1 - holds
	}
	before := violated(make([]bool, len(guilty)))
	shares := map[string]float64{}
	removed := func(repaired []bool) float64 { return before - violated(repaired) }
	for i, influence := range must(shapley.Enumerate(len(guilty), removed)) {
		shares[guilty[i]] = influence / before
	}
	return shares
}

// sizes returns the numbers of random cases that are analysed, each 15% above the last.
func sizes() (all []int) {
	for n := 8; n < budget; n = int(math.Ceil(1.15 * float64(n))) {
		all = append(all, n)
	}
	return append(all, budget)
}

func (k kind) race(rng *rand.Rand) (r race) {
	s := k.system(rng)
	findings := must(loop.Run(context.Background(), s.Space, s, loop.Options{Budget: budget, Seed: rng.Uint64()}))
	namedAfter := func(cases int) (names []string) {
		for _, c := range findings.Confirmed() {
			if c.After <= cases {
				names = append(names, c.Component)
			}
		}
		return names
	}
	r.loop = slices.DeleteFunc(sizes(), func(n int) bool { return slices.Equal(namedAfter(n), s.Guilty()) })
	r.verdict = judge(s, namedAfter(budget))
	r.cases = s.Cases
	truth := trueShares(s)
	for _, got := range findings.Invariants()[0].Suspects {
		const slack = 0.005 // shares are printed in whole percent
		want := truth[got.Component]
		inside := got.Interval[0]-slack <= want && want <= got.Interval[1]+slack
		r.shares = append(r.shares, share{math.Abs(got.Share - want), inside})
	}
	r.logInnocent = judgeLog(s, s.Drawn).innocent

	// After three right answers in a row, random switching counts as right for good.
	var random []loop.Outcome
	streak := 0
	for all := sizes(); streak < 3 && len(all) > 0; all = all[1:] {
		random = append(random, must(s.Run(context.Background(), make([]loop.Case, all[0]-len(random))))...)
		if judgeLog(s, random).right {
			streak++
		} else {
			streak = 0
			r.random = append(r.random, all[0])
		}
	}
	return r
}

func benchLoop() {
	header("fault", "exactly right", "names an innocent", "for 50%: loop", "random", "ratio",
		"for 95%: loop", "random", "ratio", "loop stops", "÷ random for 95%")
	var pooled []race
	for _, k := range mainKinds {
		races := each(k.name, *systems, k.race)
		pooled = append(pooled, races...)
		printRaces(k.name, k.faults > 0, races)
	}
	printRaces("**all of these**", true, pooled)
	for _, k := range otherKinds {
		races := each(k.name, (*systems+1)/2, k.race)
		pooled = append(pooled, races...)
		printRaces(k.name, k.faults > 0, races)
	}
	var shares []share
	for _, r := range pooled {
		shares = append(shares, r.shares...)
	}
	fmt.Printf("\nOver all %s systems the loop names an innocent in %s, and `analyze` on its log in %s. Shares are %.1f points from the truth on average, and %s of their intervals hold it.\n",
		wording.Count(len(pooled)), wording.Percent(rate(pooled, func(r race) bool { return r.innocent }), 1),
		wording.Percent(rate(pooled, func(r race) bool { return r.logInnocent }), 1),
		100*mean(shares, func(s share) float64 { return s.off }),
		percent(rate(shares, func(s share) bool { return s.inside })))
}

func printRaces(name string, faulty bool, races []race) {
	stop := mean(races, func(r race) float64 { return float64(r.cases) })
	counts := make([]string, 8)
	if faulty {
		steered := func(r race) misses { return r.loop }
		random := func(r race) misses { return r.random }
		for i, part := range []float64{0.5, 0.95} {
			ours := needed(races, steered, part)
			theirs := needed(races, random, part)
			copy(counts[3*i:], []string{cases(ours), cases(theirs), ratio(ours, theirs)})
		}
		counts[7] = ratio(stop, needed(races, random, 0.95))
	}
	counts[6] = cases(stop)
	right := rate(races, func(r race) bool { return r.right })
	innocent := rate(races, func(r race) bool { return r.innocent })
	row(append([]string{name, percent(right), percent(innocent)}, counts...)...)
}

// needed returns the least size at which a method is right on a part of the
// systems, or 0 if there is none.
func needed(races []race, method func(race) misses, part float64) float64 {
	for _, n := range sizes() {
		if rate(races, func(r race) bool { return !slices.Contains(method(r), n) }) >= part {
			return float64(n)
		}
	}
	return 0
}

func cases(n float64) string {
	if n == 0 {
		return "never"
	}
	return wording.Rounded(n)
}

func ratio(a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", a/b)
}
