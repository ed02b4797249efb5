package executions

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
)

// trial makes a log of pairs of 50 executions, each in at least 5 cases. A case
// is violated if it holds a wrong execution, except that noise flips verdicts.
func trial(seed uint64, wrong int, noise float64) (cases []logs.Case, culprits []string) {
	const executions, least = 50, 5
	rng := rand.New(rand.NewPCG(seed, 1))
	name := func(e int) string { return fmt.Sprint("e", e) }
	for _, e := range rng.Perm(executions)[:wrong] {
		culprits = append(culprits, name(e))
	}
	var uses [executions]int
	for a := range executions {
		for uses[a] < least {
			b := (a + 1 + rng.IntN(executions-1)) % executions
			uses[a]++
			uses[b]++
			violated := slices.Contains(culprits, name(a)) || slices.Contains(culprits, name(b))
			cases = append(cases, relation(violated != (rng.Float64() < noise), name(a), name(b)))
		}
	}
	return cases, culprits
}

func relation(violated bool, executions ...string) logs.Case {
	return logs.Case{Executions: executions, Invariants: map[string]logs.Verdict{"same": logs.Check(!violated)}}
}

func rank(t testing.TB, cases ...logs.Case) (*Result, error) {
	table, err := simulate.Table(cases)
	if err != nil {
		t.Fatal(err)
	}
	return Rank(table)
}

func mustRank(t testing.TB, cases ...logs.Case) *Result {
	res, err := rank(t, cases...)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// leading is the part of some logs in which the wrong executions are ranked
// strictly above all others.
func leading(t testing.TB, trials, wrong int, noise float64) float64 {
	hits := 0
	for seed := range uint64(trials) {
		cases, culprits := trial(seed, wrong, noise)
		ranked := mustRank(t, cases...).Executions
		if ranked[wrong].Rank > wrong && !slices.ContainsFunc(ranked[:wrong], func(e Execution) bool { return !slices.Contains(culprits, e.Execution) }) {
			hits++
		}
	}
	return float64(hits) / float64(trials)
}

func TestWrongExecutionsLead(t *testing.T) {
	if one, two := leading(t, 100, 1, 0), leading(t, 100, 2, 0); one < 1 || two < 0.92 {
		t.Errorf("one wrong execution leads in %v of logs, and two in %v", one, two)
	}
}

// BenchmarkLeading measures how often the ranking is right, over 1,000 logs.
func BenchmarkLeading(b *testing.B) {
	for _, noise := range []float64{0, 0.05} {
		for _, wrong := range []int{1, 2, 5} {
			b.Run(fmt.Sprintf("wrong=%d/noise=%v", wrong, noise), func(b *testing.B) {
				var part float64
				for b.Loop() {
					part = leading(b, 1000, wrong, noise)
				}
				b.ReportMetric(100*part, "%leading")
			})
		}
	}
}

func TestOrderOfCasesDoesNotMatter(t *testing.T) {
	cases, _ := trial(1, 2, 0.05)
	want := mustRank(t, cases...)
	slices.Reverse(cases)
	if got := mustRank(t, cases...); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhatCannotBeTold(t *testing.T) {
	many := relation(true, "a", "b")
	many.Count = 100_000
	res := mustRank(t, many, relation(false, "c", "d"))
	if a, b := res.Executions[0], res.Executions[1]; b.Rank != 1 || !(a.Suspicion > 0.4 && a.Suspicion < 0.9) || len(res.Warnings) != 1 {
		t.Errorf("a pair that is only compared with itself: %+v", res)
	}
	if e := mustRank(t, relation(false, "a", "b"), relation(false, "a", "c")).Executions; e[0].Suspicion != 0 || e[2].Rank != 1 {
		t.Errorf("no violation: %+v", e)
	}
	if _, err := rank(t, relation(true)); err == nil {
		t.Error("no error for a log without executions")
	}
}

func TestMessagesMatchEnumerationOnATree(t *testing.T) {
	// With 50 repeats, the product of an execution's messages passes 10¹⁰⁰.
	for _, repeats := range []float64{1, 50} {
		compareWithEnumeration(t, repeats)
	}
}

func compareWithEnumeration(t *testing.T, repeats float64) {
	const n = 5
	m := model{wrong: 0.1, caught: 0.8, leak: 0.05}
	groups := []*group{
		{members: []int{0, 1, 2}, held: 1, violated: 2 * repeats},
		{members: []int{2, 3}, held: 2},
		{members: []int{1, 4}, violated: repeats},
		{members: []int{4}, held: 1},
	}
	var wrong, right [n]float64
	for set := range 1 << n {
		p := 1.0
		for e := range n {
			p *= []float64{1 - m.wrong, m.wrong}[set>>e&1]
		}
		for _, g := range groups {
			chance := m.leak
			if slices.ContainsFunc(g.members, func(e int) bool { return set>>e&1 == 1 }) {
				chance = m.caught
			}
			p *= math.Pow(chance, g.violated) * math.Pow(1-chance, g.held)
		}
		for e := range n {
			wrong[e] += p * float64(set>>e&1)
			right[e] += p * float64(1-set>>e&1)
		}
	}
	b := newBeliefs(groups, n)
	for range 100 {
		b.sweep(m)
	}
	for e := range n {
		if got, want := b.evidence[e].Log()+logit(m.wrong), math.Log(wrong[e]/right[e]); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("execution %d: log odds %v, want %v", e, got, want)
		}
	}
}
