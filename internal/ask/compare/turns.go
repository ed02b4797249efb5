package compare

import (
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Turns says what became of the cases that have the same id and states in both logs.
type Turns struct {
	// Paired counts those cases. The lists are empty if there are none, unless both logs are suites.
	Paired int `json:"paired"`
	// TurnedRed and TurnedGreen are sorted by invariant and id.
	TurnedRed   []Turn `json:"turned_red"`
	TurnedGreen []Turn `json:"turned_green"`
	// Vanished holds the ids that have a verdict only in the first log. VanishedCases also
	// counts the configurations that the others lost.
	Vanished      []string `json:"vanished"`
	VanishedCases int      `json:"vanished_cases"`
	// Redrawn counts the first log's cases whose ids the second has under other factors instead.
	// They are other cases, so they neither turn nor vanish.
	Redrawn int `json:"-"`
	// Suites is set if both logs come from test runners.
	Suites bool `json:"-"`
}

// A Turn is one id whose verdict on an invariant changed.
type Turn struct {
	Case      string `json:"case"`
	Invariant string `json:"invariant"`
	// Turned counts the configurations in which it did, Of those in which it was checked.
	Turned int `json:"turned"`
	Of     int `json:"of"`
	// When picks out just those, and is nil if they are all or no simple condition does.
	When map[string]rca.Clause `json:"when"`
	// New says that the first log had no verdict there.
	New bool `json:"new"`
	// Flaky says that it disagrees with itself within one of the logs.
	Flaky   bool   `json:"flaky"`
	Message string `json:"message"`

	// breakage marks a failure outside any test.
	breakage bool
}

// A history holds what is known of a test over all invariants.
type history struct {
	// ran is set if it has a verdict other than on Completes, and red if it violates any.
	ran, red [2]bool
	// rows holds a row of each log that has it.
	rows    [2]int
	redrawn bool
}

// turns lists the changes, and returns the tallies of the tests that ever violate an invariant.
func (p pair) turns(g *pairing) (turns Turns, violated map[string][]testTally) {
	turns = Turns{TurnedRed: []Turn{}, TurnedGreen: []Turn{}, Vanished: []string{}, Suites: p.suites()}
	if g == nil || !g.byID {
		return turns, nil
	}
	histories := make([]history, g.count+1)
	violated = map[string][]testTally{}
	for _, name := range p.invariantNames() {
		tallies := g.verdicts(p, name)
		for _, t := range tallies {
			h := &histories[t.test]
			for side := range p {
				h.ran[side] = h.ran[side] || t.cases(side) > 0 && (name != logs.Completes || !turns.Suites)
				h.red[side] = h.red[side] || t.events[side] > 0
				if t.cases(side) > 0 {
					h.rows[side] = t.rows[side]
				}
			}
			if t.events != [2]int64{} {
				violated[name] = tallies
			}
		}
	}

	// A suite's test is the same in any job, and is new in one that it did not run in.
	if !turns.Suites {
		p.markRedrawn(histories)
	}

	for _, name := range slices.Sorted(maps.Keys(violated)) {
		unsteady := p.unsteady(g, name, violated[name])
		byID := map[string][]testTally{}
		for _, t := range violated[name] {
			if t.events != [2]int64{} {
				byID[p.idOf(t)] = nil
			}
		}
		for _, t := range violated[name] {
			if tallies, everRed := byID[p.idOf(t)]; everRed {
				byID[p.idOf(t)] = append(tallies, t)
			}
		}
		var jobs [2]*jobIndex
		for side, log := range p {
			if turns.Suites && name == logs.Completes {
				jobs[side] = newJobIndex(log.Table, byID)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			for side, list := range [...]*[]Turn{before: &turns.TurnedGreen, after: &turns.TurnedRed} {
				if turn := p.turn(name, byID[id], histories, unsteady, jobs[side], side); turn.Turned > 0 {
					*list = append(*list, turn)
				}
			}
		}
	}
	p.countVanished(&turns, histories)
	return turns, violated
}

// markRedrawn marks the tests that only one log has, if the other has their id on other
// factors instead. Components do not count, since a new failure can change which ones run.
func (p pair) markRedrawn(histories []history) {
	idAlone := func(h history, side int) string {
		if !h.ran[side] || h.ran[1-side] {
			return ""
		}
		return p[side].Table.CaseID(h.rows[side])
	}
	factors := p.sharedStates(logs.Factor)
	factorsOf := [2]map[string][]uint64{{}, {}}
	for side := range p {
		for _, h := range histories {
			if id := idAlone(h, side); id != "" {
				factorsOf[side][id] = append(factorsOf[side][id], factors[side][h.rows[side]])
			}
		}
	}
	for side := range p {
		for i, h := range histories {
			if others := factorsOf[1-side][idAlone(h, side)]; others != nil {
				histories[i].redrawn = !slices.Contains(others, factors[side][h.rows[side]])
			}
		}
	}
}

// unsteady returns, for each log, the tests whose jobs disagree on an invariant.
func (p pair) unsteady(g *pairing, invariant string, tallies []testTally) (tests [2]map[uint64]bool) {
	for side, log := range p {
		mixed := map[int32]bool{}
		for _, t := range tallies {
			if t.mixed(side) {
				mixed[t.test] = true
			}
		}
		if len(mixed) == 0 {
			continue
		}
		var jobs matrix.Jobs
		c := log.Table.Column(invariant)
		for row := range c.Rows() {
			if test, verdict := g.tests[side][row], matrix.Verdict(c, row); mixed[test] && verdict != logs.NotChecked {
				jobs.Add(log.Table, uint64(test), row, verdict == logs.Violated)
			}
		}
		tests[side] = jobs.Disagree()
	}
	return tests
}

func (p pair) idOf(t testTally) string {
	side := int(bit(t.cases(after) > 0))
	return p[side].Table.CaseID(t.rows[side])
}

// turn finds the configurations in which one id is violated only in the log on one side.
// It needs that log's jobs only for a suite's Completes.
func (p pair) turn(invariant string, tallies []testTally, histories []history, unsteady [2]map[uint64]bool, jobs *jobIndex, side int) Turn {
	table, other := p[side].Table, 1-side
	turn := Turn{Case: p.idOf(tallies[0]), Invariant: invariant, New: side == after}
	var cells []matrix.Cell
	for _, t := range tallies {
		for s, log := range p {
			test := log.Table.Test(t.rows[s])
			// Reports with the same states may differ in a part of the matrix that has no name.
			sameStates := s == other || unsteady[s][uint64(t.test)] || !p.suites()
			turn.Flaky = turn.Flaky || t.mixed(s) && sameStates || t.events[s] > 0 && test.Flaky
		}
		if t.cases(side) == 0 {
			continue
		}
		h := histories[t.test]
		completes := p.suites() && invariant == logs.Completes
		// A build that breaks has no case in a log in which it does not.
		broke := completes && t.cases(other) == 0 && h.ran == [2]bool{}
		heldThere := t.cases(other) > 0 && t.events[other] == 0
		isNew := side == after && t.cases(before) == 0 && !broke && !h.redrawn
		// A test that fails in one log and ends in an error in the other has not turned.
		stayed := h.red[other] && (completes || isNew)

		cell := matrix.Cell{Row: t.rows[side], Held: 1}
		if t.events[side] > 0 && (heldThere || broke || isNew) && !stayed {
			cell = matrix.Cell{Row: t.rows[side], Violated: 1}
			turn.Turned++
			turn.breakage = broke
			turn.New = turn.New && isNew
			if turn.Message == "" && side == after {
				turn.Message = table.Message(t.rows[side])
			}
		}
		cells = append(cells, cell)
	}
	if turn.breakage {
		cells = append(cells, jobs.without(turn.Case, p[side].settings)...)
	}
	turn.Of = len(cells)
	if lead := matrix.FindLead(p[side].settings, cells, 0); lead != nil && lead.Exact {
		turn.When = analyze.When(lead)
	}
	return turn
}

// Broke reports whether a new failure outside any test kept tests from running.
func (t Turns) Broke() bool {
	return t.VanishedCases > 0 && slices.ContainsFunc(t.TurnedRed, func(turn Turn) bool { return turn.breakage && !turn.Flaky })
}

func (p pair) countVanished(turns *Turns, histories []history) {
	gone := map[string]bool{}
	for _, h := range histories {
		if h.ran[before] && (h.ran[after] || h.red[after]) {
			turns.Paired++
		} else if h.ran[before] && h.redrawn {
			turns.Redrawn++
		} else if h.ran[before] {
			turns.VanishedCases++
			gone[p[before].Table.CaseID(h.rows[before])] = true
		}
	}
	for _, h := range histories {
		if len(gone) > 0 && (h.ran[after] || h.ran[before] && h.red[after]) {
			delete(gone, p[after].Table.CaseID(h.rows[after]))
		}
	}
	turns.Vanished = slices.AppendSeq(turns.Vanished, maps.Keys(gone))
	slices.Sort(turns.Vanished)
}

// listTurns gives each invariant its ids that were in both logs and turned.
func (r *Result) listTurns() {
	byName := map[string]*Invariant{}
	for i := range r.Invariants {
		inv := &r.Invariants[i]
		inv.NewlyViolated, inv.NewlyHeld = []string{}, []string{}
		byName[inv.Name] = inv
	}
	for _, turn := range r.TurnedRed {
		if inv := byName[turn.Invariant]; inv != nil && !turn.New {
			inv.NewlyViolated = append(inv.NewlyViolated, turn.Case)
		}
	}
	for _, turn := range r.TurnedGreen {
		if inv := byName[turn.Invariant]; inv != nil {
			inv.NewlyHeld = append(inv.NewlyHeld, turn.Case)
		}
	}
}
