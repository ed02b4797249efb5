package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
)

// A system is a made-up system under test. Its components run independently of
// each other, and each of its faults causes a violation by a chance of its own.
type system struct {
	names  []string
	use    []float64 // the chance that each component runs
	faults []fault
}

type fault struct {
	together []int // the components that must all run
	dark     bool  // the input must also be dark
	chance   float64
}

type testCase struct {
	id               int
	lighting, format string
	ran              []bool
	verdict          string
}

const leak = 0.02 // the chance of a violation with no fault

func newSystem(rng *rand.Rand, components int, leastUse, mostUse float64, name func(int) string) *system {
	s := &system{}
	for i := range components {
		s.names = append(s.names, name(i))
		s.use = append(s.use, leastUse+(mostUse-leastUse)*rng.Float64())
	}
	return s
}

func shortName(i int) string { return fmt.Sprintf("c%03d", i) }

// narrow has 15 components: a lone fault, a pair and a triple.
func narrow(rng *rand.Rand) *system {
	s := newSystem(rng, 15, 0.3, 0.5, shortName)
	c := rng.Perm(15)
	s.faults = []fault{{together: c[:1], chance: 0.2}, {together: c[1:3], chance: 0.6}, {together: c[3:6], chance: 0.9}}
	return s
}

// wide has 300 components: a lone fault, a pair, and one that needs dark inputs.
func wide(rng *rand.Rand) *system {
	s := newSystem(rng, 300, 0.1, 0.4, shortName)
	c := rng.Perm(300)
	s.faults = []fault{{together: c[:1], chance: 0.2}, {together: c[1:3], chance: 0.7}, {together: c[3:4], dark: true, chance: 0.5}}
	return s
}

// allFaulty has 100 components, of which a case runs about three. Each is a lone fault.
func allFaulty(rng *rand.Rand) *system {
	s := newSystem(rng, 100, 0.02, 0.04, shortName)
	for c := range s.names {
		s.faults = append(s.faults, fault{together: []int{c}, chance: 0.2 + 0.3*rng.Float64()})
	}
	return s
}

// coverage has 20,000 methods, of which a case runs about 1%. Three are faulty.
func coverage(rng *rand.Rand) *system {
	s := newSystem(rng, 20_000, 0.001, 0.019, func(i int) string { return fmt.Sprintf("pkg%03d.Class%d.method%d", i/100, i/10%10, i%10) })
	for _, c := range rng.Perm(20_000)[:3] {
		s.use[c] = 0.03
		s.faults = append(s.faults, fault{together: []int{c}, chance: 0.7})
	}
	return s
}

func (s *system) isFaulty(name string) bool {
	return slices.ContainsFunc(s.faults, func(f fault) bool { return slices.Contains(f.together, slices.Index(s.names, name)) })
}

func (s *system) draw(rng *rand.Rand, c *testCase) {
	c.lighting = [...]string{"dark", "dim", "bright"}[rng.IntN(3)]
	c.format = [...]string{"jpeg", "png"}[rng.IntN(2)]
	for i, use := range s.use {
		c.ran[i] = rng.Float64() < use
	}
	holds := 1 - leak
	for _, f := range s.faults {
		if (!f.dark || c.lighting == "dark") && !slices.ContainsFunc(f.together, func(i int) bool { return !c.ran[i] }) {
			holds *= 1 - f.chance
		}
	}
	if c.verdict = "fail"; rng.Float64() < holds {
		c.verdict = "pass"
	}
}

// A form writes a case in one of the log's forms. A bufio.Writer keeps its first
// error for Flush.
type form func(w *bufio.Writer, s *system, c *testCase)

func put(w *bufio.Writer, texts ...string) {
	for _, text := range texts {
		w.WriteString(text)
	}
}

func state(ran bool) string {
	if ran {
		return "ok"
	}
	return "skipped"
}

func openCase(w *bufio.Writer, c *testCase) {
	put(w, `{"case":"t`, strconv.Itoa(c.id), `","factors":{"lighting":"`, c.lighting, `","format":"`, c.format, `"}`)
}

// asObjects names every component with its state.
func asObjects(w *bufio.Writer, s *system, c *testCase) {
	openCase(w, c)
	before := `,"components":{"`
	for i, name := range s.names {
		put(w, before, name, `":"`, state(c.ran[i]), `"`)
		before = `,"`
	}
	put(w, `},"invariants":{"R":"`, c.verdict, "\"}}\n")
}

// asLists names the components that ran.
func asLists(w *bufio.Writer, s *system, c *testCase) {
	openCase(w, c)
	put(w, `,"components":[`)
	before := `"`
	for i, name := range s.names {
		if c.ran[i] {
			put(w, before, name, `"`)
			before = `,"`
		}
	}
	put(w, `],"invariants":{"R":"`, c.verdict, "\"}}\n")
}

// asEvents writes a line for each call of a component in each of two executions.
func asEvents(calls int) form {
	return func(w *bufio.Writer, s *system, c *testCase) {
		id := strconv.Itoa(c.id)
		openCase(w, c)
		put(w, "}\n")
		for e := range 2 * calls {
			for i, name := range s.names {
				if c.ran[i] {
					put(w, `{"case":"t`, id, `","execution":"`, [...]string{"source", "follow-up"}[e/calls], `","component":"`, name, "\",\"status\":\"ok\"}\n")
				}
			}
		}
		put(w, `{"case":"t`, id, `","invariant":"R","verdict":"`, c.verdict, "\"}\n")
	}
}

// asMatrix writes CSV with a 0 or a 1 for every component.
func asMatrix(w *bufio.Writer, s *system, c *testCase) {
	if c.id == 0 {
		put(w, "case,factors.lighting,factors.format")
		for _, name := range s.names {
			put(w, ",components.", name)
		}
		put(w, ",invariants.R\n")
	}
	put(w, "t", strconv.Itoa(c.id), ",", c.lighting, ",", c.format)
	for _, ran := range c.ran {
		if ran {
			w.WriteString(",1")
		} else {
			w.WriteString(",0")
		}
	}
	put(w, ",", c.verdict, "\n")
}
