package study

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/dsep"
	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	system "github.com/mtcause/mtcause/internal/engine/structure"
)

// evidence says how much worse the log is explained without a variable.
type evidence struct {
	margin   float64
	doubt    Doubt
	with     []int
	standIns []standIn
}

// A standIn is a component that explains the log about as well as another.
type standIn struct {
	v    int
	odds float64 // against that other
}

const (
	// decisive is the lead in nats, odds of 20 to 1, that a component needs over
	// a variable that could stand in for it.
	decisive = 3
	// farSimpler is the lead that it needs where the other predicts exactly the same,
	// so that it is ahead only by being simpler.
	farSimpler = 9
	// maxStandIns bounds the rounds of looking for those.
	maxStandIns = 5
	// shows is the z-score at which an effect counts as showing within strata.
	shows = 2
)

// weigh finds the evidence for each variable that has players.
func (s *Study) weigh() map[int]evidence {
	var vars []int
	for _, p := range s.Model.Players {
		if p.Option == 0 {
			vars = append(vars, p.Var)
		}
	}
	found := make([]evidence, len(vars))
	parallel.For(len(vars), func(i int) { found[i] = s.weighOne(vars[i]) })
	all := map[int]evidence{}
	for i, v := range vars {
		all[v] = found[i]
	}
	return all
}

// weighOne refits without a variable and all that it controls. If others then
// step in and do nearly as well, it is not known which of them is the cause.
func (s *Study) weighOne(v int) evidence {
	banned := slices.Concat([]int{v}, s.Descendants(v), s.Dependents(v), system.Reach(v, s.Model.Children))
	named, earlier := coded.Variables(s.Fit.Conditions), s.Ancestors(v)
	var e evidence
	var without *noisyor.Fit
	for round := 0; ; round++ {
		without = s.Fit.Without(banned)
		e.margin = s.Fit.Score - without.Score
		entered := slices.DeleteFunc(coded.Variables(without.Conditions), func(u int) bool { return slices.Contains(named, u) })
		same, odds := len(entered) > 0 && s.sameRisks(without), math.Exp(-max(e.margin, 0))
		if len(entered) == 0 || e.margin >= decisive && (!same || e.margin >= farSimpler) || round == maxStandIns || s.ctx.Err() != nil {
			break
		}
		if same {
			odds = 1
		}
		for _, u := range entered {
			switch {
			case s.Vars[u].Factor:
				e.doubt, e.with = Confounded, append(e.with, u)
			case same && slices.Contains(earlier, u):
				// The network passes the blame to whichever began it.
			default:
				if len(entered) == 1 && !slices.Contains(earlier, u) {
					e.standIns = append(e.standIns, standIn{u, odds})
				}
				e.doubt, e.with = max(e.doubt, LookAlike), append(e.with, u)
			}
		}
		banned = append(banned, entered...)
	}
	if e.doubt == NoDoubt && slices.Contains(named, v) && s.Model.Children(v) == nil {
		if e.with = s.confounders(v, without); e.with != nil {
			e.doubt = Confounded
		}
	}
	return e
}

// confounders returns the factors within whose strata v's effect does not show.
func (s *Study) confounders(v int, without *noisyor.Fit) []int {
	if factors := s.Factors(v); len(factors) > 0 {
		stratum, strata := s.Strata(factors)
		if z, _ := s.within(v, without, s.Fit.Rows, stratum, strata); z < shows {
			return factors
		}
	}
	// Bad builds can be scattered over time, which no range of it follows.
	if time := slices.IndexFunc(s.Vars, func(u frame.Variable) bool { return u.Time() }); time >= 0 {
		stratum := make([]int32, len(s.Rows))
		for row, code := range s.Data.Vars[time].Codes {
			stratum[row] = int32(code)
		}
		if z, expected := s.within(v, without, s.Fit.Rows, stratum, coded.MaxStates); z < min(shows, expected-shows) {
			return []int{time}
		}
	}
	return nil
}

// sameRisks reports whether another fit predicts what the study's does.
func (s *Study) sameRisks(other *noisyor.Fit) bool {
	return !slices.ContainsFunc(s.Fit.Rows, func(row int32) bool { return math.Abs(s.Fit.RowRisk(row)-other.RowRisk(row)) > 1e-4 })
}

// within tests v's effect inside strata, as Cochran, Mantel and Haenszel do. For
// each condition on v it takes those of the rows that meet the rest of the condition, and
// compares those that meet v's literal with those that do not, by what a fit
// without v leaves unexplained. It returns the z-score, and the one to expect if
// the study's fit is right.
func (s *Study) within(v int, without *noisyor.Fit, rows, stratum []int32, strata int) (z, expected float64) {
	type sums struct{ n, x, r, rr, xr, d, xd float64 }
	var score, predicted, variance float64
	for _, c := range s.Fit.Conditions {
		states, ok := c.On(v)
		if !ok {
			continue
		}
		table := make([]sums, strata)
		for _, row := range s.Data.Meeting(rows, c.Without(v)) {
			t, p, n := &table[stratum[row]], without.RowRisk(row), s.Violated[row]+s.Held[row]
			residual, more := s.Violated[row]-n*p, n*(s.Fit.RowRisk(row)-p)
			t.n, t.r, t.d = t.n+n, t.r+residual, t.d+more
			t.rr += s.Violated[row]*(1-p)*(1-p) + s.Held[row]*p*p
			if states.Has(s.Code(v, row)) {
				t.x, t.xr, t.xd = t.x+n, t.xr+residual, t.xd+more
			}
		}
		var found, fitted float64
		for _, t := range table {
			if t.n > 1 {
				found, fitted = found+t.xr-t.x*t.r/t.n, fitted+t.xd-t.x*t.d/t.n
				variance += t.x * (t.n - t.x) / t.n * (t.rr - t.r*t.r/t.n) / (t.n - 1)
			}
		}
		// A condition on the milder of two harmful states predicts a deficit.
		if fitted < 0 {
			found, fitted = -found, -fitted
		}
		score, predicted = score+found, predicted+fitted
	}
	if variance <= 1e-12 {
		return 0, 0
	}
	return score / math.Sqrt(variance), predicted / math.Sqrt(variance)
}

// doubtOrder keeps from being cleared the components that may lie behind a
// suspect's failures, or whose failures may decide that it runs.
func (s *Study) doubtOrder() {
	for p := range s.Model.Players {
		suspect := s.Finding(p)
		if !suspect.Suspect {
			continue
		}
		v := suspect.Var
		tied := s.Steering(v)
		if slices.ContainsFunc(s.Model.Literals(v), func(states coded.States) bool {
			return states.Has(frame.First(s.Vars[v].Failed)) && !states.Has(frame.First(s.Vars[v].Running))
		}) {
			tied = append(tied, s.Entangled(v)...)
		}
		for _, u := range tied {
			s.doubt(u, Unordered, v)
		}
	}
}

// doubt notes that a component may act through another variable, or in its place.
// Its interval then reaches up to its effect by all paths.
func (s *Study) doubt(u int, doubt Doubt, with int) {
	for option := range s.Findings[u] {
		if f := &s.Findings[u][option]; f.Varied && !slices.Contains(f.Alike, with) && (f.Doubt == NoDoubt || f.Doubt == doubt) {
			if f.Doubt, f.With = doubt, append(f.With, with); !f.Suspect {
				f.widen(s.totalBound(u, option, nil))
			}
		}
	}
}

// doubtFactors finds the components that could take a factor's place.
func (s *Study) doubtFactors() {
	named := coded.Variables(s.Fit.Conditions)
	for _, factor := range named {
		if !s.Vars[factor].Factor || !slices.ContainsFunc(s.Findings, func(options []Finding) bool { return options != nil && s.Tied(factor, options[0].Var) }) {
			continue
		}
		without := s.Fit.Without([]int{factor})
		for _, u := range coded.Variables(without.Conditions) {
			if s.Fit.Score-without.Score < decisive && !slices.Contains(named, u) {
				s.doubt(u, Confounded, factor)
			}
		}
	}
}

// doubtHidden gives up on the components whose effect the user's graph leaves
// without an adjustment set.
func (s *Study) doubtHidden() {
	declared := s.Order.Declared
	if !declared.Has(s.Name) || s.Violations == 0 {
		return
	}
	for _, name := range declared.Ancestors(s.Name) {
		v, ok := s.Find(name)
		if !ok || s.Vars[v].Factor {
			continue
		}
		if _, found, err := dsep.MinimalAdjustment(declared, []string{name}, []string{s.Name}); err == nil && !found {
			for option := range s.Findings[v] {
				f := &s.Findings[v][option]
				f.Doubt, f.Suspect = HiddenCause, false
				f.Interval = [2]float64{min(f.Interval[0], 0), max(f.Interval[1], s.Rate())}
				f.AloneInterval = f.Interval
			}
		}
	}
}
