package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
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
