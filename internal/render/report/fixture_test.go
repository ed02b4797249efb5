package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/rca"
)

// markup is a component's name that must stay text.
const markup = `</script><img src=x onerror=alert(1)>`

func suspect(rank int, name string, influence, alone, rate float64, blamedFor string) rca.Component {
	return rca.Component{
		Rank: rank, Component: name, Status: rca.Suspect, BlamedFor: blamedFor, Baseline: new("skipped"),
		Influence: &influence, Interval: &rca.Interval{influence - 0.02, influence + 0.02}, Share: new(influence / rate),
		FixAlone: &alone, FixAloneInterval: &rca.Interval{alone - 0.02, alone + 0.02},
		AdjustmentSet: []string{}, Difference: &rca.Difference{States: []string{"ok"}, Raw: 2 * alone, Adjusted: new(2 * alone)},
	}
}

func bystander(rank int, name string, status rca.Status) rca.Component {
	c := rca.Component{Rank: rank, Component: name, Status: status}
	if status != rca.Unassessable {
		c.Influence, c.Share, c.Interval, c.AdjustmentSet = new(0.0), new(0.0), &rca.Interval{-0.002, 0.01}, []string{}
		c.Difference = &rca.Difference{States: []string{"ok"}, Raw: 0.004, Adjusted: new(0.004)}
	}
	return c
}

func when(cases, violations int64, clauses ...string) rca.Condition {
	c := rca.Condition{When: map[string]rca.Clause{}, Cases: cases, Violations: violations, Probability: float64(violations) / float64(cases), Examples: []string{"t3", "t17", "t40"}}
	for i := 0; i < len(clauses); i += 2 {
		c.When[clauses[i]] = rca.Clause{States: []string{clauses[i+1]}}
	}
	return c
}

func graphOf(t testing.TB, ends ...string) *dag.Graph {
	g := dag.New()
	for i := 0; i < len(ends); i += 2 {
		if err := g.AddEdge(ends[i], ends[i+1]); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// pipeline is the result for a small image pipeline, whose worst component has
// the given name.
func pipeline(t testing.TB, style string) *analyze.Result {
	detect := suspect(1, "detect", 0.15, 0.14, 0.2, "failing")
	detect.Baseline, detect.FailsWhen = new("ok"), []rca.Condition{when(600, 300, "lighting", "dark")}
	denoise := bystander(3, "denoise", rca.Cleared)
	denoise.AdjustmentSet = []string{"lighting"}
	denoise.Difference = &rca.Difference{States: []string{"ok"}, Raw: 0.31, Adjusted: new(0.002), Confounder: new("lighting")}
	blur := bystander(3, "glasses", rca.Unclear)
	blur.MoreCases = new(int64(1500))
	overall := func(rank int, name string, n float64) rca.Overall {
		return rca.Overall{Rank: rank, Component: name, Violations: &n, Status: rca.Suspect, Baseline: new("skipped")}
	}
	res := &rca.Result{
		Version: 1, Cases: 2000, Verdicts: `Verdicts: "fail" is violated and "pass" is held.`,
		Ranking: []rca.Overall{overall(1, style, 374), overall(2, "detect", 300), overall(3, "cartoon", 173), overall(3, "glasses", 173),
			overall(5, "segment", 80), {Rank: 6, Component: "denoise", Violations: new(0.0), Status: rca.Cleared}},
		Invariants: []rca.Invariant{{
			Name: "brightness", Checked: 2000, Violations: 400, Rate: 0.2, ModelRate: 0.2, Background: 0.01,
			Ranking: []rca.Component{detect, suspect(2, "segment", 0.04, 0.035, 0.2, "failing"), blur, denoise,
				bystander(3, style, rca.Cleared), bystander(3, "cartoon", rca.Cleared)},
			FixOrder:   []rca.Step{{Component: "detect", Left: 0.06}, {Component: "segment", Left: 0.01}},
			Conditions: []rca.Condition{when(390, 380, "segment", "failed")},
			Factors:    []rca.Factor{{Factor: "lighting", Effect: 0.16, Best: rca.Clause{States: []string{"bright"}}}},
		}, {
			Name: "mirror", Checked: 2000, Violations: 720, Rate: 0.36, ModelRate: 0.36,
			Ranking: []rca.Component{suspect(1, style, 0.187, 0.16, 0.36, "running"),
				suspect(2, "cartoon", 0.0865, 0.159, 0.36, "running with glasses"), suspect(2, "glasses", 0.0865, 0.159, 0.36, "running with cartoon"),
				bystander(4, "denoise", rca.Cleared), bystander(4, "detect", rca.Cleared), bystander(4, "segment", rca.Cleared)},
			FixOrder:   []rca.Step{{Component: style, Left: 0.2}, {Component: "cartoon", Left: 0}},
			Conditions: []rca.Condition{when(1000, 520, style, "ok"), when(500, 420, "cartoon", "ok", "glasses", "ok")},
		}},
		Graph: graphOf(t, "lighting", "detect", "lighting", "denoise", "detect", "segment", "segment", "brightness",
			style, "mirror", "cartoon", "mirror", "glasses", "mirror"),
	}
	warnings := warning.List{{Code: "thin", Message: style + " was seldom skipped on dark photos; add such cases"}}
	return &analyze.Result{Result: res, Warnings: warnings}
}

// crowd is a result in which invariant i has the suspects 2i and 2i+1.
func crowd(t testing.TB, components, invariants int) *analyze.Result {
	res := &rca.Result{Version: 1, Cases: 1000, Graph: dag.New()}
	for c := range components {
		o := rca.Overall{Rank: c + 1, Component: fmt.Sprintf("part%d", c), Violations: new(0.0), Status: rca.Cleared}
		if c < 2*invariants {
			o.Violations, o.Status = new(100.0), rca.Suspect
		}
		res.Ranking = append(res.Ranking, o)
		res.Graph.AddNode(o.Component)
	}
	for i := range invariants {
		inv := rca.Invariant{Name: fmt.Sprintf("relation%03d", i), Checked: 1000, Violations: 200, Rate: 0.2, ModelRate: 0.2}
		for j, o := range res.Ranking[2*i : 2*i+2] {
			inv.Ranking = append(inv.Ranking, suspect(1, o.Component, 0.1, 0.1, 0.2, "running"))
			inv.FixOrder = append(inv.FixOrder, rca.Step{Component: o.Component, Left: 0.1 * float64(1-j)})
			inv.Conditions = append(inv.Conditions, when(200, 100, o.Component, "ok"))
			if err := res.Graph.AddEdge(o.Component, inv.Name); err != nil {
				t.Fatal(err)
			}
		}
		for c, o := range res.Ranking {
			if c/2 != i {
				inv.Ranking = append(inv.Ranking, rca.Component{Rank: 3, Component: o.Component, Status: rca.Cleared})
			}
		}
		res.Invariants = append(res.Invariants, inv)
	}
	return &analyze.Result{Result: res}
}

func textOf(t *testing.T, p *page.Page) string {
	t.Helper()
	var b strings.Builder
	if err := p.WriteText(&b, page.TerminalOf(&b)); err != nil {
		t.Fatal(err)
	}
	return b.String()
}
