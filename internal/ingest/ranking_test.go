package ingest_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// A photoCase is a test of a system in which style breaks mirroring in the dark,
// and so may a failure of detect. blur is harmless.
type photoCase struct {
	id                                     int
	lighting, style, detect, blur, verdict string
}

func photoCases() []photoCase {
	rng := rand.New(rand.NewPCG(1, 2))
	either := func(chance float64, a, b string) string {
		if rng.Float64() < chance {
			return a
		}
		return b
	}
	cases := make([]photoCase, 400)
	for i := range cases {
		c := photoCase{i + 1, either(0.5, "dark", "bright"), either(0.5, "ok", "skipped"), either(0.2, "failed", "ok"), either(0.5, "ok", "skipped"), "pass"}
		if c.style == "ok" && c.lighting == "dark" {
			c.verdict = "fail"
		} else if c.detect == "failed" {
			c.verdict = either(0.6, "fail", "pass")
		}
		cases[i] = c
	}
	return cases
}

// as fills a template with the case's fields, in their order.
func (c photoCase) as(template string) string {
	return fmt.Sprintf(template, c.id, c.lighting, c.style, c.detect, c.blur, c.verdict)
}

func (c photoCase) asJUnit() string {
	result := map[string]string{"fail": "<failure/>"}[c.verdict]
	return ingesttest.Testcase("photos", fmt.Sprintf("mirror[%d]", c.id), result,
		"factors.lighting="+c.lighting, "components.style="+c.style, "components.detect="+c.detect, "components.blur="+c.blur)
}

func (c photoCase) asTrace() string {
	spans := ingesttest.Batch(c.id, 1, 0, "gateway", false, "factors.lighting="+c.lighting, "invariants.mirror="+c.verdict)
	for i, s := range [][2]string{{"style", c.style}, {"detect", c.detect}, {"blur", c.blur}} {
		if s[1] != "skipped" {
			spans += ingesttest.Batch(c.id, 2+i, 1, s[0], s[1] == "failed")
		}
	}
	return spans
}

func TestEveryFormatGivesTheSameRanking(t *testing.T) {
	cases := photoCases()
	each := func(write func(photoCase) string) []string {
		var texts []string
		for _, c := range cases {
			texts = append(texts, write(c))
		}
		return texts
	}
	lines := func(template string) string {
		return strings.Join(each(func(c photoCase) string { return c.as(template) }), "\n") + "\n"
	}
	analyse := func(name, log string, opts logs.Options) (*rca.Result, string) {
		table, err := loadText(log, ingest.Options{Options: opts}, reading.DefaultLimits)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		result, err := rca.Analyze(t.Context(), table, rca.Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		rankings, err := json.Marshal([]any{result.Ranking, result.Invariants[0].Ranking})
		if err != nil {
			t.Fatal(err)
		}
		return result, string(rankings)
	}

	caseLines := lines(`{"case":%d,"factors":{"lighting":%q},"components":{"style":%q,"detect":%q,"blur":%q},"invariants":{"mirror":%q}}`)
	result, want := analyse("case lines", caseLines, logs.Options{})
	if r := result.Ranking; r[0].Component != "style" || r[1].Component != "detect" || r[1].Status != rca.Suspect || r[2].Status == rca.Suspect {
		t.Fatalf("the ranking misses the planted faults: %s", want)
	}
	events := strings.Split(lines(`{"case":%[1]d,"factors":{"lighting":%[2]q}}
{"case":%[1]d,"component":"style","status":%[3]q}
{"case":%[1]d,"component":"detect","status":%[4]q}
{"case":%[1]d,"component":"blur","status":%[5]q}
{"case":%[1]d,"invariant":"mirror","verdict":%[6]q}`), "\n")
	slices.Reverse(events)
	named := logs.Options{Invariants: []string{"mirror"}, Factors: []string{"lighting"}}
	for _, form := range []struct {
		name, log string
		opts      logs.Options
	}{
		{name: "gzip", log: gzipped(caseLines)},
		{name: "zstd", log: zstdPacked(caseLines)},
		{name: "array", log: "[" + strings.ReplaceAll(strings.TrimSpace(caseLines), "\n", ",\n") + "]"},
		{name: "event lines", log: strings.Join(events, "\n")},
		{"flat JSON", lines(`{"case":%d,"lighting":%q,"style":%q,"detect":%q,"blur":%q,"mirror":%q}`), named},
		{name: "CSV", log: "case,factors.lighting,components.style,components.detect,components.blur,invariants.mirror\n" + lines("%d,%s,%s,%s,%s,%s")},
		{"TSV", "\tlighting\tstyle\tdetect\tblur\tmirror\n" + lines("%d\t%s\t%s\t%s\t%s\t%s"), named},
		{name: "JUnit XML", log: ingesttest.Suite(each(photoCase.asJUnit)...)},
		{"OTLP", strings.Join(each(photoCase.asTrace), ""), logs.Options{Ignore: []string{"gateway"}}},
	} {
		if _, got := analyse(form.name, form.log, form.opts); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", form.name, got, want)
		}
	}
}
