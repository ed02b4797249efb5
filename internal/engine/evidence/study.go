// Package study estimates, for one invariant, each component's influence and
// how sure it is.
package study

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"

	system "github.com/mtcause/mtcause/internal/engine/structure"
)

// Study is the analysis of one invariant.
type Study struct {
	*system.System
	frame.Verdicts
	Givens              Givens
	Name                string
	Checked, Violations float64
	// Fit is the verdict's mechanism.
	Fit *noisyor.Fit
	// Model is the network around it, and Values its game's answers.
	Model  *Model
	Values repair.Values
	// Findings holds one for each option of each component, by variable.
	Findings [][]Finding

	ctx context.Context
	// opaque marks the variables that no repair changes where they are not logged.
	opaque map[int]bool
	// tally counts the checked cases: A cases, B violations.
	tally *coded.Tally
}

// Doubt says why the log cannot settle a component, however long it gets.
type Doubt int

// The doubts.
const (
	NoDoubt Doubt = iota
	// LookAlike: another component would explain the violations as well.
	LookAlike
	// Confounded: a factor would.
	Confounded
	// InputsDiffer: the effect does not show among cases with the same input.
	InputsDiffer
	// Unlogged: the effect does not show where the states are logged.
	Unlogged
	// Unordered: it goes together with a suspect's failures, in unknown order.
	Unordered
	// HiddenCause: the user's graph declares one.
	HiddenCause
)

// Finding is what the log shows about a component.
type Finding struct {
	Var, Option int
	// Varied is false if the checked cases show only one state.
	Varied bool
	// Player is its number in the Model, or −1.
	Player int
	// Source is the finding whose player it shares, if the log cannot tell the
	// two apart, and otherwise itself.
	Source *Finding
	// Portion is its part of that player's influence.
	Portion float64

	Influence, Alone        float64
	Interval, AloneInterval [2]float64
	// Own is the part of its influence that comes from owning the invariant.
	Own float64
	// Guess is the influence if it had any, for a component outside the model.
	Guess    float64
	Baseline Baseline
	Suspect  bool
	// Margin is the evidence, in nats, beyond what a suspect needs.
	Margin float64
	Doubt  Doubt
	// With holds the variables that the doubt or likeness is about.
	With []int
	// Alike holds the other components that the log cannot tell from it.
	Alike []int
	// Blocked is set if its conditions cause many violations where it cannot be repaired.
	Blocked bool
	// PerInput is set where it was judged with each input counted once.
	PerInput bool
	// Overstated is the part of its estimate that does not show among cases with
	// the same input, where that is beyond chance.
	Overstated float64
	// Lead is the log Bayes factor of its being the one cause.
	Lead float64
}

// widen lets both intervals reach up to a bound.
func (f *Finding) widen(bound float64) {
	f.Interval[1], f.AloneInterval[1] = max(f.Interval[1], bound), max(f.AloneInterval[1], bound)
}

// Trifle is the share of the violation rate below which a component is cleared.
const Trifle = 0.1

// Rate returns the observed violation rate.
func (s *Study) Rate() float64 { return s.Violations / max(s.Checked, 1) }

// Cleared reports whether a component that is no suspect surely has little
// influence. A small part of a cause that many share clears nobody, if repairing
// that part alone removes much.
func (s *Study) Cleared(f *Finding) bool {
	if f.Player >= 0 && (s.Givens.Baselines[f.Var].Len() > 0 || f.Blocked) {
		return false // it matters, but its figures are for a repair that does not show that
	}
	return s.Checked > 0 && f.Doubt != Unordered && f.Doubt != HiddenCause && (s.Violations == 0 || max(f.Interval[1], f.Alone) < Trifle*s.Rate())
}

// Givens holds what the user says about an invariant.
type Givens struct {
	// Baselines holds, for some variables, the only states that may be the baseline.
	Baselines map[int]coded.States
	// Owner names the component to which it belongs, if any. Derived is set if it
	// is made from such invariants.
	Owner   string
	Derived bool
	// Later holds the variables that come too late to cause its violation.
	Later []int
}

// New studies an invariant. If ctx ends, the result is of no use.
func New(ctx context.Context, sys *system.System, name string, verdicts frame.Verdicts, givens Givens) *Study {
	s := &Study{System: sys, Verdicts: verdicts, Givens: givens, Name: name, ctx: ctx, Violations: floats.Sum(verdicts.Violated)}
	s.Checked = s.Violations + floats.Sum(s.Held)
	s.prepare()

	problem := noisyor.Problem{Data: s.Data, Events: s.Violated, Quiet: s.Held, Allowed: s.allowed()}
	s.Fit = noisyor.Search(ctx, problem)
	for ctx.Err() == nil && (s.banByNulls(problem.Allowed) || s.Input != nil && s.banByInput(problem.Allowed)) {
		s.Fit = noisyor.Search(ctx, problem)
	}
	if s.Checked == 0 {
		return s
	}
	s.Model = s.newModel(s.Fit, s.Fit.Rivals(), s.Violated, s.Held)
	s.findOpaque()
	s.Model.chooseBaselines(nil)
	s.Values = s.Model.solve()

	var draws []repair.Values
	var evidence map[int]evidence
	steps := []func(){func() { draws = s.resample() }, func() { evidence = s.weigh(); s.bound(); s.lead() }}
	parallel.For(len(steps), func(i int) { steps[i]() })
	for p := range s.Model.Players {
		s.estimate(p, draws, evidence)
	}
	for p := range s.Model.Players {
		s.share(p, evidence)
	}
	s.doubtOrder()
	s.doubtFactors()
	s.doubtHidden()
	s.creditOwner()
	return s
}

func (s *Study) prepare() {
	s.tally = s.Data.NewTally()
	for _, row := range s.Rows {
		if cases := s.Violated[row] + s.Held[row]; cases > 0 {
			s.tally.Add(row, coded.Sums{Cases: cases, Events: s.Violated[row]})
		}
	}
	s.tally.Close()
	s.Findings = make([][]Finding, len(s.Vars))
	for v := range s.Vars {
		if s.Vars[v].Factor {
			continue
		}
		s.Findings[v] = make([]Finding, s.Vars[v].Options())
		for option := range s.Findings[v] {
			f := &s.Findings[v][option]
			*f = Finding{Var: v, Option: option, Varied: s.varied(v, option), Player: -1, Source: f, Portion: 1, Baseline: s.usualBaseline(v, option)}
		}
	}
}

// varied reports whether the checked cases show two logged states.
func (s *Study) varied(v, option int) bool {
	variable, seen, other := &s.Vars[v], 0, 0
	for state, sums := range s.tally.Of(v) {
		if sums.Cases <= 0 || variable.Unlogged.Has(state) {
			continue
		}
		if variable.Owner != nil && variable.Owner[state] != option {
			other = 1
		} else {
			seen++
		}
	}
	return seen+other > 1
}

// Counts returns the checked cases and the violations in some states.
func (s *Study) Counts(v int, states coded.States) (cases, violations float64) {
	sums := s.tally.Over(coded.Literal{Var: v, States: states.And(s.seen(v))})
	return sums.Cases, sums.Events
}

// seen returns the states of a variable that occur in the log.
func (s *Study) seen(v int) coded.States { return coded.Span(0, s.Data.Vars[v].States) }

func (s *Study) allowed() []bool {
	allowed := make([]bool, len(s.Vars))
	for v := range allowed {
		varied := s.Vars[v].Factor || slices.ContainsFunc(s.Findings[v], func(f Finding) bool { return f.Varied })
		allowed[v] = varied && s.MayCause(v, s.Name) && !slices.Contains(s.Givens.Later, v)
	}
	return allowed
}

// Finding returns a player's finding.
func (s *Study) Finding(player int) *Finding {
	p := s.Model.Players[player]
	return &s.Findings[p.Var][p.Option]
}

// estimate fills in a player's finding.
func (s *Study) estimate(player int, draws []repair.Values, evidence map[int]evidence) {
	f := s.Finding(player)
	f.Player, f.Influence, f.Alone = player, tidy(s.Values.Influence[player]), tidy(s.Values.Alone[player])
	f.Blocked = s.Model.outOfReach(player) >= Trifle*s.Violations
	influence := spreadOf(draws, f.Influence, s.Values.Error[player], func(v repair.Values) float64 { return v.Influence[player] })
	if f.Influence == 0 && influence.low == 0 && influence.high == 0 {
		if b := s.Model.Baselines[f.Var]; s.Vars[f.Var].Owner != nil && s.Vars[f.Var].Owner[b.State] == f.Option {
			// The best option shares its stratum with no other, so strata cannot bound it.
			most := s.totalBound(f.Var, f.Option, nil)
			f.Interval[1], f.AloneInterval[1] = min(f.Interval[1], most), min(f.AloneInterval[1], most)
		}
		return // it keeps the bounds of a component outside the model
	}
	f.Varied = true // if not among the checked cases, then among those that its mechanisms were fitted on
	alone := spreadOf(draws, f.Alone, s.Values.Error[player], func(v repair.Values) float64 { return v.Alone[player] })
	f.Baseline, f.Guess = s.Model.Own(f.Var, f.Option, s.Model.Baselines[f.Var]), f.Influence
	f.Interval, f.AloneInterval = influence.interval(), alone.interval()

	for _, low := range []*float64{&f.Interval[0], &f.AloneInterval[0]} {
		*low -= f.Overstated * max(*low, 0)
	}

	if cases, _ := s.Counts(f.Var, s.Vars[f.Var].Unlogged); s.opaque[f.Var] && f.Influence > 0 {
		// It may do the same harm in the cases that do not log it.
		f.Interval[1], f.AloneInterval[1] = min(f.Interval[1]/(1-cases/s.Checked), 1), min(f.AloneInterval[1]/(1-cases/s.Checked), 1)
	}

	e := evidence[f.Var]
	f.Margin, f.Doubt, f.With = e.margin, e.doubt, e.with
	f.Suspect = e.margin >= 0 && f.Doubt == NoDoubt && f.Influence > 0 && !s.trifling(f)
	if !s.Model.plain(f.Var) {
		// Its evidence is shared with others, so its own influence must stand out too.
		z := f.Influence / max(influence.low, 1e-12)
		needed := criticalZ(0.025 / float64(len(s.Model.Players)))
		f.Suspect, f.Margin = f.Suspect && z >= needed, min(f.Margin, (z*z-needed*needed)/2)
	}
	if f.Doubt != NoDoubt || e.margin < 0 {
		f.Interval[0], f.AloneInterval[0] = min(f.Interval[0], 0), min(f.AloneInterval[0], 0)
	}
	if f.Doubt == Confounded {
		f.widen(s.totalBound(f.Var, f.Option, nil))
	}
}

// tidy rounds away the error of floating point, so that no influence is 1e-17.
func tidy(x float64) float64 { return math.Round(x*1e12)/1e12 + 0 }

// trifling reports whether a component surely has a small share, and its repair
// does little even for the cases that it changes.
func (s *Study) trifling(f *Finding) bool {
	const noticeable = 0.1
	return max(f.Interval[1], f.Alone) < Trifle*s.Rate() && max(f.Alone, f.Influence) < noticeable*s.Model.changed(f.Player)
}
