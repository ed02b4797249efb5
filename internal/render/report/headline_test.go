package report

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/explain"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// mirrorOnly is the pipeline with one invariant, whose suspects are style, cartoon
// and glasses.
func mirrorOnly(t *testing.T) (*analyze.Result, *rca.Invariant) {
	res := pipeline(t, "style")
	res.Invariants = res.Invariants[1:]
	return res, &res.Invariants[0]
}

// putFirst ranks db above all others, in the last invariant and over all of them.
// If it is unassessable, the log shows it failing in every case.
func putFirst(t *testing.T, res *analyze.Result, status rca.Status) {
	inv := &res.Invariants[len(res.Invariants)-1]
	for i := range inv.Ranking {
		inv.Ranking[i].Rank++
	}
	for i := range res.Ranking {
		res.Ranking[i].Rank++
	}
	inv.Ranking = slices.Insert(inv.Ranking, 0, bystander(1, "db", status))
	res.Ranking = slices.Insert(res.Ranking, 0, rca.Overall{Rank: 1, Component: "db", Status: status})
	res.Graph.AddNode("db")
	if status == rca.Unassessable {
		var err error
		res.Table, err = simulate.Table([]logs.Case{{
			Components: map[string]string{"db": logs.Failed},
			Invariants: map[string]logs.Verdict{inv.Name: logs.Violated},
		}})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// demote makes every suspect of an invariant unclear.
func demote(inv *rca.Invariant) {
	inv.FixOrder = nil
	for _, c := range analyze.Having(inv, rca.Suspect) {
		c.Status = rca.Unclear
	}
}

var markupOrTag = regexp.MustCompile("(?s)<style>.*</style>|<script.*</script>|<[^>]*>|[*`|]")

// everyFormSays checks the words of the text, the Markdown and the web page.
func everyFormSays(t *testing.T, res *analyze.Result, want, never string) {
	t.Helper()
	for _, ext := range []string{".txt", ".md", ".html"} {
		var b strings.Builder
		if err := AnalysisFormats[ext](Report{Result: res}, &b); err != nil {
			t.Fatal(err)
		}
		words := strings.Join(strings.Fields(html.UnescapeString(markupOrTag.ReplaceAllString(b.String(), " "))), " ")
		if !regexp.MustCompile(want).MatchString(words) || regexp.MustCompile(never).MatchString(words) {
			t.Errorf("%s: want %q and no %q in\n%s", ext, want, never, words)
		}
	}
}

func TestALeadAboveTheSuspectsOpensTheAnswer(t *testing.T) {
	for status, want := range map[rca.Status]string{
		rca.Unclear:      "The best lead is db. Of the suspects, start with style: about 320",
		rca.Unassessable: "The best lead is db, which fails in every case. Of the suspects, start with style: about 320",
	} {
		one, _ := mirrorOnly(t)
		for _, res := range []*analyze.Result{one, pipeline(t, "style")} {
			putFirst(t, res, status)
			everyFormSays(t, res, want+`.* 1 db .*`+picture.StatusLabel(status)+` .*2 style`, "Fix style first")
			p := Report{Result: res}.Picture()
			isLead := func(n picture.Node) bool { return n.Name == "db" && strings.HasPrefix(n.Detail, "lead 1") }
			if !strings.HasPrefix(p.Title, want) || !slices.ContainsFunc(p.Nodes, isLead) {
				t.Errorf("the picture has the title %q and the nodes %v", p.Title, p.Nodes)
			}
		}
	}
}

func TestAClearedComponentIsNoRival(t *testing.T) {
	res, _ := mirrorOnly(t)
	putFirst(t, res, rca.Cleared)
	everyFormSays(t, res, "Fix style first", "best lead")
}

func TestTheOverallAnswerOpensWithTheTopSuspect(t *testing.T) {
	res := pipeline(t, "style")
	res.Invariants[1].Ranking[1].FixAlone = new(0.2)
	everyFormSays(t, res, "Most blame goes to style, but start with cartoon: about 400 of the 1,120", "Fix cartoon first")
}

func TestAFailureInEveryCaseLeadsWithoutSuspects(t *testing.T) {
	res, inv := mirrorOnly(t)
	demote(inv)
	inv.Factors = []rca.Factor{{Factor: "lighting", Effect: inv.Rate / 2, Best: rca.Clause{States: []string{"bright"}}}}
	putFirst(t, res, rca.Unassessable)
	everyFormSays(t, res, "The best lead is db, which fails in every case. .* add cases without it", "Fix|points to the factor")
}

func TestTwinsAreNamedTogether(t *testing.T) {
	res, inv := mirrorOnly(t)
	inv.Ranking[0].SameAs = []string{"denoise", "detect"}
	inv.Ranking[1].SameAs = []string{"glasses"}
	everyFormSays(t, res, `(fix order:|now 720 1) style, denoise or detect .?400.{1,24} cartoon or glasses .?0`, "style first")

	res = crowd(t, 20, 7)
	res.Invariants[6].Ranking[0].SameAs = []string{"part13"}
	if got := said(t, res); !strings.Contains(got, "relation006 200 20.0% fix part12 or part13 100") {
		t.Error(got)
	}
}

func TestNoComponentsFaultNeedsEveryComponentDecided(t *testing.T) {
	const blameless, open = `no component's fault: about 180 \(25%\)`, `not explained yet: about 180 \(25%\)`
	for status, c := range map[rca.Status]struct{ want, never, ofOneCase string }{
		rca.Cleared:      {blameless, "not explained", "The log pins this violation on no component."},
		rca.Unclear:      {open, "component's fault", "This violation is not explained yet."},
		rca.Unassessable: {open, "component's fault", "This violation is not explained yet."},
	} {
		res, inv := mirrorOnly(t)
		inv.Background = 0.09
		inv.Ranking[5] = bystander(4, "segment", status)
		everyFormSays(t, res, c.want, c.never)

		e := rca.Explanation{Invariant: inv.Name, Background: 0.9, Blame: []rca.Blame{{Component: "style", Share: 0.1}}}
		got := textOf(t, Explanation(&explain.Result{Case: "t1", Analysis: res.Result, Explanations: []rca.Explanation{e}}, shell.Call{}))
		if !strings.Contains(got, c.ofOneCase) || strings.Contains(got, "(no component)") != (status == rca.Cleared) {
			t.Errorf("%s: want %q in\n%s", status, c.ofOneCase, got)
		}
	}
}

func TestUncheckedCasesAreCounted(t *testing.T) {
	res, inv := mirrorOnly(t)
	everyFormSays(t, res, "720 of 2,000 cases", "not checked")
	res.Cases = 2150
	everyFormSays(t, res, "not checked in 150 of 2,150 cases", "Never checked")
	demote(inv)
	inv.Violations = inv.Checked
	everyFormSays(t, res, "Every case is violated.* not checked in 150 of 2,150 cases", "Never checked")
	inv.Violations = 0
	everyFormSays(t, res, `Never violated: mirror \(2,000 cases; 150 not checked\)`, "Never checked")

	res = crowd(t, 20, 7)
	res.Invariants[6].Checked = 900
	if got := said(t, res); !strings.Contains(got, "relation006 200 20.0% 100 fix part12") {
		t.Error(got)
	}
}

func TestMoreCasesAreAdvisedOnlyWhereTheyWouldTell(t *testing.T) {
	const advice = "(?i)more case|cases needed"
	res, inv := mirrorOnly(t)
	inv.Ranking[5].Status = rca.Unclear
	everyFormSays(t, res, "unclear", advice)
	demote(inv)
	everyFormSays(t, res, "Repeating the same cases would not help", advice)
	inv.Ranking[0].MoreCases = new(int64(40))
	everyFormSays(t, res, "(?i)About 40 more cases like these should blame or clear style.*(cases needed|more cases to be sure)", "Repeating")
	inv.Ranking[0].MoreCases = nil
	inv.Checked, inv.Violations = 1, 1
	everyFormSays(t, res, "One case cannot show a cause", advice)
}

func TestALeadForSlowTracesIsNotSaidToFail(t *testing.T) {
	res, inv := mirrorOnly(t)
	demote(inv)
	putFirst(t, res, rca.Unclear)
	inv.Name, inv.Ranking[0].Influence = calltree.Latency, new(0.1)
	res.Replay = &latency.Analysis{}
	if got := answerFor(res, inv).Lead; got != "No suspect yet. The best lead is db." {
		t.Errorf("got %q", got)
	}
}
