package study

import (
	"math"
	"slices"
	"testing"

	system "github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/internal/simulate"
)

func TestDirectSoloAgainstTheGame(t *testing.T) {
	for _, kind := range simulate.Kinds {
		if !slices.Contains([]string{"many", "together", "variant", "protective", "smooth"}, kind.Name) {
			continue
		}
		table, err := simulate.Table(kind.Draw(1).Log())
		if err != nil {
			t.Fatal(err)
		}
		order, _, err := system.NewOrder(table, nil)
		if err != nil {
			t.Fatal(err)
		}
		sys := system.New(t.Context(), table, order, nil)
		m := New(t.Context(), sys, simulate.Invariant, sys.Verdicts(table.Column(simulate.Invariant)), Givens{}).Model
		if len(m.Players) == 0 {
			t.Errorf("%s has no players", kind.Name)
		}
		for _, p := range m.Players {
			for _, state := range m.study.Candidates(p.Var) {
				if got, want := m.directSolo(p.Var, state)(m.params.Weights), m.compiledSolo(p.Var, state)(m.params.Weights); math.Abs(got-want) > 1e-12 {
					t.Errorf("%s: holding %d at %d gains %v, want %v", kind.Name, p.Var, state, got, want)
				}
			}
		}
	}
}
