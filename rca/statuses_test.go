package rca_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// These logs are not of the model's form, or their cases are not independent.

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// drawn is group for one case, which violates with some chance.
func drawn(rng *rand.Rand, fields string, risk float64) string {
	return group(fields, int(rng.Float64()+risk), 1)
}

func TestFamiliesOfAnotherForm(t *testing.T) {
	t.Parallel()
	var framed, missed, culprits int
	for _, family := range simulate.Families {
		if family.Name == "rare" {
			continue // its logs are long
		}
		system := family.Draw(1000)
		truth := system.Truth()
		for _, c := range analyze(t, tabulate(t, system.Log()), rca.Options{Graph: system.Graph()}).Invariant.Ranking {
			share := truth.Influence[c.Component] / truth.Rate
			switch {
			case share == 0 && c.Status == rca.Suspect:
				framed++
			case share >= 0.15 && c.Status == rca.Cleared:
				t.Errorf("%s: %s is cleared with a share of %.2f", family.Name, c.Component, share)
			case share >= 0.15:
				culprits++
				if c.Status != rca.Suspect {
					missed++
				}
			}
		}
	}
	// At the promised 5%, more than two of these logs would be framed once in twenty times.
	if framed > 2 || missed > culprits/10 {
		t.Errorf("%d innocents are suspects, and %d of %d culprits are not", framed, missed, culprits)
	}
}

func TestDeclaredConfoundersStayInTheSet(t *testing.T) {
	traits := []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}
	all := "{" + strings.Join(traits, " ") + "}"
	g := graph(t, "digraph { "+all+" -> idle; "+all+" -> v; idle -> v }")
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 9))
		var lines []string
		for range 1200 {
			var factors []string
			load := -5.0
			for _, trait := range traits {
				has := rng.IntN(2)
				load += float64(has)
				factors = append(factors, fmt.Sprintf(`%q:%t`, trait, has == 1))
			}
			runs := rng.Float64() < logistic(load/2)
			fields := fmt.Sprintf(`"factors":{%s},"components":{"idle":%t}`, strings.Join(factors, ","), runs)
			lines = append(lines, drawn(rng, fields, logistic(load/3-1)))
		}
		o := analyze(t, read(t, lines...), rca.Options{Graph: g})
		o.wantSuspects()
		if set := o.component("idle").AdjustmentSet; !slices.Equal(set, traits) {
			t.Fatalf("the adjustment set is %v", set)
		}
	}
}

func TestFailingTogetherBlamesTheFirst(t *testing.T) {
	line := func(state string, violations, cases int) string {
		return group(fmt.Sprintf(`"components":{"z":%q,"m":%[1]q,"a":%[1]q},"after":{"m":["z"],"a":["m"]}`, state), violations, cases)
	}
	o := analyzeLines(t, line("failed", 150, 150), line("ok", 0, 850))
	o.wantSuspects("z")
	o.wantFigures("z", 0.15, 0.15)
	if same := o.component("z").SameAs; len(same) > 0 {
		t.Errorf("z is the same as %v", same)
	}
}

func TestWhatAlwaysFailsRanksAboveItsHeirs(t *testing.T) {
	line := func(app string, violations, cases int) string {
		return group(fmt.Sprintf(`"components":{"store":"failed","app":%q},"after":{"app":["store"]}`, app), violations, cases)
	}
	for _, lines := range [][]string{{line("ok", 0, 70), line("failed", 30, 30)}, {line("failed", 100, 100)}} {
		o := analyzeLines(t, lines...)
		o.wantSuspects()
		ranks := []int{o.component("store").Rank, o.component("app").Rank, o.overall("store").Rank, o.overall("app").Rank}
		if !slices.Equal(ranks, []int{1, 2, 1, 2}) {
			t.Errorf("the ranks of store and app, and their overall ranks, are %v", ranks)
		}
	}
}

func TestHelpersAreNoSuspects(t *testing.T) {
	o := analyzeLines(t, states(``, 0, 200), states(`"parse":1,"trim":1,"open":1`, 40, 40),
		states(`"trim":1`, 0, 8), states(`"open":1`, 0, 12))
	o.wantSuspects("parse")
	if rank := o.component("parse").Rank; rank != 1 {
		t.Errorf("parse has rank %d", rank)
	}
}

// run draws cases with ids, in which only "bug" matters.
func run(seed uint64, cases int) (fields []string, violated []int) {
	rng := rand.New(rand.NewPCG(seed, 10))
	for i := range cases {
		bug := rng.IntN(2)
		on := []string{fmt.Sprintf(`"bug":%d`, bug)}
		for idle := range 8 {
			on = append(on, fmt.Sprintf(`"idle%d":%d`, idle, rng.IntN(2)))
		}
		fields = append(fields, fmt.Sprintf(`"case":"c%d","components":{%s}`, i, strings.Join(on, ",")))
		violated = append(violated, int(rng.Float64()+0.1+0.4*float64(bug)))
	}
	return fields, violated
}

func TestCopiesChangeNoStatusAndNoInterval(t *testing.T) {
	fields, violated := run(1, 200)
	var lines []string
	for i := range fields {
		lines = append(lines, group(fields[i], violated[i], 1))
	}
	once := analyzeLines(t, lines...)
	often := analyzeLines(t, slices.Repeat(lines, 9)...)
	often.wantSuspects("bug")
	often.wantWarning("copies", "1,600 repeat")
	if often.Checked != 9*once.Checked || often.Conditions[0].Cases != 9*once.Conditions[0].Cases {
		t.Errorf("%d cases were checked, and %d meet the condition", often.Checked, often.Conditions[0].Cases)
	}
	for _, c := range once.Invariant.Ranking {
		often.wantStatus(c.Component, c.Status)
		often.near("the upper end for "+c.Component, &often.component(c.Component).Interval[1], c.Interval[1], 1e-9)
	}
}

func TestRepeatsThatSeldomDifferFrameNobody(t *testing.T) {
	for seed := range uint64(8) {
		fields, violated := run(seed, 200)
		var lines []string
		for i := range fields {
			lines = append(lines, slices.Repeat([]string{group(fields[i], violated[i], 1)}, 7)...)
			if i%40 == 0 {
				lines = append(lines, group(fields[i], 1-violated[i], 1))
			}
		}
		analyzeLines(t, lines...).wantSuspects("bug")
	}
}

func TestRepeatsOfOneFlakyCaseAreEvidence(t *testing.T) {
	var lines []string
	for i := range 200 {
		lines = append(lines, group(`"case":"login","components":{"cache":0}`, 0, 1))
		lines = append(lines, group(`"case":"login","components":{"cache":1}`, min(i%4, 1)^1, 1))
	}
	analyzeLines(t, lines...).wantSuspects("cache")
}

func TestNothingIsClearedIfNoCaseHolds(t *testing.T) {
	o := analyzeLines(t, states(`"a":1`, 300, 300), states(`"b":1`, 300, 300), states(`"a":1,"b":1`, 300, 300), states(``, 300, 300))
	for _, name := range []string{"a", "b"} {
		o.wantStatus(name, rca.Unclear)
		if got := o.overall(name).Status; got != rca.Unclear {
			t.Errorf("%s is %s overall", name, got)
		}
	}
}

func TestRareStateIsNotPooledAway(t *testing.T) {
	var lines []string
	for i := range 400 {
		lines = append(lines, states(fmt.Sprintf(`"font":"f%d"`, i), i%7/6, 30))
	}
	o := analyzeLines(t, append(lines, states(`"font":"zapf"`, 9, 9))...)
	o.wantConditions("font is zapf")
	o.wantSuspects("font")
}

func TestNumericSettingGetsAThreshold(t *testing.T) {
	for _, values := range []int{20, 600} {
		var lines []string
		for value := range values {
			lines = append(lines, states(fmt.Sprintf(`"batch":%d`, 100+value), 4*(value*4/values/3), 10))
		}
		o := analyzeLines(t, lines...)
		o.wantSuspects("batch")
		o.wantInfluence("batch", 0.1)
		clause := o.Conditions[0].When["batch"]
		o.near("the threshold", clause.Above, float64(99+values*3/4), 2)
		var baseline int
		if _, err := fmt.Sscan(*o.component("batch").Baseline, &baseline); err != nil || baseline > 100+values/2 {
			t.Errorf("the baseline is %s, which is not well below the threshold", *o.component("batch").Baseline)
		}
	}
}

func TestVersionsAreNoSetting(t *testing.T) {
	var lines []string
	for minor := range 13 {
		lines = append(lines, states(fmt.Sprintf(`"python":"3.%d"`, minor), 20*(minor/10), 50))
	}
	analyzeLines(t, lines...).wantConditions("python is 3.10 or 3.11 or 3.12")
}

func TestOwnGraphGivesTheSameAnswer(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 11))
	var lines []string
	for input := range 50 {
		hard := rng.Float64()
		for range 60 {
			bug, lure := rng.IntN(2), rng.Float64() < hard
			fields := fmt.Sprintf(`"input":"i%d","components":{"bug":%d,"lure":%t}`, input, bug, lure)
			lines = append(lines, drawn(rng, fields, 0.4*hard+0.2*float64(bug)))
		}
	}
	table := read(t, lines...)
	first := analyze(t, table, rca.Options{})
	first.wantSuspects("bug")
	again := analyze(t, table, rca.Options{Graph: first.Graph})
	again.wantSuspects("bug")
	if got, want := again.component("lure").AdjustmentSet, first.component("lure").AdjustmentSet; len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("the adjustment set is %v, and was %v", got, want)
	}
}

func unchecked(components string, cases int) string { return verdicts(components, "", cases) }

func TestLostPassesFrameNobody(t *testing.T) {
	o := analyzeLines(t, states(`"slow":0`, 200, 2000), states(`"slow":1`, 200, 1000), unchecked(`"slow":1`, 1000))
	o.wantStatus("slow", rca.Unclear)
	o.wantWarning("unchecked", "slow")
}

func TestLostViolationsClearNobody(t *testing.T) {
	o := analyzeLines(t, states(`"crash":0`, 1000, 10000), states(`"crash":1`, 900, 9000), unchecked(`"crash":1`, 1000))
	o.wantStatus("crash", rca.Unclear)
}

func TestVerdictsLostAtRandomChangeNothing(t *testing.T) {
	analyzeLines(t, states(`"a":0`, 100, 1000), states(`"a":1`, 200, 1000), unchecked(`"a":0`, 5000), unchecked(`"a":1`, 5000)).wantSuspects("a")
}

func TestCasesOfAnotherTestAreNotLost(t *testing.T) {
	analyzeLines(t, states(`"a":0`, 100, 1000), states(`"a":1`, 300, 1000), verdicts(`"a":0`, `"w":1`, 5000)).wantSuspects("a")
}

func TestExhaustiveGridNeedsNoMoreCases(t *testing.T) {
	var lines []string
	for mix := range 16 {
		lines = append(lines, states(fmt.Sprintf(`"a":%d,"b":%d,"c":%d,"d":%d`, mix&1, mix>>1&1, mix>>2&1, mix>>3), mix/14, 1))
	}
	asks := func(c rca.Component) bool { return c.MoreCases != nil }
	if whole := analyzeLines(t, lines...).Invariant.Ranking; slices.ContainsFunc(whole, asks) {
		t.Error("the whole grid asks for more cases")
	}
	if part := analyzeLines(t, lines[3:]...).Invariant.Ranking; !slices.ContainsFunc(part, asks) {
		t.Error("a part of the grid asks for no more cases")
	}
}

func TestFrontDoor(t *testing.T) {
	// u makes x likelier and violates by itself; x acts only by calling up m.
	for _, harm := range []float64{0.4, 0} {
		var lines []string
		chance := func(p float64, yes int) float64 { return []float64{1 - p, p}[yes] }
		for mix := range 8 {
			u, x, m := mix&1, mix>>1&1, mix>>2
			cases := 40000 * 0.5 * chance(0.2+0.6*float64(u), x) * chance(0.1+0.7*float64(x), m)
			risk := 1 - (1-0.3*float64(u))*(1-harm*float64(m))
			lines = append(lines, states(fmt.Sprintf(`"x":%d,"m":%d`, x, m), int(math.Round(cases*risk)), int(math.Round(cases))))
		}
		o := analyze(t, read(t, lines...), rca.Options{Graph: graph(t, "dag { u [latent]; u -> x; u -> v; x -> m -> v }")})
		if harm == 0 {
			o.wantSuspects()
			continue
		}
		o.wantSuspects("m", "x")
		// Where x ran, u held in 80% of cases, and m would run in 70 points fewer.
		o.near("fix alone of x", o.component("x").FixAlone, 0.5*0.7*harm*(1-0.8*0.3), 0.002)
		if slices.ContainsFunc(o.Warnings, func(w rca.Warning) bool { return w.Code == "unidentifiable" }) {
			t.Errorf("the warnings are %v", o.Warnings)
		}
	}
}

func TestRiskOfARowThatTheTableLacks(t *testing.T) {
	o := analyzeLines(t, states(`"a":0`, 10, 100), states(`"a":1`, 50, 100))
	if got := []float64{o.Risk("v", -1), o.Risk("v", 4), o.Risk("w", 0)}; slices.Max(got) != 0 || o.Risk("v", 3) == 0 {
		t.Errorf("the risks are %v, and %v for the last row", got, o.Risk("v", 3))
	}
}

func TestRefutedComponentHasNoInfluenceOnTheDegree(t *testing.T) {
	var lines []string
	for _, row := range denoisedInTheDark {
		for _, lighting := range []string{row.lighting, "null"} {
			for degree, count := range []int{row.cases - row.bad, row.bad} {
				if count > 0 {
					lines = append(lines, fmt.Sprintf(`{"factors":{"lighting":%s},"components":{"denoise":%d},"invariants":{"v":{"degree":%d}},"count":%d}`+"\n",
						lighting, row.denoise, degree, count))
				}
			}
		}
	}
	o := analyzeLines(t, lines...)
	o.near("its influence on the degree", o.component("denoise").DegreeInfluence, 0, 0)
}

// tolerance returns the chance that the errors of three steps and of the input's size pass a limit.
func tolerance(on [3]int, size int) float64 {
	return logistic(1.8*float64(on[0]) + 1.1*float64(on[1]) + 0.6*float64(on[2]) + 0.15*float64(size) - 5)
}

func TestAnalysisAndNetworkAgreeOnASmoothSystem(t *testing.T) {
	const sizes = 20
	var lines []string
	// rate is the true one, with the first step or the size forced if they are not negative.
	rate := func(first, forcedSize int) (sum float64) {
		for mix := range 8 * sizes {
			on, size := [3]int{mix & 1, mix >> 1 & 1, mix >> 2 & 1}, mix>>3
			if first >= 0 {
				on[0] = first
			}
			if forcedSize >= 0 {
				size = forcedSize
			}
			sum += tolerance(on, size) / (8 * sizes)
		}
		return sum
	}
	for mix := range 8 * sizes {
		on, size := [3]int{mix & 1, mix >> 1 & 1, mix >> 2 & 1}, mix>>3
		fields := fmt.Sprintf(`"factors":{"size":%d},"components":{"a":%d,"b":%d,"c":%d}`, size, on[0], on[1], on[2])
		lines = append(lines, group(fields, int(math.Round(200*tolerance(on, size))), 200))
	}
	o := analyzeLines(t, lines...)
	o.wantConditions("a is ok", "b is ok", "c is ok")
	o.near("fix alone of a", o.component("a").FixAlone, rate(-1, -1)-rate(0, -1), 0.002)
	o.near("the effect of size", &o.Factors[0].Effect, rate(-1, -1)-rate(-1, 1), 0.005)

	network, err := o.Network("v")
	if err != nil {
		t.Fatal(err)
	}
	smallest := network.States("size")[0]
	for _, c := range []struct {
		do   map[string]string
		want float64
	}{{nil, rate(-1, -1)}, {map[string]string{"a": logs.Skipped}, rate(0, -1)}, {map[string]string{"a": logs.OK}, rate(1, -1)}, {map[string]string{"size": smallest}, rate(-1, 1)}} {
		p, err := network.Query("v", c.do, nil)
		if err != nil {
			t.Fatal(err)
		}
		o.near(fmt.Sprint("the rate under ", c.do), new(p.Probability(logs.Violated)), c.want, 0.004)
	}
}

func TestConjunctionIsNotWrittenAsALeak(t *testing.T) {
	// The pair's harm grows a little with the size, which a leak with huge weights could follow.
	var lines []string
	for mix := range 4 * 10 {
		a, b, size := mix&1, mix>>1&1, mix>>2
		lines = append(lines, group(fmt.Sprintf(`"factors":{"size":%d},"components":{"a":%d,"b":%d}`, size, a, b), a*b*(22+size), 50))
	}
	analyzeLines(t, lines...).wantConditions("a is ok and b is ok")
}

func TestRepeatsAtOtherTimesOrHostsFrameNobody(t *testing.T) {
	for _, run := range []string{`"time":%d`, `"factors":{"host":"h%d"}`} {
		for seed := range uint64(4) {
			rng := rand.New(rand.NewPCG(seed, 12))
			var lines []string
			for i := range 120 {
				mix, violated := rng.IntN(64), rng.IntN(3)/2
				on := fmt.Sprintf(`"a":%d,"b":%d,"c":%d,"d":%d,"e":%d,"f":%d`, mix&1, mix>>1&1, mix>>2&1, mix>>3&1, mix>>4&1, mix>>5)
				for day := range 7 {
					lines = append(lines, group(fmt.Sprintf(`"input":"i%d",`+run+`,"components":{%s}`, i%20, day, on), violated, 1))
				}
			}
			analyzeLines(t, lines...).wantSuspects()
		}
	}
}

func TestSuspectOfOneInvariantIsNotClearedOverall(t *testing.T) {
	for violations := 6; violations < 12; violations++ {
		var lines []string
		for a := range 2 {
			fields := func(g int) string { return fmt.Sprintf(`"a":%d,"g":%d`, a, g) }
			lines = append(lines, verdicts(fields(0), `"p":1,"q":1,"r":1`, 500-a*violations), verdicts(fields(1), `"p":0,"q":0,"r":1`, 500))
		}
		o := analyzeLines(t, append(lines, verdicts(`"a":1,"g":0`, `"p":1,"q":1,"r":0`, violations))...)
		if o.of("r").component("a").Status == rca.Suspect && o.overall("a").Status == rca.Cleared {
			t.Errorf("with %d violations, a is a suspect for r and cleared overall", violations)
		}
	}
}

func TestStateThatIsNeverCheckedIsNotCleared(t *testing.T) {
	for _, violations := range []int{0, 500} {
		o := analyzeLines(t, states(`"m":"v1"`, violations, 5000), states(`"m":"v2"`, violations, 5000), unchecked(`"m":"v3"`, 3000))
		o.wantStatus("m", rca.Unclear)
		o.wantWarning("unchecked", "m")
	}
}

func TestCrashUnderAnotherNameLosesTheVerdict(t *testing.T) {
	analyzeLines(t, states(`"a":0`, 200, 2000), states(`"a":1`, 200, 800), verdicts(`"a":1`, `"whole":0`, 1200)).wantSuspects()
}

func TestHelpersStayBelowTheCulprit(t *testing.T) {
	table := read(t, states(``, 0, 200), states(`"parse":1,"trim":1,"twin":1`, 80, 80), states(`"trim":1`, 0, 4))
	for _, opts := range []rca.Options{{}, {Graph: graph(t, "digraph { trim -> {parse twin} -> v }")}} {
		o := analyze(t, table, opts)
		o.wantSuspects("parse", "twin")
		if c := o.component("trim"); c.Rank != 3 || len(c.SameAs) > 0 {
			t.Errorf("trim has rank %d, like %v", c.Rank, c.SameAs)
		}
	}
}

func TestRepeatsOfFewInputsAreExplained(t *testing.T) {
	var lines []string
	for i := range 6 {
		lines = append(lines, group(fmt.Sprintf(`"input":"i%d","components":{"a":%d}`, i/2, i%2), 50*(i%2), 50))
	}
	analyzeLines(t, lines...).wantWarning("repeats", "300 cases weigh like about 6")
}

func TestSettingWithAWordTakesAnyValueAsBaseline(t *testing.T) {
	lines := []string{states(`"batch":"auto"`, 0, 100)}
	for value := range 600 {
		lines = append(lines, states(fmt.Sprintf(`"batch":%d`, 100+value), 4*(value/450), 10))
	}
	o := analyze(t, read(t, lines...), rca.Options{Baselines: map[string]string{"batch": "200.5"}})
	o.near("the threshold", o.Conditions[0].When["batch"].Above, 549, 2)
	o.wantSuspects("batch")
}
