package report

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

// said is a report's text with its layout taken out.
func said(t *testing.T, res *analyze.Result) string {
	return strings.Join(strings.Fields(textOf(t, Report{Result: res}.Page())), " ")
}

func TestWhatAReportSays(t *testing.T) {
	withoutSuspects := func(inv *rca.Invariant, statuses ...rca.Status) {
		inv.FixOrder, inv.Conditions, inv.Ranking = nil, nil, nil
		for i, status := range statuses {
			inv.Ranking = append(inv.Ranking, bystander(i+1, string(rune('a'+i)), status))
		}
	}
	for name, c := range map[string]struct {
		change func(*rca.Invariant)
		want   []string
		never  string
	}{
		"the answer leads": {func(*rca.Invariant) {}, []string{
			"mirror: violated in 720 of 2,000 cases (36.0%) Fix style first: about 320 violations would go away (95% interval 280–360).",
			"fix order: style (400 violations left), then cartoon (0 left)", "cartoon runs and glasses runs 500 84% 84% t3, t17"}, "Turn on"},
		"protective": {func(inv *rca.Invariant) { inv.Ranking[0].Protective = true },
			[]string{"Turn on style first", "turn on style (400 violations left)"}, "Fix"},
		"a step that gains nothing": {func(inv *rca.Invariant) { inv.FixOrder = append(inv.FixOrder, rca.Step{Component: "glasses"}) },
			[]string{"then cartoon (0 left)"}, "then glasses"},
		"the first fix is not the largest share": {func(inv *rca.Invariant) {
			inv.Ranking[1].FixAlone = new(0.2)
			slices.Reverse(inv.FixOrder)
		}, []string{"Most blame goes to style, but start with cartoon: about 400", "Fixing only style would remove about 320."}, " first"},
		"twins": {func(inv *rca.Invariant) { inv.Ranking[0].SameAs = []string{"twin"} },
			[]string{"Fix style or twin first", "run them separately"}, "Fix style first"},
		"a baseline for each value": {func(inv *rca.Invariant) {
			inv.Ranking[0].BaselineBy = &rca.BaselineBy{Factor: "lighting", Baselines: map[string]string{"dark": "ok", "bright": "skipped"}}
		}, []string{"style is best skipped where lighting is bright and ok where lighting is dark"}, "NaN"},
		"a variant": {func(inv *rca.Invariant) { inv.Ranking[0].Baseline = new("v2") }, []string{"worked as well as v2", "best variant"}, "NaN"},
		"ended":     {func(inv *rca.Invariant) { inv.Conditions[0].Ended = true }, []string{"style runs (ended)", "may be fixed already"}, "NaN"},
		"degrees": {func(inv *rca.Invariant) { inv.MeanDegree, inv.Ranking[0].DegreeInfluence = new(0.25), new(0.125) },
			[]string{"mean degree 0.25", "320 0.125"}, "NaN"},
		"a degree without more violations": {func(inv *rca.Invariant) { inv.MeanDegree, inv.Ranking[3].DegreeInfluence = new(0.25), new(0.125) },
			[]string{"adding to the mean degree: denoise (0.125)"}, "NaN"},
		"no violation": {func(inv *rca.Invariant) { inv.Violations = 0 }, []string{"No violation in 2,000 cases"}, "Fix"},
		"not checked":  {func(inv *rca.Invariant) { inv.Violations, inv.Checked = 0, 0 }, []string{"No invariant was checked", "Never checked: mirror"}, "No violation"},
		"all violated": {func(inv *rca.Invariant) {
			withoutSuspects(inv, rca.Unclear, rca.Unclear)
			inv.Violations = inv.Checked
		}, []string{"Every case is violated"}, "Look at"},
		"one case": {func(inv *rca.Invariant) {
			withoutSuspects(inv, rca.Unassessable)
			inv.Violations, inv.Checked = 1, 1
		}, []string{"violated in the only case", "One case cannot show a cause."}, "Fix"},
		"a thin log": {func(inv *rca.Invariant) {
			withoutSuspects(inv, rca.Unclear, rca.Unclear)
			inv.Ranking[0].MoreCases = new(int64(40))
		}, []string{"No suspect", "only a lead", "The best lead is a.", "About 40 more cases"}, "Fix"},
		"all cleared": {func(inv *rca.Invariant) { withoutSuspects(inv, rca.Cleared, rca.Unassessable) },
			[]string{"No component that varies in this log accounts for a tenth of them.", "what never varied (b)"}, "Fix"},
	} {
		res := pipeline(t, "style")
		res.Invariants = res.Invariants[1:]
		c.change(&res.Invariants[0])
		got := said(t, res)
		for _, want := range c.want {
			if !strings.Contains(got, want) || strings.Contains(got, c.never) {
				t.Errorf("%s: want %q and no %q in\n%s", name, want, c.never, got)
			}
		}
		var html strings.Builder
		if err := (Report{Result: res}).WriteHTML(&html); err != nil || strings.Contains(html.String(), "NaN") || strings.Contains(html.String(), "ZgotmplZ") {
			t.Errorf("%s: the web page is broken: %v", name, err)
		}
	}
}

func TestOverallAnswer(t *testing.T) {
	res := pipeline(t, "style")
	for _, want := range []string{
		"Fix style first: about 320 of the 1,120 violations would go away (95% interval 280–360).",
		"neither blamed nor cleared: glasses; about 1,500 more cases like these should decide it", "denoise looks guilty only because of lighting: the violation rate is +31.0 percentage points when it runs, but +0.2 allowing for lighting",
		"detect fails in 50% of its runs when lighting is dark", "lighting bright 320", "warning: style was seldom",
	} {
		if got := said(t, res); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
	// A repair that differs between invariants has no gain that could be added up.
	res.Ranking[0].Baseline = new("v2")
	if got := overallAnswer(res).Lead; got != "Fix style first: it is to blame for about 374 of the 1,120 violations." {
		t.Error(got)
	}
}

func TestLargeResultsStayReadable(t *testing.T) {
	for _, size := range [][2]int{{10_000, 3}, {300, 60}} {
		r := Report{Result: crowd(t, size[0], size[1])}
		lines := strings.Split(textOf(t, r.Page()), "\n")
		if len(lines) > 130 || slices.ContainsFunc(lines, func(line string) bool { return wording.Width(line) > 100 }) {
			t.Errorf("%v: the text has %d lines, or a wide one", size, len(lines))
		}
		// The page holds every component's row of every invariant, and little else that grows.
		var html bytes.Buffer
		if err := r.WriteHTML(&html); err != nil || html.Len() > 40*size[0]*size[1]+250*size[0]+15_000*size[1] {
			t.Errorf("%v: the web page has %d bytes, %v", size, html.Len(), err)
		}
	}
}

func TestAllLeavesNothingOut(t *testing.T) {
	got := textOf(t, Report{Result: crowd(t, 60, 25), All: true}.Page())
	if strings.Count(got, "Fix part") != 26 || strings.Count(got, "part59") != 25 || strings.Contains(got, " more") {
		t.Error(got)
	}
}

func TestPicturePrunesAndSaysSo(t *testing.T) {
	p := Report{Result: crowd(t, 300, 10)}.Picture()
	if want := "Left out: 8 lesser suspects, 280 cleared components and 4 invariants."; len(p.Nodes) != 18 || p.Caption != want {
		t.Errorf("%d nodes; %s", len(p.Nodes), p.Caption)
	}
}

func TestBlameAddsUpAlongAPath(t *testing.T) {
	p := Report{Result: pipeline(t, "style")}.Picture()
	got := map[string]string{}
	for _, a := range p.Arrows {
		got[p.Nodes[a.From].Name+" "+p.Nodes[a.To].Name] = wording.Rounded(a.Blame)
	}
	if got["detect segment"] != "300" || got["segment brightness"] != "380" || got["lighting detect"] != "0" || p.Caption != "" {
		t.Error(got, p.Caption)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "-x": "'-x", "a;+b": "a;'+b", "\t=1": `\t=1`, `顔, "x"`: `顔, "x"`,
	} {
		var b bytes.Buffer
		if err := (Report{Result: pipeline(t, name)}).WriteCSV(&b); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&b).ReadAll()
		if err != nil || len(rows) != 13 {
			t.Fatalf("%d rows, %v", len(rows), err)
		}
		if got := rows[7][:9]; !slices.Equal(got, []string{"mirror", "2000", "720", "1", want, "suspect", "0.187", "0.167", "0.207"}) {
			t.Errorf("%q: got %q", name, got)
		}
	}
}

func TestADoubtStandsUnderTheAnswerThatItConcerns(t *testing.T) {
	about := func(code, invariant string, subjects ...string) warning.Warning {
		return warning.Warning{Code: code, Invariant: invariant, Subjects: subjects}
	}
	for _, c := range []struct {
		warning            warning.Warning
		mirror, brightness bool
	}{
		{about("unknown-order", "brightness", "detect", "load"), false, true},
		{about("unknown-order", "brightness", "segment", "load"), false, false},
		{about("held-out", "mirror"), true, false},
		{about("graph-rejected", ""), true, true},
		{about("repair-unseen", "mirror", "style"), false, false},
	} {
		res := pipeline(t, "style")
		res.Warnings = warning.List{c.warning}
		var got []bool
		for _, a := range []answer{overallAnswer(res), answerFor(res, &res.Invariants[1]), answerFor(res, &res.Invariants[0])} {
			got = append(got, slices.ContainsFunc(a.More, func(s sentence) bool { return s.Caution }))
		}
		if want := []bool{c.mirror, c.mirror, c.brightness}; !slices.Equal(got, want) {
			t.Errorf("%v: cautions %v, want %v", c.warning, got, want)
		}
	}
}

func TestACautionFollowsTheSubjectsAndNotTheMessage(t *testing.T) {
	many := []string{"b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "style"}
	for name, c := range map[string]struct {
		suspect  string
		subjects []string
		want     bool
	}{
		"a name that is part of a word": {"a", []string{"cartoon", "glasses"}, false},
		"a name cut from a long list":   {"style", many, true},
	} {
		res := pipeline(t, c.suspect)
		message := "mirror: too few cases tell " + wording.List(c.subjects, "and", 6) + " apart"
		res.Warnings = warning.List{{Code: "look-alike", Message: message, Invariant: "mirror", Subjects: c.subjects}}
		if got := said(t, res); strings.Contains(got, "Caution: too few cases") != c.want {
			t.Errorf("%s: want a caution: %v, in\n%s", name, c.want, got)
		}
	}
}

func TestAFactorOutweighsALead(t *testing.T) {
	res := pipeline(t, "style")
	res.Invariants = res.Invariants[:1]
	inv := &res.Invariants[0]
	inv.FixOrder, inv.Ranking = nil, inv.Ranking[3:4]
	inv.Ranking[0].Status = rca.Unclear
	got := said(t, res)
	for _, want := range []string{"the log points to the factor lighting", "1 denoise +31.0 points when it runs, but +0.2 allowing for lighting"} {
		if !strings.Contains(got, want) || strings.Contains(got, "best lead") {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestBlameAvoidsArrowsWithoutEffect(t *testing.T) {
	r := Report{Result: pipeline(t, "style")}
	for _, from := range []string{"detect", "denoise"} {
		if err := r.Result.Graph.AddEdge(from, "brightness"); err != nil {
			t.Fatal(err)
		}
	}
	p := r.Picture()
	if want := "Left out: 2 arrows along which the log shows no effect."; len(p.Arrows) != 7 || p.Caption != want {
		t.Errorf("%d arrows; %s", len(p.Arrows), p.Caption)
	}
	if g := r.Graph(); len(g.Arrows) != 9 || g.Caption != "" {
		t.Errorf("the graph has %d arrows; %s", len(g.Arrows), g.Caption)
	}
}

func TestAComparisonSaysWhichWayTheRatesWent(t *testing.T) {
	changed := func(by float64) compare.Invariant {
		return compare.Invariant{Change: by, Inputs: by, Interval: rca.Interval{by - 0.05, by + 0.05}}
	}
	for want, invariants := range map[string][]compare.Invariant{
		"the violation rate rose":                   {changed(0.2), changed(-0.01)},
		"the violation rate fell":                   {changed(-0.2), changed(0.01)},
		"some violation rates rose and others fell": {changed(0.2), changed(-0.2)},
	} {
		if got := comparisonVerdict(&compare.Result{Invariants: invariants}); !strings.Contains(got, want+" because of "+otherInputs) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
