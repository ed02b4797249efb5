// Package ingesttest writes small logs and spells out tables, for the tests of the readers.
package ingesttest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/logs"
)

// An Example is a log, and the Summary of what reading it gives.
type Example struct {
	Log  string
	Opts ingest.Options
	Want string
}

func (e Example) read(t *testing.T) string {
	e.Opts.Stdin = strings.NewReader(e.Log)
	return Summary(ingest.Load(t.Context(), []string{"-"}, e.Opts))
}

// Check reads each example as standard input.
func Check(t *testing.T, examples []Example) {
	t.Helper()
	for _, e := range examples {
		if got := e.read(t); got != e.Want {
			t.Errorf("%s\ngot  %s\nwant %s", e.Log, got, e.Want)
		}
	}
}

// Fuzz reads logs that begin with start, seeded by the examples that do.
func Fuzz(f *testing.F, start string, examples []Example) {
	for _, e := range examples {
		if rest, ok := strings.CutPrefix(e.Log, start); ok {
			f.Add(rest, false)
		}
	}
	f.Fuzz(func(t *testing.T, rest string, lenient bool) {
		e := Example{Log: start + rest}
		e.Opts.SkipBadLines = lenient
		e.Opts.Traces.BySpan = lenient
		if got := e.read(t); strings.Contains(got, "%!") && !strings.Contains(rest, "%") {
			t.Errorf("a malformed message: %s", got)
		}
	})
}

// Summary spells out a table: its columns, arrows (=> for a call) and warnings, or the error.
func Summary(t *logs.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, c := range t.Columns() {
		var states []string
		for row := range t.Rows() {
			if i := c.State(row); i == logs.NotLogged {
				states = append(states, "-")
			} else {
				states = append(states, c.States()[i])
			}
		}
		parts = append(parts, c.Name()+"="+strings.Join(states, ","))
	}
	for _, a := range t.After() {
		parts = append(parts, a.From+map[bool]string{false: ">", true: "=>"}[a.Call]+a.To)
	}
	for _, w := range t.Warnings() {
		parts = append(parts, "!"+w.Code)
	}
	return strings.Join(parts, " ")
}

// Suite is a JUnit report of the tests.
func Suite(tests ...string) string {
	return "<testsuite>\n" + strings.Join(tests, "\n") + "\n</testsuite>"
}

// Testcase takes a class, a name, a result element or "", and name=value properties.
func Testcase(class, name, result string, properties ...string) string {
	text := fmt.Sprintf("<testcase classname=%q name=%q>%s<properties>", class, name, result)
	for _, p := range properties {
		key, value, _ := strings.Cut(p, "=")
		text += fmt.Sprintf("<property name=%q value=%q/>", key, value)
	}
	return text + "</properties></testcase>"
}

// Batch is a line of OTLP with one span, named after its service, which lasts for id seconds.
func Batch(trace, id, parent int, service string, failed bool, attributes ...string) string {
	parentID := ""
	if parent != 0 {
		parentID = fmt.Sprintf("%016x", parent)
	}
	status := 0
	if failed {
		status = 2
	}
	var pairs []string
	for _, a := range attributes {
		key, value, _ := strings.Cut(a, "=")
		pairs = append(pairs, fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, key, value))
	}
	return fmt.Sprintf(`{"resourceSpans":[{"resource":{"attributes":[`+
		`{"key":"service.name","value":{"stringValue":%q}}]},"scopeSpans":[{"spans":[`+
		`{"traceId":"%032x","spanId":"%016x","parentSpanId":%q,"name":"%s.%d",`+
		`"endTimeUnixNano":"%d000000000","status":{"code":%d},"attributes":[%s]}]}]}]}`+"\n",
		service, trace, id, parentID, service, id, id, status, strings.Join(pairs, ","))
}
