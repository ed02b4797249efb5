package repair

import (
	"math"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
)

func TestDirectSoloAgainstTheGame(t *testing.T) {
	for _, kind := range simulate.Kinds {
		if !slices.Contains([]string{"many", "together", "variant", "protective"}, kind.Name) {
			continue
		}
		table, err := simulate.Table(kind.Draw(1).Log())
		if err != nil {
			t.Fatal(err)
		}
		m := modelOf(t, table)
		if len(m.Players) == 0 {
			t.Errorf("%s has no players", kind.Name)
		}
		for _, p := range m.Players {
			for _, state := range m.Candidates(p.Var) {
				got := m.directSolo(p.Var, state)(m.params.Weights)
				want := m.compiledSolo(p.Var, state)(m.params.Weights)
				if math.Abs(got-want) > 1e-12 {
					t.Errorf("%s: holding %d at %d gains %v, want %v", kind.Name, p.Var, state, got, want)
				}
			}
		}
	}
}

// modelOf passes a simulated log through the stages up to this one.
func modelOf(t *testing.T, table *logs.Table) *Model {
	order, _, err := structure.NewOrder(table, nil)
	if err != nil {
		t.Fatal(err)
	}
	in := Input{Frame: cases.New(table, cases.Options{})}
	in.Graph = structure.New(in.Frame, order)
	in.Components = mechanism.NewComponents(t.Context(), in.Frame, in.Graph)
	in.Constraints = NewConstraints(in.Frame, in.Graph, in.Components)
	in.Verdicts = in.Frame.Verdicts(table.Column(simulate.Invariant))
	allowed := mechanism.Candidates(in.Frame, in.Graph, in.Verdicts, nil)
	in.Mechanism = mechanism.FitVerdict(t.Context(), in.Frame, in.Graph.Adjustments(simulate.Invariant), in.Verdicts, allowed)
	return New(t.Context(), in)
}
