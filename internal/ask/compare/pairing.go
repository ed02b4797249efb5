package compare

import (
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/logs"
)

// A pairing says which cases of the two logs are the same test: those with one id, one input
// and the same states. Where ids do not match, the input and the states decide.
type pairing struct {
	// tests numbers each row's test from 1 to count, with 0 for a row that has no identity.
	tests codes
	count int
	// clusters is tests before any copies were dropped.
	clusters codes
	// byID is set if the ids are part of that.
	byID bool
	// byJob is set for two runs of a matrix. A test's cases in different jobs are no copies.
	byJob bool
	// repeated is set if a log has several cases of one test.
	repeated bool
	// copies holds, for each log, the number of times that it lists every case, or 0 if its
	// repeats never differ.
	copies [2]int64
}

// A testTally counts one test's cases in each log, with and without an event.
type testTally struct {
	test          int32
	events, quiet [2]int64
	// rows holds a row of each log that has any, with the event if possible.
	rows [2]int
}

func (t testTally) cases(side int) int64 { return t.events[side] + t.quiet[side] }
func (t testTally) paired() bool         { return t.cases(before) > 0 && t.cases(after) > 0 }
func (t testTally) mixed(side int) bool  { return t.events[side] > 0 && t.quiet[side] > 0 }

// testTallies gathers rows by their test.
type testTallies struct {
	list  []testTally
	index map[int32]int
}

func (all *testTallies) add(test int32, side, row int, cases int64, event bool) {
	at, known := all.index[test]
	if !known {
		if all.index == nil {
			all.index = map[int32]int{}
		}
		at = len(all.list)
		all.index[test] = at
		all.list = append(all.list, testTally{test: test})
	}
	t := &all.list[at]
	if t.events[side] == 0 {
		t.rows[side] = row
	}
	if event {
		t.events[side] += cases
	} else {
		t.quiet[side] += cases
	}
}

// pairUp returns nil if no case has an id or an input.
func (p pair) pairUp() *pairing {
	var ids, inputs [2]coded.Hashes
	var anyID, anyInput bool
	for side, log := range p {
		t := log.Table
		ids[side], inputs[side] = make(coded.Hashes, t.Rows()), make(coded.Hashes, t.Rows())
		for row := range t.Rows() {
			// The id of a row with a count only names a group of cases.
			if id := t.CaseID(row); id != "" && t.Count(row) == 1 {
				ids[side][row], anyID = matrix.Hash(id), true
			}
			if input := t.Input(row); input >= 0 {
				inputs[side][row], anyInput = matrix.Hash(t.Inputs()[input]), true
			}
		}
	}
	if !anyID && !anyInput {
		return nil
	}

	states := p.sharedStates(logs.Factor, logs.Component)
	number := func(names [2]coded.Hashes) *pairing {
		keys := coded.Hashes{0}
		for side := range p {
			for row, name := range names[side] {
				if name != 0 {
					name = matrix.Combine(name, inputs[side][row], states[side][row])
				}
				keys = append(keys, name)
			}
		}
		numbers, distinct := keys.Number()
		split := 1 + len(names[before])
		return &pairing{tests: codes{numbers[1:split], numbers[split:]}, count: len(distinct) - 1}
	}
	// Two logs that number their cases alike by chance agree on the states of only a few.
	found := number(ids)
	if found.byID = p.suites() || found.mostlyPaired(); !found.byID && anyInput {
		found = number(inputs)
	}
	found.clusters = codes{slices.Clone(found.tests[before]), slices.Clone(found.tests[after])}
	if found.byJob = p.inMatrix(); found.byJob {
		found.dropCopies(p)
	}
	found.findCopies(p)
	return found
}

func (p pair) suites() bool { return p[before].Table.Suite() && p[after].Table.Suite() }

// inMatrix reports whether every case of both logs has a job.
func (p pair) inMatrix() bool {
	for _, log := range p {
		for row := range log.Table.Rows() {
			if log.Table.Test(row).Job == "" {
				return false
			}
		}
	}
	return true
}

// dropCopies takes the identity from each row that repeats another's test, job and verdicts,
// unless some such repeats in its log differ.
func (g *pairing) dropCopies(p pair) {
	for side, log := range p {
		keys := make(coded.Hashes, log.Table.Rows())
		for row := range keys {
			keys[row] = matrix.Combine(uint64(g.tests[side][row]), matrix.Hash(log.Table.Test(row).Job))
		}
		_, runs := keys.Number()
		for v, name := range log.Table.Names(logs.Invariant) {
			c := log.Table.Column(name)
			for row := range c.Rows() {
				keys[row] += coded.Hash(v, c.State(row))
			}
		}
		numbers, distinct := keys.Number()
		if len(distinct) > len(runs) {
			continue
		}
		next := int32(0)
		for row, number := range numbers {
			if number == next {
				next++
			} else {
				g.tests[side][row] = 0
				g.repeated = true
			}
		}
	}
}

// sharedStates hashes each row's states in some roles, as they were assigned. It leaves out a
// variable that only labels the run: one of which the logs have no state in common.
func (p pair) sharedStates(roles ...logs.Role) (hashes [2]coded.Hashes) {
	for side, log := range p {
		hashes[side] = make(coded.Hashes, log.Table.Rows())
	}
	for v, first := range matrix.Settings(p[before].Table) {
		columns := [2]*logs.Column{first, p[after].Table.Column(first.Name())}
		if columns[after] == nil || !slices.Contains(roles, first.Role()) {
			continue
		}
		var keys [2][]uint64 // at s+1 for the state s
		inFirst := map[uint64]bool{}
		shared := false
		for side, c := range columns {
			keys[side] = []uint64{0}
			for _, state := range c.States() {
				if state = strings.ToLower(state); state == logs.Failed && c.Role() == logs.Component {
					state = logs.OK
				}
				key := matrix.Combine(uint64(v), matrix.Hash(state))
				keys[side] = append(keys[side], key)
				shared = shared || side == after && inFirst[key]
				inFirst[key] = inFirst[key] || side == before
			}
		}
		for side := 0; shared && side < len(columns); side++ {
			for row := range hashes[side] {
				hashes[side][row] += keys[side][columns[side].State(row)+1]
			}
		}
	}
	return hashes
}

// mostlyPaired reports whether over half the rows of one log have a test that the other has.
func (g *pairing) mostlyPaired() bool {
	for side, tests := range g.tests {
		inOther := make([]bool, g.count+1)
		for _, test := range g.tests[1-side] {
			inOther[test] = test != 0
		}
		paired := 0
		for _, test := range tests {
			paired += int(bit(inOther[test]))
		}
		if 2*paired > len(tests) {
			return true
		}
	}
	return false
}

// verdicts tallies the violations of an invariant, which a log may lack.
func (g *pairing) verdicts(p pair, invariant string) []testTally {
	var all testTallies
	for side, log := range p {
		c := log.Table.Column(invariant)
		if c == nil || c.Role() != logs.Invariant {
			continue
		}
		for row := range c.Rows() {
			if verdict := matrix.Verdict(c, row); verdict != logs.NotChecked && g.tests[side][row] != 0 {
				all.add(g.tests[side][row], side, row, log.Table.Count(row), verdict == logs.Violated)
			}
		}
	}
	return all.list
}

func (p pair) invariantNames() []string {
	return union(p[before].Table.Names(logs.Invariant), p[after].Table.Names(logs.Invariant))
}

func (g *pairing) findCopies(p pair) {
	var differ [2]bool
	for _, name := range p.invariantNames() {
		for _, t := range g.verdicts(p, name) {
			for side := range p {
				g.repeated = g.repeated || t.cases(side) > 1
				g.copies[side] = stats.GCD(g.copies[side], t.events[side], t.quiet[side])
				differ[side] = differ[side] || t.mixed(side)
			}
		}
	}
	for side := range p {
		if !differ[side] {
			g.copies[side] = int64(bit(g.byJob))
		}
	}
}

// table returns a test's 2×2 table of log by event, in which repeats count only as far as
// their verdicts differ.
func (g *pairing) table(t testTally) stats.Stratum {
	for side, copies := range g.copies {
		if copies == 0 {
			copies = stats.GCD(t.events[side], t.quiet[side])
		}
		// A part of a test's cases, or their failures, need not divide evenly.
		t.events[side] = (t.events[side] + copies - 1) / copies
		t.quiet[side] = (t.quiet[side] + copies - 1) / copies
	}
	divisor := stats.GCD(t.events[before], t.quiet[before], t.events[after], t.quiet[after])
	if g.byJob {
		divisor = 1
	} else if !t.mixed(before) && !t.mixed(after) {
		divisor = min(t.cases(before), t.cases(after))
	}
	var table stats.Stratum
	for side := range t.events {
		table.Add(math.Round(float64(t.events[side])/float64(divisor)), float64(side), 1)
		table.Add(math.Round(float64(t.quiet[side])/float64(divisor)), float64(side), 0)
	}
	return table
}

// test returns the chance that events would move so far towards the earlier log, and
// towards the later, if each test's cases were dealt to the logs at random. With one case of
// each test in each log, that is McNemar's exact test.
//
// The tests of one input may turn together, so they make one pair, which turns as most do.
func (g *pairing) test(p pair, tallies []testTally) [2]float64 {
	var tables []stats.Stratum
	byInput := map[int][]stats.Stratum{}
	for _, t := range tallies {
		if !t.paired() || t.events == [2]int64{} {
			continue
		}
		if input := p[after].Table.Input(t.rows[after]); input >= 0 {
			byInput[input] = append(byInput[input], g.table(t))
		} else {
			tables = append(tables, g.table(t))
		}
	}
	for _, group := range byInput {
		switch surplus := stats.Denoise(stats.MantelHaenszel(group).Surplus); {
		case len(group) == 1:
			tables = append(tables, group[0])
		case surplus != 0:
			tables = append(tables, stats.TwoByTwo(2, 1, 1, float64(bit(surplus > 0))))
		}
	}
	// In a fixed order, so that the rounding is the same in every run.
	slices.SortFunc(tables, func(a, b stats.Stratum) int {
		return slices.Compare([]float64{a.N, a.X, a.Y, a.XY}, []float64{b.N, b.X, b.Y, b.XY})
	})
	low, high := stats.Tails(tables)
	return [2]float64{before: low, after: high}
}

// narrowed returns the pairing of some rows of each log.
func (g *pairing) narrowed(rows [2][]int) *pairing {
	part := *g
	for side := range rows {
		part.tests[side], part.clusters[side] = make([]int32, len(rows[side])), make([]int32, len(rows[side]))
		for i, row := range rows[side] {
			part.tests[side][i], part.clusters[side][i] = g.tests[side][row], g.clusters[side][row]
		}
	}
	return &part
}
