package evidence

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/additive"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// Test says whether a component of the model has an effect, without trusting the model's
// form. With Y the verdict, A a literal on the component and X all that is held equal, it
// fits m = P(Y | X) and e = P(A | X), and asks whether
//
//	U = Σ (A − e)(Y − m)
//
// is beyond chance. Without an effect, the mean of U is the product of the two fits'
// errors, so one good fit is enough (Shah and Peters' generalised covariance measure).
type Test struct {
	// Z is the z-score of U, in the direction that the model expects.
	Z float64
	// LogRatio is the log-likelihood ratio of an effect against none.
	LogRatio float64
	// Tries is the number of tests like it that the search for conditions had to choose from.
	Tries float64
	// Low and High bound the effect at 95%, as a multiple of the model's.
	Low, High float64
	// Refuted is set if the effect does not show, though it would if the model were right.
	Refuted bool
}

// TestPlayers tests each variable that has players.
func TestPlayers(ctx context.Context, in Input) map[int]Test {
	t := newTester(in)
	found := make([]Test, len(in.Model.Players))
	parallel.For(len(found), func(i int) {
		if p := in.Model.Players[i]; p.Option == 0 && ctx.Err() == nil {
			found[i] = t.test(p.Var, nil)
		}
	})
	tests := map[int]Test{}
	for i, p := range in.Model.Players {
		if p.Option == 0 {
			tests[p.Var] = found[i]
		}
	}

	// Behind a front door, a component's effect on the verdict is that of its successors.
	for v, test := range tests {
		if door := in.Adjustments.Of(v).FrontDoor; door != nil {
			onward := 0.0
			for _, u := range door {
				onward = max(onward, tests[u].Z)
			}
			tests[v] = Test{Z: min(test.Z, onward), Tries: 1, Low: 1, High: 1}
		}
	}
	return tests
}

// A tester holds what the tests of one invariant share.
type tester struct {
	Input
	fit *noisyor.Fit
	// cells groups all rows, also those without a verdict, and hazards holds the fit's for each.
	cells       *noisyor.Cells
	hazards     []float64
	clusterings []*clustering
	deciders    []func() *clustering // by variable; see decidedBy
}

func newTester(in Input) *tester {
	t := &tester{Input: in, fit: in.Mechanism.Fit}
	t.cells = t.fit.Group(in.Frame.Data, in.Frame.Rows)
	t.hazards = t.fit.CellHazards(t.cells)
	t.clusterings = newClusterings(in.Frame, in.Mechanism.Evidence)
	for v := 0; v < len(in.Frame.Vars) && t.clusterings != nil; v++ {
		t.deciders = append(t.deciders, sync.OnceValue(func() *clustering { return t.findDecider(v) }))
	}
	return t
}

// test tries each of v's literals, and keeps the one that shows most. That one must
// also show under the worst readings of the verdicts that were lost. It does not hold
// equal the components in with, so the effect may be theirs.
func (t *tester) test(v int, with []int) Test {
	adjustment := t.Adjustments.Of(v)
	if adjustment.FrontDoor != nil {
		return t.testFrontDoor(v)
	}
	if !adjustment.Identified {
		return Test{Tries: 1, High: math.Inf(1)}
	}

	held := t.heldEqual(v, with)
	var best contrast
	var found effect
	for _, c := range t.contrastsOf(v) {
		if e := t.measure(c, held, t.Mechanism.Evidence); best.rows == nil || pValue(e.z)*c.tries < pValue(found.z)*best.tries {
			best = c
			found = e
		}
	}
	test := Test{Z: found.z, LogRatio: found.logRatio, Tries: max(best.tries, 1), Low: 1, High: 1}
	test.widen(found, found.predicted)
	// Two standard errors are the usual bar for "shows".
	const shows = 2
	missed := math.Abs(found.predicted)-found.difference*math.Copysign(1, found.predicted) > shows*found.stdErr
	named := slices.Contains(coded.Variables(t.fit.Conditions), v)
	test.Refuted = named && (best.rows == nil || found.z < shows && missed)

	if best.rows != nil && t.losesVerdicts(v) {
		for _, reading := range t.Mechanism.Evidence.Readings(t.Verdicts.Lost) {
			e := t.measure(best, held, reading)
			test.Z = min(test.Z, math.Copysign(e.z, e.difference*found.difference))
			test.widen(e, found.predicted)
		}
	}
	return test
}

// widen lets the bounds take in an effect's interval, given what the model predicts.
func (test *Test) widen(e effect, predicted float64) {
	if math.Abs(predicted) < 1e-9 {
		test.Low = 0
		test.High = math.Inf(1)
		return
	}
	margin := stats.Z95 * e.stdErr / math.Abs(predicted)
	test.Low = min(test.Low, e.difference/predicted-margin)
	test.High = max(test.High, e.difference/predicted+margin)
}

// testFrontDoor tests v's effect on its successors: each of their literals is a verdict.
func (t *tester) testFrontDoor(v int) (test Test) {
	f := t.Frame
	var held []additive.Feature
	for _, u := range slices.Concat(t.Graph.Parents(v), t.Graph.Factors(v)) {
		held = append(held, additive.Of(&f.Data.Vars[u]))
	}
	for _, child := range t.Model.Children(v) {
		for _, states := range t.Model.Literals(child) {
			in, out := f.Split(coded.Literal{Var: child, States: states})
			for _, c := range t.contrastsOf(v) {
				test.Z = max(test.Z, t.measure(c, held, f.NewVerdicts("", in, out)).z)
			}
		}
	}
	return test
}

// A contrast compares, among some rows, those that meet a literal with the others.
type contrast struct {
	literal coded.Literal
	rows    []int32
	// tries counts its like: each state or threshold, in each such part of the cases.
	tries float64
}

// thresholds is the number of a setting's thresholds that differ enough to count as tries.
const thresholds = 8

// pValue is two-sided, and 1 for an effect in the wrong direction.
func pValue(z float64) float64 { return math.Erfc(max(z, 0) / math.Sqrt2) }

// contrastsOf returns one contrast for each set of v's states that a mechanism asks for. If
// only the verdict's conditions do, it keeps to the rows that meet the rest of one of them.
// It always keeps to those that log v and its confounders, or v could stand for a
// missing value, and to the states that were ever checked.
func (t *tester) contrastsOf(v int) (all []contrast) {
	f := t.Frame
	var checked coded.States
	for state := range f.Logged(v).All() {
		if n, _ := t.Verdicts.In(v, coded.Only(state)); n > 0 {
			checked.Add(state)
		}
	}
	complete := coded.Condition{{Var: v, States: checked}}
	for _, u := range t.incomplete(v) {
		complete = complete.With(coded.Literal{Var: u, States: f.Logged(u)})
	}
	logged := f.Data.Meeting(f.Rows, complete)

	var tried []coded.States
	for _, states := range t.Model.Literals(v) {
		if states = states.And(f.Logged(v)); slices.Contains(tried, states) {
			continue
		}
		tried = append(tried, states)
		c := contrast{literal: coded.Literal{Var: v, States: states}, rows: logged}
		if t.Model.Children(v) == nil {
			c.rows = t.exposed(c.literal, logged)
		} else {
			tried = append(tried, f.Logged(v).Minus(states))
		}
		c.tries = float64(f.Logged(v).Len()-1) * t.cases(logged) / t.cases(c.rows)
		if f.Vars[v].Cuts != nil {
			c.tries *= thresholds / float64(len(f.Vars[v].Cuts))
		}
		inside := len(f.Data.Meeting(c.rows, coded.Condition{c.literal}))
		if inside > 0 && inside < len(c.rows) && t.cases(c.rows) > 0 {
			all = append(all, c)
		}
	}
	return all
}

// cases returns the evidence in some rows.
func (t *tester) cases(rows []int32) (n float64) {
	for _, row := range rows {
		n += t.Mechanism.Evidence.Cases(row)
	}
	return n
}

// incomplete returns the factors that adjust for v, and are not always logged.
func (in Input) incomplete(v int) []int {
	return slices.DeleteFunc(slices.Clone(in.Adjustments.Of(v).Set), func(u int) bool {
		return !in.Frame.Vars[u].Factor || in.Frame.Vars[u].Unlogged.Len() == 0
	})
}

// exposed returns the rows in which a literal decides a condition.
func (t *tester) exposed(l coded.Literal, rows []int32) []int32 {
	logged := t.Frame.Logged(l.Var)
	decides := make([]bool, len(t.Frame.Rows))
	for _, c := range t.fit.Conditions {
		if states, named := c.On(l.Var); named && states.And(logged) == l.States {
			for _, row := range t.Frame.Data.Meeting(rows, c.Without(l.Var)) {
				decides[row] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return !decides[row] })
}

// heldEqual returns X for a component: its adjustment set, its companions, the other
// factors, the input, and the risk from the causes that do not follow from it.
func (t *tester) heldEqual(v int, with []int) (features []additive.Feature) {
	f := t.Frame
	later := slices.Concat([]int{v}, with, t.Graph.Descendants(v))
	companions, _ := t.Graph.Companions(v)
	var vars []int
	for _, u := range slices.Concat(t.Adjustments.Of(v).Set, t.Mechanism.Factors(), companions) {
		if !slices.Contains(vars, u) && !slices.Contains(later, u) && !slices.Contains(t.Late, u) {
			vars = append(vars, u)
			features = append(features, additive.Of(&f.Data.Vars[u]))
		}
	}
	if f.Input != nil {
		input := func(row int32) int { return int(f.Input[row]) }
		features = append(features, additive.Feature{Level: input, Levels: f.Inputs})
	}
	return append(features, t.riskWithout(later))
}

// riskLevels is the number of ranges in which the risk from other causes is held equal.
const riskLevels = 32

// riskWithout returns, as a feature, the fit's risk from the conditions that name none
// of some variables.
func (t *tester) riskWithout(vars []int) additive.Feature {
	names := make([]bool, len(t.fit.Conditions))
	for k, c := range t.fit.Conditions {
		names[k] = slices.ContainsFunc(vars, c.Names)
	}
	hazards := make([]float64, len(t.cells.Members))
	var met []int32
	for cell, members := range t.cells.Members {
		met = slices.DeleteFunc(append(met[:0], members...), func(k int32) bool { return names[k] })
		hazards[cell] = t.fit.Hazard(met, t.cells.Class[cell])
	}
	sizes := make([]float64, len(hazards))
	for _, cell := range t.cells.Of {
		sizes[cell]++
	}
	level, levels := stats.Rank(hazards, sizes, riskLevels)
	return additive.Feature{Level: func(row int32) int { return int(level[t.cells.Of[row]]) }, Levels: levels, Ordered: levels}
}

// An effect is the difference that a literal makes to the chance of a violation.
type effect struct {
	// z is |U| on the normal scale, and logRatio the log-likelihood ratio for the effect.
	z, logRatio float64
	// difference is U / Σ(A − e)², and predicted is what it would be if the model were right.
	difference, stdErr, predicted float64
}

// measure computes U for a contrast and some verdicts.
func (t *tester) measure(c contrast, held []additive.Feature, y *cases.Verdicts) effect {
	f := t.Frame
	events, quiet := y.Violated, y.Held
	uses := make([]float64, len(f.Rows))
	for _, row := range c.rows {
		uses[row] = y.Cases(row)
	}
	if shared := t.decidedBy(c.literal.Var); shared != nil {
		events, quiet = shared.discount(events), shared.discount(quiet)
		shared.countOnce(uses)
	}
	rows := slices.DeleteFunc(slices.Clone(c.rows), func(row int32) bool { return uses[row] == 0 })
	in := make([]float64, len(f.Rows))
	out := slices.Clone(uses)
	for _, row := range f.Data.Meeting(rows, coded.Condition{c.literal}) {
		in[row], out[row] = out[row], 0
	}

	// An interaction that either fit finds is in both.
	design := additive.NewDesign(held, rows, uses)
	design.Fit(in, out).Interact(len(held))
	m := design.Fit(events, quiet)
	m.Interact(len(held))
	e := design.Undersmooth(in, out)

	var score stats.Bernoullis
	var u, weight, predicted, variance float64
	for _, row := range rows {
		inside := c.literal.States.Indicator(f.Code(c.literal.Var, row))
		a := inside - e.Chance(row)
		n := events[row] + quiet[row]
		risk := noisyor.Chance(t.hazards[t.cells.Of[row]])
		score.Add(2*design.Cell(row)+int(inside), n, a, m.Chance(row))
		u += a * (events[row] - n*m.Chance(row))
		weight += n * a * a
		predicted += n * a * (risk - m.Chance(row))
		variance += n * a * a * risk * (1 - risk)
	}
	if weight == 0 {
		return effect{}
	}
	return effect{
		z: score.Z(u), logRatio: score.LogRatio(u),
		difference: u / weight, stdErr: math.Sqrt(variance) / weight, predicted: predicted / weight,
	}
}
