package main

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/plan/next"
	"github.com/mtcause/mtcause/internal/simulate/switchboard"
)

// benchNext adds two plans of 30 cases to a log of 40, or else 60 random cases.
func benchNext() {
	const first, plans, size = 40, 2, 30
	header("fault", "right before", "after plans", "after random cases", "an innocent after plans")
	for _, k := range slices.Concat(mainKinds[1:], otherKinds[:1]) {
		results := each(k.name, *systems, func(rng *rand.Rand) [3]verdict {
			s := k.system(rng)
			start := must(s.Run(context.Background(), make([]loop.Case, first)))
			planned := slices.Clone(start)
			for range plans {
				planned = append(planned, follow(s, planned, size)...)
			}
			random := slices.Concat(start, must(s.Run(context.Background(), make([]loop.Case, plans*size))))
			return [3]verdict{judgeLog(s, start), judgeLog(s, planned), judgeLog(s, random)}
		})
		right := func(i int) string { return percent(rate(results, func(r [3]verdict) bool { return r[i].right })) }
		innocent := rate(results, func(r [3]verdict) bool { return r[1].innocent })
		row(k.name, right(0), right(1), right(2), wording.Percent(innocent, 0))
	}
}

// follow runs the plan for a log. Random cases make up for a plan that is empty.
func follow(s *switchboard.System, log []loop.Outcome, size int) []loop.Outcome {
	table := must(s.Log(log))
	cases := make([]loop.Case, size)
	for i, c := range next.Plan(table, analyse(table), next.Options{Cases: size, Rand: s.Rand}).Cases {
		cases[i].Row = s.Space.Row(experiment.Setting{Components: c.Components})
	}
	return must(s.Run(context.Background(), cases))
}
