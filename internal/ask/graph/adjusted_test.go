package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/admg"
)

func TestAdjustmentsWithMarkedVariablesAgainstAllSubsets(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 1500 {
		g, names := dag.New(), []string{"a", "b", "c", "d", "e", "f", "g"}
		for i, name := range names {
			g.AddNode(name)
			for _, earlier := range names[:i] {
				if draw := rng.IntN(20); draw < 6 {
					g.AddEdge(earlier, name)
				} else if draw == 6 {
					g.AddBidirected(earlier, name)
				}
			}
		}
		rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		split := 3 + rng.IntN(2)
		x, y, required, free := names[:1], names[1:2], names[2:split], names[split:]

		var valid []int // as bits of free
		var want, got []string
		for bits := range 1 << len(free) {
			set := slices.Clone(required)
			for i, name := range free {
				if bits>>i&1 == 1 {
					set = append(set, name)
				}
			}
			slices.Sort(set)
			if ok, _ := dsep.IsAdjustment(g, x, y, set); ok && !slices.ContainsFunc(valid, func(less int) bool { return less&bits == less }) {
				valid = append(valid, bits)
				want = append(want, fmt.Sprint(set))
			}
		}
		for _, name := range required {
			store := (*admg.Graph)(g)
			store.SetAdjusted(store.Add(name), true)
		}
		answer, err := Pair{g, x, y}.Adjust(1 << len(free))
		if err != nil {
			t.Fatal(err)
		}
		for _, set := range answer.MinimalSets {
			got = append(got, fmt.Sprint(set))
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			g.WriteDagitty(t.Output())
			t.Fatalf("%v on %v with %v: got %v, want %v", x, y, required, got, want)
		}
	}
}
