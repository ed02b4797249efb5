package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/render/picture"
)

func holds(p *picture.Picture, name string) bool {
	return slices.ContainsFunc(p.Nodes, func(n picture.Node) bool { return n.Name == name })
}

func TestThePictureCarriesAllTheBlameOfTheHeadlinesSuspect(t *testing.T) {
	r := oneBreaksMost(t, 9)
	p := r.Picture()
	carried := 0.0
	for _, a := range p.Arrows {
		if p.Nodes[a.From].Name == "part000" {
			carried += a.Blame
		}
	}
	if want := *r.Result.Ranking[0].Violations; !strings.HasPrefix(p.Title, "Fix part000") || carried < 0.99*want || carried > 1.01*want {
		t.Errorf("under %q, part000's arrows carry %s of %s", p.Title, wording.Rounded(carried), wording.Rounded(want))
	}
	for _, n := range r.Graph().Nodes {
		if !slices.Contains(r.Result.Graph.Nodes(), n.Name) {
			t.Errorf("the graph to be edited has the node %q", n.Name)
		}
	}
}

// The best repair need not have the most blame, so it can stand anywhere in the ranking.
func TestThePictureHoldsWhateverTheHeadlineNames(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {20, 0}, {20, 7}, {20, 19}} {
		res := crowd(t, 50, size[0])
		for i := range res.Ranking {
			res.Ranking[i].Baseline = new("skipped")
		}
		inv := &res.Invariants[min(size[1], size[0]-1)]
		best := analyze.Having(inv, notCleared...)[1]
		best.FixAlone = new(0.19)
		slices.Reverse(inv.FixOrder)
		p := Report{Result: res}.Picture()
		if !strings.HasPrefix(p.Title, "Fix "+best.Component+" ") && !strings.Contains(p.Title, best.Component+":") || !holds(p, best.Component) || !holds(p, inv.Name) {
			t.Errorf("%v: under %q, the picture has %v", size, p.Title, p.Nodes)
		}
	}
}

func TestThePictureOfAMatrixHoldsItsCondition(t *testing.T) {
	folder, opts := matrixReports(t, 20)
	if p := analysisOf(t, folder, opts).Picture(); !holds(p, "go") || !holds(p, "os") {
		t.Errorf("under %q, the picture has %v", p.Title, p.Nodes)
	}
}

func TestThePictureOfCodeHoldsItsLocation(t *testing.T) {
	const log = `{"case":"test_a","invariants":{"test":"fail"},"covered":{"a.py#f":[2],"a.py#g":[7]}}
{"case":"test_b","invariants":{"test":"pass"},"covered":{"a.py#g":[7]}}`
	p := analysisOf(t, saved(t, "log.jsonl", log), ingest.Options{}).Picture()
	if !strings.Contains(p.Title, "f (a.py:2)") || !holds(p, "f") || !holds(p, "test_a") || len(p.Nodes) != 3 || len(p.Arrows) != 2 {
		t.Errorf("under %q, the picture has %v and %v", p.Title, p.Nodes, p.Arrows)
	}
}

func TestALargeCallGraphKeepsTheNeighboursOfTheBlamed(t *testing.T) {
	calls := []calltree.Call{{Caller: "s1", Callee: "s39"}, {Caller: "s39", Callee: "s2"}}
	var services []picture.Node
	for i := range 40 {
		services = append(services, picture.Node{Name: "s" + wording.Count(i), Suspect: i == 39})
		calls = append(calls, calltree.Call{Caller: "s0", Callee: services[i].Name})
	}
	p := picture.CallGraph(services, calls, "", []string{"s30"})
	if len(p.Nodes) != 5 || !holds(p, "s30") || !holds(p, "s1") || !holds(p, "s2") || p.Caption != "Left out: 35 lesser services." {
		t.Error(p.Nodes, p.Caption)
	}
}
