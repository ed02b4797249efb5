package loop

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The search ends when a further fault, of one to three states, would have been missed
// with no more than a small chance. Where verdicts can vary, that fault is a weak one.
// Where they cannot, a case covers ten times as much, and the chance is set lower.
// These were chosen by hand.
const (
	weakest             = 0.1
	blatant             = 0.5 // the weakest fault for which a hasty loop looks
	missedAtMost        = 0.05
	exactlyMissedAtMost = 0.002
)

// exhaustible reports whether a row is worth running only once.
func (l *loop) exhaustible() bool { return l.Deterministic && !l.Inputs }

// seek runs cases whose failures are to be explained.
func (l *loop) seek(cases ...Case) {
	first := len(l.cases)
	l.run(cases...)
	for i := first; i < len(l.cases); i++ {
		l.cases[i].sought = true
	}
	l.searched += len(cases)
}

// worthRunning reports whether a row on a fresh input could tell something new.
func (l *loop) worthRunning(row []int, planned []Case) bool {
	same := func(c Case) bool { return slices.Equal(c.Row, row) }
	return !l.exhaustible() || l.byPoint[point(row, 0)] == nil && !slices.ContainsFunc(planned, same)
}

// draw returns a draw from the mix that is worth running, if it finds one.
func (l *loop) draw(planned []Case) (Case, bool) {
	c := FromMix
	if !l.exhaustible() {
		return c, true
	}
	for range tries {
		if c.Row = l.Draw(l.rng); l.Allowed(c.Row) && l.worthRunning(c.Row, planned) {
			return c, true
		}
	}
	return c, false
}

// tries bounds the search for a row with some property.
const tries = 200

// open runs the first cases, until each invariant has held somewhere. Without such a
// case nothing can be shrunk, so the loop ends early on what fails whatever is varied.
func (l *loop) open() bool {
	const enough = 24 // draws miss what holds in an eighth of the mix with chance 4%
	neverHeld := func(t *target) bool { return l.total(t).held() == 0 }
	if l.invariants != nil && !slices.ContainsFunc(l.invariants, neverHeld) {
		return false
	}
	baseline := l.baseline()
	atBaseline := 0
	for _, c := range l.cases {
		if slices.Equal(c.Row, baseline) {
			atBaseline++
		}
	}
	// A whole has no other row to offer, so there a flaky baseline gets more chances.
	again := l.Whole != nil && !l.Deterministic && atBaseline < 4
	switch {
	case l.sweeps() && len(l.cases) == 0:
		l.seek(Case{Row: l.full(), Reason: "try everything on"})
	case len(l.cases) > 0 && (atBaseline == 0 || again) && l.Allowed(baseline):
		l.run(Case{Row: baseline, Reason: "try the baseline"})
	case l.Whole != nil || len(l.cases) >= enough && l.invariants != nil || len(l.cases) >= 4*enough:
		return false
	default:
		c, ok := l.draw(nil)
		if !ok {
			return false
		}
		l.seek(c)
	}
	return true
}

// LeastDraws is the fewest draws from the mix on which a failing stage is judged. It was
// chosen by hand.
const LeastDraws = 200

// observe gives draws from the mix two cases in three, once a stage has failed in a
// violated case. Only draws can show its part, and they serve the search too.
func (l *loop) observe() bool {
	due := min(2*(len(l.cases)-l.drawn), LeastDraws) - l.drawn
	if !l.staged || due <= 0 {
		return false
	}
	l.run(slices.Repeat([]Case{FromMix}, due)...)
	return true
}

// search runs a round of cases for the invariant that is likeliest to hide a further
// fault. Two in three are chosen for that, and the others are draws from the mix, which
// are fair to faults of every kind. While nothing is violated, it takes the whole budget
// unless it is hasty.
func (l *loop) search() bool {
	if l.early() {
		return false
	}
	var least *target
	missed := missedAtMost
	if l.exhaustible() {
		missed = exactlyMissedAtMost
	}
	violated := false
	for _, t := range l.invariants {
		seen := l.total(t)
		violated = violated || seen.failed > 0
		if chance := l.missed(t); chance > missed && seen.held() > 0 {
			least, missed = t, chance
		}
	}
	if l.Hasty && !violated && !l.Deterministic && least != nil && least.unseen.missed(blatant) <= missedAtMost {
		return false
	}
	if (violated || l.Hasty) && (least == nil || l.searched >= patience) {
		return false
	}
	var steering []float64
	if least != nil {
		steering = least.unseen.steering.weights(l.power())
	}
	// Early on every verdict changes the plan. Later, larger rounds can run in parallel.
	var round []Case
	for n := range 1 + l.searched/12 {
		if least != nil && (l.Whole != nil || (l.searched+n)%3 != 0) {
			row := l.aim(least, steering)
			if row != nil && l.worthRunning(row, round) && !l.unjudged(least, point(row, 0)) {
				round = append(round, Case{Row: row, Reason: "search for a fault of " + least.name})
				continue
			}
		}
		if c, ok := l.draw(round); ok && l.Whole == nil {
			round = append(round, c)
		}
	}
	if round != nil {
		l.seek(round...)
	}
	return round != nil
}

// power is the chance that a case shows the faults sought, if it meets one.
func (l *loop) power() float64 {
	if l.exhaustible() {
		return 1
	}
	return weakest
}

// unseen is a power analysis: it simulates further faults of a target, and counts the
// cases in which each would have had its chance. One sample steers the search and
// another judges it, so that the search cannot overfit its own stopping rule.
type unseen struct {
	steering, judging sample
	// naming holds, for each variable, the indices of the steering faults that name it.
	naming [][]int
	// known holds the faults and gaps that the samples avoid, and counted the cases so far.
	known   []*fault
	counted int
}

type sample []simulatedFault

type simulatedFault struct {
	// The fault is that these variables are as in a usable row.
	variables, row []int
	met            int
}

func (f *simulatedFault) holds(row []int) bool {
	for _, v := range f.variables {
		if row[v] != f.row[v] {
			return false
		}
	}
	return true
}

// weights returns each fault's chance of having been missed: (1 − power)^met.
func (s sample) weights(power float64) []float64 {
	weights := make([]float64, len(s))
	powers := []float64{1}
	for i, f := range s {
		for len(powers) <= f.met {
			powers = append(powers, powers[len(powers)-1]*(1-power))
		}
		weights[i] = powers[f.met]
	}
	return weights
}

// missed returns the chance that a further fault of an invariant would not have shown.
func (l *loop) missed(t *target) float64 {
	const size = 1500
	if known := slices.Concat(t.faults, t.gaps.faults); t.unseen == nil || !slices.Equal(t.unseen.known, known) {
		all := l.simulate(t, 2*size)
		t.unseen = &unseen{steering: all[:len(all)/2], judging: all[len(all)/2:], known: known}
		t.unseen.naming = make([][]int, len(l.Variables))
		for i, f := range t.unseen.steering {
			for _, v := range f.variables {
				t.unseen.naming[v] = append(t.unseen.naming[v], i)
			}
		}
	}
	u := t.unseen
	for _, c := range l.cases[u.counted:] {
		if failed, judged := t.verdict(c.Outcome); failed || !judged || !c.fresh {
			continue
		}
		for _, s := range []sample{u.steering, u.judging} {
			for i := range s {
				if s[i].holds(c.Row) {
					s[i].met++
				}
			}
		}
	}
	u.counted = len(l.cases)
	return u.missed(l.power())
}

func (u *unseen) missed(power float64) float64 {
	return floats.Sum(u.judging.weights(power)) / float64(max(len(u.judging), 1))
}

// simulate returns faults of one, two and three states in turn. Each takes them from a
// usable row, so that it could show. Code that runs is likelier to be at fault than code
// that does not, so a component is drawn again once if it comes out off.
func (l *loop) simulate(t *target, n int) (all sample) {
	likely := func() []int {
		if l.Whole != nil {
			return slices.Clone(l.Whole)
		}
		row := make([]int, len(l.Variables))
		for i, v := range l.Variables {
			if row[i] = l.rng.IntN(len(v.States)); row[i] == v.Off() {
				row[i] = l.rng.IntN(len(v.States))
			}
		}
		return row
	}
	varying := l.Varying()
	var rows [][]int
	for try := 0; try < 4*n && len(rows) < n/4; try++ {
		if row := likely(); l.avoid(t, row) {
			rows = append(rows, row)
		}
	}
	for i := 0; i < n && rows != nil && varying != nil; i++ {
		f := simulatedFault{row: rows[l.rng.IntN(len(rows))]}
		for range 1 + i%3 {
			v := varying[l.rng.IntN(len(varying))]
			if !slices.Contains(f.variables, v) && (l.Whole == nil || f.row[v] == l.Whole[v]) {
				f.variables = append(f.variables, v)
			}
		}
		all = append(all, f)
	}
	return all
}

// avoid changes a row, by a random walk over the literals of the faults and gaps that
// it meets, and reports whether that made it usable.
func (l *loop) avoid(t *target, row []int) bool {
	for range tries {
		f := t.obstacle(row)
		if f == nil {
			return l.Allowed(row)
		}
		lit := f.when[l.rng.IntN(len(f.when))]
		row[lit.variable] = l.rng.IntN(len(lit.admits))
	}
	return false
}

// aim returns a usable row that meets much of the weight of the steering faults, and
// lowers their weights as if it had held. It starts from the row of the heaviest, and
// changes one state at a time while that helps. It returns nil if no weight is left.
func (l *loop) aim(t *target, weights []float64) []int {
	faults := t.unseen.steering
	if floats.Sum(weights) == 0 {
		return nil
	}
	row := slices.Clone(faults[floats.MaxIdx(weights)].row)
	for improved := true; improved; {
		improved = false
		for _, v := range l.rng.Perm(len(row)) {
			old := row[v]
			met := make([]float64, len(l.Variables[v].States))
			for _, i := range t.unseen.naming[v] {
				if row[v] = faults[i].row[v]; faults[i].holds(row) {
					met[row[v]] += weights[i]
				}
			}
			if row[v] = floats.MaxIdx(met); met[row[v]] > 1.001*met[old] && l.usable(t, row) {
				improved = true
			} else {
				row[v] = old
			}
		}
	}
	for i := range faults {
		if faults[i].holds(row) {
			weights[i] *= 1 - l.power()
		}
	}
	return row
}
