package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/simulate/switchboard"
	"github.com/mtcause/mtcause/shapley"
)

// budget is the most cases that the loop gets.
const budget = 4000

// A race is how the loop and a peer did on one system.
type race struct {
	verdict
	// named counts the cases until the loop's last confirmation, and cases all that it ran.
	named, cases int
	peer         verdict
	peerCases    int
	// logInnocent is set if analyze names an innocent in the log that the loop leaves.
	logInnocent bool
	shares      []share
}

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
			if f.Rare {
				chance *= switchboard.RareShare // a system has at most one such fault
			}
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

// runLoop runs the loop on a system, and returns the names that it confirms.
func runLoop(s *switchboard.System, opts loop.Options) (findings *loop.Findings, names []string) {
	opts.Budget, opts.Seed, opts.Inputs = budget, s.Rand.Uint64(), s.HasInputs()
	findings = must(loop.Run(context.Background(), s.Space, s, opts))
	for _, c := range findings.Confirmed() {
		names = append(names, c.Component)
	}
	return findings, names
}

// againstRandom gives random switching twice the cases that the loop ran on the system.
func (k kind) againstRandom(rng *rand.Rand) (r race) {
	s := k.system(rng)
	findings, names := runLoop(s, loop.Options{})
	for _, c := range findings.Confirmed() {
		r.named = max(r.named, c.After)
	}
	r.verdict = judge(s, names)
	r.cases = s.Cases
	truth := trueShares(s)
	for _, got := range findings.Invariants()[0].Suspects {
		const slack = 0.005 // shares are printed in whole percent
		want := truth[got.Component]
		inside := got.Interval[0]-slack <= want && want <= got.Interval[1]+slack
		r.shares = append(r.shares, share{math.Abs(got.Share - want), inside})
	}
	r.logInnocent = judgeLog(s, s.Drawn).innocent
	r.peerCases = 2 * r.cases
	r.peer = judgeLog(s, must(s.Run(context.Background(), make([]loop.Case, r.peerCases))))
	return r
}

// deterministicMethods each name the guilty switches of a system whose verdicts repeat.
var deterministicMethods = []func(*switchboard.System) []string{
	deterministicLoop(true), ddminRepeated, ddminOnce, deterministicLoop(false),
}

func deterministicLoop(hasty bool) func(*switchboard.System) []string {
	return func(s *switchboard.System) []string {
		_, names := runLoop(s, loop.Options{Deterministic: true, Hasty: hasty})
		return names
	}
}

// benchDeterministic gives each method the same systems, and counts until it stops.
func benchDeterministic() {
	fmt.Println("Mean executions until the method stops, and how often it is exactly right and names an innocent.")
	header("fault", "`--deterministic`", "ddmin, repeated", "ddmin, once", "with `--budget`")
	for _, k := range chosen(deterministicKinds) {
		cells := []string{k.name}
		for _, method := range deterministicMethods {
			races := each(k.name, *systems, func(rng *rand.Rand) race {
				s := k.system(rng)
				found := judge(s, method(s))
				return race{verdict: found, cases: s.Cases}
			})
			cells = append(cells, fmt.Sprintf("%.1f (%s, %s)",
				mean(races, func(r race) float64 { return float64(r.cases) }),
				percent(rate(races, func(r race) bool { return r.right })),
				percent(rate(races, func(r race) bool { return r.innocent }))))
		}
		row(cells...)
	}
}

// chosen returns the kinds that -kind asks for.
func chosen(kinds []kind) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return !strings.Contains(k.name, *only) })
}

func benchLoop() {
	header("fault", "exactly right", "names an innocent", "named after", "stops after", "random: exactly right", "cases")
	var pooled []race
	for _, k := range chosen(slices.Concat(mainKinds, otherKinds)) {
		races := each(k.name, *systems, k.againstRandom)
		pooled = append(pooled, races...)
		printRaces(k.name, races)
	}
	printRaces("**all of these**", pooled)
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

func printRaces(name string, races []race) {
	row(name,
		percent(rate(races, func(r race) bool { return r.right })),
		percent(rate(races, func(r race) bool { return r.innocent })),
		fmt.Sprintf("%.1f", mean(races, func(r race) float64 { return float64(r.named) })),
		wording.Rounded(mean(races, func(r race) float64 { return float64(r.cases) })),
		percent(rate(races, func(r race) bool { return r.peer.right })),
		fmt.Sprintf("%.1f", mean(races, func(r race) float64 { return float64(r.peerCases) })))
}
