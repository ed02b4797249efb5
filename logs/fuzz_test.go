package logs

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var fuzzOptions = []Options{
	{},
	{SkipBadLines: true, Tolerances: map[string]float64{"r": 0.1}},
	{Invariants: []string{"result", "status", "passed"}, Factors: []string{"gain", "a", "count"}, Ignore: []string{"b", "input"}, Violated: []string{"x"}},
	{Invariants: []string{"*e*"}, Ignore: []string{"time", "case", "count"}, Decimal: ','},
}

func addSeeds(f *testing.F) {
	var seeds []string
	for _, r := range slices.Concat(jsonReadings, tableReadings) {
		seeds = append(seeds, r.log+r.log)
	}
	for _, r := range codeReadings {
		seeds = append(seeds, r.log)
	}
	for _, r := range refusals {
		seeds = append(seeds, r.log)
	}
	for _, name := range sortedKeys(savedTables) {
		seeds = append(seeds, savedTables[name])
	}
	for _, seed := range seeds {
		for i := range fuzzOptions {
			f.Add([]byte(seed), uint8(i))
		}
	}
}

// FuzzRead checks that any input gives a table that can be used, or a one-line error.
func FuzzRead(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, log []byte, which uint8) {
		table, err := Read(bytes.NewReader(log), "log", fuzzOptions[int(which)%len(fuzzOptions)])
		if err != nil {
			if message := err.Error(); strings.Contains(message, "\n") || !strings.Contains(message, "log") {
				t.Fatalf("bad message %q", message)
			}
			return
		}
		if spelt := everything(table); table.Rows() == 0 || table.Cases() < int64(table.Rows()) {
			t.Fatalf("%d rows and %d cases in\n%s", table.Rows(), table.Cases(), spelt)
		}
	})
}

func spellRecord(r *record) string {
	var parts []string
	for _, c := range r.cells {
		f := c.token.field
		parts = append(parts, fmt.Sprintln(f.heading, f.section, c.token.kind, c.token.text, c.number, c.joins))
	}
	for _, a := range r.after {
		parts = append(parts, a.from.name+"→"+a.to.name)
	}
	for _, v := range r.code.visits {
		parts = append(parts, fmt.Sprint(v.unit.name, r.code.lines[v.from:v.to]))
	}
	parts = append(parts, fmt.Sprintf("%q %q %q", r.code.keys, r.code.stack, r.code.message))
	slices.Sort(parts)
	return fmt.Sprintf("%v %v %q %q %q %v %v %q %q %q", r.event, r.flat, r.id, r.run, r.input, r.count, r.counted, r.executions, r.unknown, parts)
}

// FuzzScanner checks the scanner against jsontext: whatever line it accepts,
// after whatever lines before it, the decoder must read the same.
func FuzzScanner(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, log []byte, which uint8) {
		compareScanner(t, log, &fuzzOptions[int(which)%len(fuzzOptions)])
	})
}

// compareScanner returns the number of lines that the scanner accepted.
func compareScanner(t *testing.T, log []byte, opts *Options) (scanned int) {
	l := newLexicon(opts, &defaultLimits)
	s := newScanner(l)
	for line := range bytes.Lines(append(slices.Clone(log), "\n                "...)) {
		var fast, slow record
		if line = bytes.TrimSuffix(line, []byte("\n")); !s.scan(line, 0, &fast) {
			continue
		}
		scanned++
		if err := l.decode(line, &slow); err != nil {
			t.Fatalf("the scanner accepts %q, but: %v", line, err)
		}
		if got, want := spellRecord(&fast), spellRecord(&slow); got != want {
			t.Fatalf("%q:\nscanned %s\ndecoded %s", line, got, want)
		}
	}
	return scanned
}

// TestScannerOnRandomLines reaches the mixes of keys that changing bytes seldom does.
func TestScannerOnRandomLines(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	names := []string{"a", "b", "r", "gain", "result", "passed", "Case", "a.b", "factors.a", "invariants.r", "invariants.r.degree", "degree", ""}
	scalars := []string{`"a"`, `"ok"`, `"fail"`, `"NA"`, `""`, `" "`, `"512"`, `"2026-03-01"`, "0", "1", "10", "0.5", "true", "null"}
	var value func(kind, depth int) string
	value = func(kind, depth int) string {
		if kind > 2 || depth > 3 {
			return scalars[rng.IntN(len(scalars))]
		}
		parts := make([]string, rng.IntN(4))
		for i := range parts {
			parts[i] = value(rng.IntN(7+3*depth), depth+1)
			if keys := names; kind < 2 {
				if rng.IntN(3+9*depth) < 2 {
					keys = lineKeys
				}
				parts[i] = strconv.Quote(keys[rng.IntN(len(keys))]) + ":" + parts[i]
			}
		}
		if kind == 2 {
			return "[" + strings.Join(parts, ",") + "]"
		}
		return "{" + strings.Join(parts, [...]string{",", ", "}[kind]) + "}"
	}
	const count = 8000
	for i := range fuzzOptions {
		var log []byte
		for range count {
			log = append(log, value(0, 0)+"\n"...)
		}
		if scanned := compareScanner(t, log, &fuzzOptions[i]); scanned < count/10 {
			t.Errorf("the scanner took only %d of %d lines", scanned, count)
		}
	}
}
