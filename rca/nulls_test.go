package rca_test

import (
	"fmt"
	"testing"

	"github.com/mtcause/mtcause/rca"
)

// In denoisedInTheDark, dark inputs violate, and also call up the innocent denoise.
var denoisedInTheDark = []struct {
	lighting            string
	denoise, bad, cases int
}{{`"dark"`, 1, 450, 900}, {`"dark"`, 0, 50, 100}, {`"bright"`, 1, 0, 100}, {`"bright"`, 0, 0, 900}}

func TestUnloggedFactorFramesNobody(t *testing.T) {
	var lines []string
	for _, row := range denoisedInTheDark {
		for _, lighting := range []string{row.lighting, "null"} {
			lines = append(lines, group(fmt.Sprintf(`"factors":{"lighting":%s},"components":{"denoise":%d}`, lighting, row.denoise), row.bad, row.cases))
		}
	}
	o := analyzeLines(t, lines...)
	o.wantSuspects()
	o.wantWarning("confounded", "do not log lighting")
}

func TestStateLostInACrashFramesNobody(t *testing.T) {
	o := analyzeLines(t, states(`"a":0,"b":0`, 0, 1000), states(`"a":0,"b":1`, 0, 1000),
		states(`"a":1,"b":0`, 300, 900), states(`"a":1,"b":1`, 300, 900), states(`"a":1,"b":null`, 200, 200))
	o.wantSuspects("a")
	o.wantInfluence("a", 0.2)
}

func TestMissingFactorCanBeTheTrigger(t *testing.T) {
	var lines []string
	for _, camera := range []string{`"x"`, `"y"`, "null"} {
		for rotate := range 2 {
			violations := 0
			if camera == "null" {
				violations = 600 * rotate
			}
			lines = append(lines, group(fmt.Sprintf(`"factors":{"camera":%s},"components":{"rotate":%d}`, camera, rotate), violations, 1000))
		}
	}
	analyzeLines(t, lines...).wantSuspects("rotate")
}

func TestChoiceThatIsNotAlwaysLogged(t *testing.T) {
	o := analyzeLines(t, states(`"cpu":null,"gpu":null,"tpu":null`, 12, 60), states(`"cpu":1`, 0, 1000), states(`"gpu":1`, 400, 1000), states(`"tpu":1`, 200, 1000))
	o.wantSuspects("gpu", "tpu")
	o.wantStatus("cpu", rca.Cleared)
	o.wantInfluence("tpu", 200.0/3060)
}

func TestTwinsButForAFewNulls(t *testing.T) {
	o := analyzeLines(t, states(`"a":0,"b":0`, 1000, 10000), states(`"a":1,"b":1`, 3000, 10000), states(`"a":1,"b":null`, 6, 20))
	if a, b := o.component("a"), o.component("b"); a.Rank != b.Rank || len(a.SameAs) != 1 || len(b.SameAs) != 1 {
		t.Errorf("a has rank %d like %v, and b has rank %d like %v", a.Rank, a.SameAs, b.Rank, b.SameAs)
	}
}

func TestFailureThatLosesLaterStates(t *testing.T) {
	o := analyzeLines(t, states(`"a":1,"b":0`, 0, 4000), states(`"a":1,"b":1`, 400, 4000), states(`"a":"failed","b":null`, 1800, 2000))
	o.wantInfluence("a", 0.18)
	o.wantInfluence("b", 0.04)
}

func TestCrashedCasesAreBackground(t *testing.T) {
	o := analyzeLines(t, states(`"b":0`, 0, 4500), states(`"b":1`, 450, 4500), states(`"b":null`, 1000, 1000))
	o.wantRates(0.145, 0.1)
}

func TestStatesLoggedForFewPasses(t *testing.T) {
	analyzeLines(t, states(`"a":0`, 20, 120), states(`"a":1`, 400, 460), states(`"a":null`, 0, 1400)).wantSuspects("a")
}

func TestUnloggedFactorBehindAFailure(t *testing.T) {
	var lines []string
	for _, row := range []struct {
		os                  string
		inn, failures, runs int
	}{{`"win"`, 1, 360, 900}, {`"win"`, 0, 40, 100}, {`"mac"`, 1, 0, 100}, {`"mac"`, 0, 0, 900}} {
		for _, os := range []string{row.os, "null"} {
			line := func(b string) string {
				return fmt.Sprintf(`"factors":{"os":%s},"components":{"inn":%d,"b":%q}`, os, row.inn, b)
			}
			lines = append(lines, group(line("failed"), row.failures, row.failures), group(line("ok"), 0, row.runs-row.failures))
		}
	}
	analyze(t, read(t, lines...), rca.Options{Graph: graph(t, "digraph { inn -> b }")}).wantSuspects("b")
}
