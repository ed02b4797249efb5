package cases

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
)

func build(t *testing.T, cases []logs.Case) (*logs.Table, *Frame) {
	t.Helper()
	table, err := simulate.Table(cases)
	if err != nil {
		t.Fatal(err)
	}
	return table, New(table, Options{})
}

// Whatever was collapsed and merged, each case must read back from its row.
func TestEveryCaseReadsBack(t *testing.T) {
	for seed := range uint64(20) {
		s := simulate.New(seed, 300)
		s.Number("size")
		choice := s.Factor("device", simulate.Even("x", "y", "z"))
		for _, device := range []string{"x", "y", "z"} {
			s.Component(simulate.Even(logs.Skipped)).Where(choice.Is(device), simulate.Even(logs.OK, "v2"))
		}
		first := s.Component(simulate.On(0.5))
		s.Component(simulate.Even(logs.Skipped)).Where(first.Ran(), simulate.Even("twin"))
		s.Component(simulate.On(0.3)).Fails(0.2)
		s.Violates(0.3)
		cases := s.Log()
		table, f := build(t, cases)
		if len(f.Vars) != 5 {
			t.Fatalf("seed %d: %d variables, want two factors, a choice, twins and one more", seed, len(f.Vars))
		}

		violated := make([]float64, len(f.Rows))
		for i, c := range cases {
			for name, want := range c.Components {
				v, _ := f.Find(name)
				members := f.Vars[v].Members
				if got := members[slices.IndexFunc(members, func(m Member) bool { return m.Name == name })].States[f.Code(v, f.RowOf[i])]; got != want {
					t.Fatalf("seed %d: %s is %s in case %d, want %s", seed, name, got, i, want)
				}
			}
			v, _ := f.Find("size")
			edges := slices.Concat([]float64{math.Inf(-1)}, f.Vars[v].Cuts, []float64{math.Inf(1)})[f.Code(v, f.RowOf[i]):]
			if x, _ := table.Column("size").Range(i); x <= edges[0] || x > edges[1] {
				t.Fatalf("seed %d: %v lies outside its range %v", seed, x, edges[:2])
			}
			if c.Invariants[simulate.Invariant] == logs.Violated {
				violated[f.RowOf[i]]++
			}
		}
		if got := f.Verdicts(table.Column(simulate.Invariant)).Violated; !slices.Equal(got, violated) {
			t.Fatalf("seed %d: the violations are %v, want %v", seed, got, violated)
		}
	}
}

func TestRarestStatesArePooled(t *testing.T) {
	var cases []logs.Case
	for i := range 400 {
		cases = append(cases, logs.Case{Count: int64(1 + i), Components: map[string]string{"model": fmt.Sprint("v", i)}, Invariants: map[string]logs.Verdict{"v": logs.Held}})
	}
	_, f := build(t, cases)
	labels := f.Vars[0].Members[0].States
	if !slices.Equal(f.Pooled, []string{"model"}) || labels[f.Code(0, f.RowOf[0])] != OtherStates || labels[f.Code(0, f.RowOf[399])] != "v399" {
		t.Errorf("pooled %v, and kept %v", f.Pooled, labels)
	}
}
