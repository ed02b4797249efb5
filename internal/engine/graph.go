package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
)

// MaxTwins bounds the members of one variable that get an arrow, or that one component
// lists as its look-alikes. Those would otherwise grow with the square of a group's size.
const MaxTwins = 200

// causalGraph joins the known order, the ties that the data show, and the arrows of
// the fitted mechanisms.
func causalGraph(ctx context.Context, invariants []*Invariant) *dag.Graph {
	// In a suite each has its own frame, and the largest shows the ties best.
	first := slices.MaxFunc(invariants, func(a, b *Invariant) int { return cmp.Compare(a.Stages.Frame.Cases, b.Stages.Frame.Cases) }).Stages
	var arrows [][2]string
	var anchors []int
	for _, inv := range invariants {
		in := inv.Stages
		point := func(conditions []coded.Condition, to string) {
			for _, l := range slices.Concat(conditions...) {
				if in.Frame.Vars[l.Var].CausesOf != "" {
					continue // the user's graph has the hidden cause itself
				}
				members := in.Frame.Vars[l.Var].MembersIn(l.States)
				for _, m := range members[:min(len(members), MaxTwins)] {
					v, _ := first.Frame.Find(m.Column)
					anchors = append(anchors, v)
					arrows = append(arrows, [2]string{m.Column, to})
				}
			}
		}
		point(in.Mechanism.Fit.Conditions, in.Verdicts.Invariant)
		for v := range in.Frame.Vars {
			whole := []coded.Condition{{{Var: v, States: in.Frame.Seen(v)}}}
			if in.Mechanism.Fit.Leak.Term(v) != nil {
				point(whole, in.Verdicts.Invariant)
			}
		}
		// A factor that may stand for a component stays a possible cause.
		for f := range inv.Findings.All() {
			for _, v := range f.Confounders() {
				point([]coded.Condition{{{Var: v, States: in.Frame.Seen(v)}}}, in.Verdicts.Invariant)
			}
		}
		if in.Owner != "" && in.Verdicts.Checked > 0 {
			arrows = append(arrows, [2]string{in.Owner, in.Verdicts.Invariant})
		}
		for _, p := range in.Model.Players {
			name := in.Frame.Vars[p.Var].Name()
			point(in.Model.Node(p.Var).Conditions(), name)
			if failing := inv.Failing(inv.Findings.Of(p)); failing != nil {
				point(failing.Failure.Conditions, name)
			}
		}
	}

	g := first.Graph.DAG(ctx, anchors, arrows)
	for _, inv := range invariants {
		g.AddNode(inv.Stages.Verdicts.Invariant)
	}
	return g
}

// Failing returns the mechanism of a suspect whose failures have one, or nil.
func (inv *Invariant) Failing(f *evidence.Finding) *mechanism.Component {
	variable := &inv.Stages.Frame.Vars[f.Var]
	if f.Status != evidence.Suspect || !variable.Fails() || variable.Choice() {
		return nil
	}
	return inv.Stages.Components.Of(f.Var)
}
