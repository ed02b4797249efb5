package experiment

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mtcause/mtcause/internal/base/value"
)

func TestRelations(t *testing.T) {
	records, summary := outcome(t, adderExperiment+`  factors: {first: 'input[0]'}
cases: 6
components: {fast: [false, true]}
relations:
  external:
    follow_up: {do: command, command: [SELF, act, reverse]}
    check: {command: [SELF, act, judge]}
  legs:
    follow_ups:
      - {do: set, expression: 'input[:2]'}
      - {do: set, expression: 'input[2:]'}
    check: {expression: 'abs(source.output.sum - sum(follow_ups, .output.sum))'}
  feedback:
    follow_up: {do: set, expression: '[source.output.sum, 0]'}
    check: {is: equal, value: output.sum}
  seeded:
    follow_up: {do: repeat}
    check: {is: equal}
  grows:
    follow_up: [{do: add, of: {value: 2000}}, {do: permute}]
    check: {is: superset, value: output.items}
  never:
    when: len(input) > 9
    check: {expression: 'false'}
  typo:
    follow_up: {do: repeat}
    check: {expression: source.output.summ == follow_up.output.summ}
`)
	fastCases := 0
	for _, r := range records {
		buggy := "held"
		if r.Components["fast"] == "ok" {
			buggy, fastCases = "violated", fastCases+1
		}
		for name, want := range map[string]string{
			"external": buggy, "legs": buggy, "feedback": buggy, "seeded": "held", "grows": "held",
			"never": "not checked", "typo": "not checked", Completes: "held",
		} {
			if got := r.Invariants[name].verdict(); got != want {
				t.Errorf("%s, %s: %s, want %s: %+v", r.ID(), name, got, want, r.Invariants[name])
			}
		}
		// Only the follow-up of grows is large, and one failure fails the case.
		if c := r.Case(); buggy == "held" && (c.Components["guard"] != "failed" || c.Invariants["small"] != "violated" ||
			c.Degrees["legs"] != 0 || len(c.Degrees) != 1 || len(c.Factors) != 2) {
			t.Errorf("%+v", c)
		}
	}
	if first := summary.Relations[0]; fastCases%6 == 0 || first.Violations != fastCases || first.Only != 0 || *first.Executions != 2 {
		t.Errorf("%d fast cases, and first in the summary is %+v", fastCases, first)
	}
	wantError(t, summary.Broken(), `relation typo failed in every case, first in c1: no field is called "summ"; did you mean "sum"?`)
}

func TestRepeatsGetTheirOwnSeeds(t *testing.T) {
	records, summary := outcome(t, adderExperiment+`
cases: 1
relations:
  independent: {repeats: 8, follow_up: {do: repeat}, check: {test: same, value: output.noisy}}
  paired: {repeats: 8, follow_up: {do: repeat}, check: {test: same, value: output.noisy, paired: true}}
  moved: {repeats: 8, follow_up: {do: shift, by: 1}, check: {test: same, value: output.noisy}}
  thin: {repeats: 2, follow_up: {do: repeat}, check: {test: same, value: output.noisy}}
`)
	f := records[0].Invariants
	if gap := *f["independent"].Test.Effect; gap == 0 || gap == 1 || *f["paired"].Test.Effect != 0 || !f["moved"].Violated() || f["thin"].Held != nil {
		t.Errorf("%+v", f)
	}
	if summary.Executions != 8+3*8+2 || summary.Relations[3].TooFew != 1 || summary.Relations[0].Only != 1 {
		t.Errorf("%+v", summary)
	}
}

func TestCrashesAreRecorded(t *testing.T) {
	path, log := write(t, adderExperiment+`
components: {mode: [calm, panics, hangs]}
relations:
  again: {follow_up: {do: repeat}, check: {is: equal}}
`)
	e, run := open(t, path, log, 3)
	defer run.Close()
	// Only the case that hangs has a short limit, so a slow machine changes nothing.
	for _, mode := range []string{"calm", "hangs", "panics"} {
		if e.file.Timeout = time.Minute; mode == "hangs" {
			e.file.Timeout = time.Millisecond
		}
		_, err := run.Batch(t.Context(), mode, []Request{{Setting: Setting{Components: map[string]string{"mode": mode}}}})
		must(t, err)
	}
	records := run.Records()
	if s := run.Summary(); s.Crashed != 1 || s.TimedOut != 1 || s.Broken() != nil || records[2].Crash.Error() != "exit status 7: boom" {
		t.Errorf("%+v", s)
	}
	if want := `"components":{"guard":null,"mode":"panics"},"invariants":{"completes":"violated"}}`; !strings.Contains(read(t, log), want) {
		t.Errorf("the log lacks %s:\n%s", want, read(t, log))
	}
}

func TestBadRepliesAreExplained(t *testing.T) {
	for reply, want := range map[string]string{
		``:                               "not one JSON value",
		`starting {"output":1}`:          "print anything else to stderr",
		`{"output": [1, NaN]}`:           "JSON has no NaN",
		`[1]`:                            `wrap it as {"output"`,
		`{"outputs":1}`:                  `did you mean "output"`,
		`{"components":{"again":"ok"}}`:  `"again" is already a relation`,
		`{"invariants":{"mine":"fine"}}`: "use true, false, null",
		`{}`:                             "every value to compare is null",
	} {
		_, summary := outcome(t, fmt.Sprintf("command: [SELF, act, print, %q]\ncases: 1\nrelations: {again: {follow_up: {do: repeat}, check: {is: equal}}}", reply))
		wantError(t, summary.Broken(), want)
	}
}

func TestListedInputsAreAllUsedBeforeAnyRepeats(t *testing.T) {
	path, log := write(t, "command: [SELF, act, adder]\ncases: 6\ninputs: {file: in.jsonl}\nfilter: output.sum < 6")
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "in.jsonl"), []byte("\ufeff[1]\r\n\r\n[2, 3]\r\n[7]"), 0o666))
	records, summary := complete(t, path, log, 2)
	seen := map[string]int{}
	for _, r := range records[:3] {
		seen[r.InputName]++
	}
	if fmt.Sprint(seen) != "map[line 1:1 line 3:1 line 4:1]" || summary.Cases != 4 || summary.Dropped != 2 {
		t.Errorf("%v, %+v", seen, summary)
	}
}

func TestEverySecondCaseMeetsEveryListedInput(t *testing.T) {
	path, _ := write(t, "command: [SELF, act, adder]\ninputs: {file: in.jsonl}")
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "in.jsonl"), []byte("1\n2\n3\n4\n"), 0o666))
	e, err := Load(path)
	must(t, err)
	s, seen := newInputMaker(e), map[string]bool{}
	for number := 1; number < 60; number += 2 {
		seen[s.name(origin{Case: number})] = true
	}
	if len(seen) != 4 {
		t.Errorf("met only %v", seen)
	}
}

func TestAJSONArrayIsNotTakenForOneInput(t *testing.T) {
	path, _ := write(t, "command: x\ninputs: {file: in.json}")
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "in.json"), []byte(`[{"km":1},{"km":2}]`), 0o666))
	_, err := Load(path)
	wantError(t, err, "write each input on its own line")
}

func TestMixKeepsWeightsAndConstraints(t *testing.T) {
	path, _ := write(t, `
command: x
components: {cache: {false: 1, true: 3}, workers: [0, 1, 8]}
constraints: 'components.workers > 0 or not components.cache'
`)
	e, err := Load(path)
	must(t, err)
	const draws = 5000
	counts, rng := map[string]float64{}, e.stream(0, "test", 0)
	for range draws {
		s, err := e.Mix().Complete(Setting{}, rng)
		must(t, err)
		counts[s.Components["cache"]+" "+s.Components["workers"]]++
	}
	for setting, ninths := range map[string]float64{"ok 0": 0, "ok 1": 3, "ok 8": 3, "skipped 0": 1, "skipped 1": 1, "skipped 8": 1} {
		if math.Abs(counts[setting]/draws-ninths/9) > 0.02 {
			t.Errorf("%s: %v", setting, counts)
		}
	}
	_, err = e.Mix().Complete(Setting{Components: map[string]string{"cache": "on", "workers": "0"}}, rng)
	wantError(t, err, "constraints")
}

func TestSpreadLeavesNoInputsClose(t *testing.T) {
	closest := func(spread int) float64 {
		path, _ := write(t, fmt.Sprintf("command: x\ninputs: {spread: %d, generate: {number: [0, 1]}}", spread))
		e, err := Load(path)
		must(t, err)
		s, least := newInputMaker(e), 1.0
		var earlier []float64
		for number := 1; number <= 30; number++ {
			o := s.choose(number)
			s.remember(o)
			x := s.input(o).(float64)
			for _, y := range earlier {
				least = min(least, math.Abs(x-y))
			}
			earlier = append(earlier, x)
		}
		return least
	}
	if random, spread := closest(1), closest(20); spread < 0.01 || random > 0.005 {
		t.Errorf("the closest pair is %v apart at random, and %v when spread", random, spread)
	}
}

func TestBadExperiments(t *testing.T) {
	const check = "relations: {r: {follow_up: {do: repeat}, check: "
	const step = "relations: {r: {check: {is: equal}, follow_up: "
	for text, want := range map[string]string{
		"relation: {}":                                    `:2: unknown key "relation"; did you mean "relations"?`,
		"timeout: 5":                                      "a time with a unit",
		"cases: 0":                                        "choose from 1 to a million",
		`cases: "3"`:                                      `quotes make "3" text: remove them`,
		`cases: "many"`:                                   `a whole number, not "many"`,
		"version: 2":                                      "upgrade",
		"components: {a: [off, none]}":                    "are one state",
		"components: {a: [off, On]}":                      ":2: off and On would reach the program as text",
		"factors: {a: {yes: 3, no: 1}}":                   "yes and no would reach",
		"components: {python: [3.9, 3.10]}":               ":2: 3.10 would reach the program as the number 3.1",
		"factors: {zip: [01234]}":                         ":2: 01234 would not reach the program as it is written",
		"inputs: {generate: {value: {zip: 08540}}}":       "08540 would not reach",
		"inputs: {generate: {integer: [001, 010]}}":       "takes 010 for an octal number",
		"inputs:\n generate:\n  choice:\n  - a\n  -":      "has an empty item",
		"components: {a: []}":                             "no state to draw",
		"components: {a: }":                               "no state to draw",
		"components: {a: {x: -1}}":                        "the weight of x",
		"components: {completes: [a]}":                    "already the built-in invariant",
		"components: {a: ok}\nafter: {a: b}":              `:3: "b" is not under`,
		"components: {a: ok}\nafter: {a: a}":              "cycle",
		"components: {a: ok, b: ok}\nafter: {a: b, b: a}": "cycle",
		"constraints: 'false'":                            "loosen them",
		"filter: follow_up.output":                        `"follow_up" does not exist here`,
		"inputs: {file: nowhere}":                         "relative to this file",
		"inputs: {generate: {integer: [3, 1]}}":           "[lowest, highest]",
		"inputs: {generate: {}}":                          "exactly one of",
		"inputs: {generate: {series: {size: 2000000}}}":   "more than a million",
		"relations: {r: }":                                "exactly one of is",
		"relations: {r: {check: {is: equal}}}":            "add `follow_up`",
		check + "{is: equals}}}":                          `did you mean "equal"`,
		check + "{is: close}}}":                           "needs a tolerance",
		check + "{is: equal, level: 0.1}}}":               `takes no "level"`,
		check + "{test: scaled}}}":                        "need `by`",
		check + "{test: same, level: 5}}}":                "between 0 and 0.5",
		check + "{expression: source.outptu == 1}}}":      "outptu",
		step + "{do: shuffle}}}":                          "unknown transformation",
		step + "{do: scale}}}":                            "write one number",
		step + "{do: permute, by: 2}}}":                   `takes no "by"`,
		step + "{do: set}}}":                              "exactly one of to",
	} {
		path, _ := write(t, "command: x\n"+text)
		_, err := Load(path)
		wantError(t, err, want)
	}
}

func TestValuesArriveAsTyped(t *testing.T) {
	path, _ := write(t, `
command: x
components: {python: "3.10", rate: 2.0}
inputs: {generate: {fields: {a: {value: null}, b: {choice: [null]}, zip: {value: "01234"}, zero: {value: 0}}}}
`)
	e, err := Load(path)
	must(t, err)
	setting, err := e.mix.Complete(Setting{}, e.stream(0, "test", 0))
	must(t, err)
	components, _ := e.mix.values(setting)
	got := value.Key(value.List{components, newInputMaker(e).input(origin{Case: 1})})
	if want := `[{"python":"3.10","rate":2},{"a":null,"b":null,"zero":0,"zip":"01234"}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilterSeesMeasuredFactors(t *testing.T) {
	records, summary := outcome(t, adderExperiment+"cases: 6\nfilter: factors.size > 4")
	for _, r := range records {
		if !r.Dropped && r.Factors["size"].Value.(int) <= 4 {
			t.Errorf("%+v", r)
		}
	}
	if summary.Cases == 0 || summary.Dropped == 0 || len(summary.Problems) > 0 {
		t.Errorf("%+v", summary)
	}
}

func TestSummaryTellsOfMisspeltFieldsAndOwnInvariants(t *testing.T) {
	_, summary := outcome(t, `
command: [SELF, act, print, '{"output":1,"invariants":{"mine":false,"sound":true}}']
cases: 1
inputs: {generate: {value: {photo: {mirrored: false}}}}
relations:
  right: {follow_up: {do: set, field: photo.mirrored, to: true}, check: {is: equal}}
  added: {follow_up: {do: set, field: photo.comment, to: x}, check: {is: equal}}
  typo: {follow_up: {do: set, field: photo.mirored, to: true}, check: {is: equal}}
`)
	want := `[relation typo sets the field "photo.mirored", which the source inputs lack; did you mean "mirrored"?] map[mine:1 sound:0]`
	if got := fmt.Sprint(summary.Warnings, summary.Own); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
