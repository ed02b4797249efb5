package evidence

import (
	"context"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// A margin says how much worse the log is explained without a variable.
type margin struct {
	// nats is the penalised log-likelihood that is lost.
	nats float64
	// doubt is about the variables in with, which stepped in for it.
	doubt    doubt
	with     []int
	standIns []standIn
}

// A standIn is a component that explains the log about as well as another.
type standIn struct {
	v    int
	odds float64 // against that other
}

const (
	// decisive is the margin in nats, odds of 20 to 1, that a component needs over
	// a variable that could stand in for it.
	decisive = 3
	// farSimpler is the margin that it needs where the other predicts exactly the same,
	// so that it is ahead only by being simpler.
	farSimpler = 9
	// maxStandIns bounds the rounds of looking for those.
	maxStandIns = 5
)

// margins finds the margin of each variable that has players.
func (a *assessment) margins(ctx context.Context) map[int]margin {
	found := make([]margin, len(a.Model.Players))
	parallel.For(len(found), func(i int) {
		if p := a.Model.Players[i]; p.Option == 0 {
			found[i] = a.margin(ctx, p.Var)
		}
	})
	all := map[int]margin{}
	for i, p := range a.Model.Players {
		if p.Option == 0 {
			all[p.Var] = found[i]
		}
	}
	return all
}

// margin refits without a variable and all that it controls. If others then
// step in and do nearly as well, it is not known which of them is the cause.
func (a *assessment) margin(ctx context.Context, v int) (m margin) {
	banned := slices.Concat([]int{v}, a.Graph.Descendants(v), a.Graph.Dependents(v), a.Graph.Reach(v, a.Model.Children))
	named := coded.Variables(a.fit.Conditions)
	isNamed := func(u int) bool { return slices.Contains(named, u) }
	var without *noisyor.Fit
	for round := 0; ; round++ {
		without = a.fit.Without(banned)
		m.nats = a.fit.Score - without.Score
		entered := slices.DeleteFunc(coded.Variables(without.Conditions), isNamed)
		if len(entered) == 0 || round == maxStandIns || ctx.Err() != nil {
			break
		}
		same := a.sameRisks(without)
		if m.nats >= farSimpler || m.nats >= decisive && !same {
			break
		}
		a.noteStandIns(&m, v, entered, same)
		banned = append(banned, entered...)
	}

	direct := isNamed(v) && a.Model.Children(v) == nil
	if m.doubt == noDoubt && direct {
		m.with = a.confounders(v, without)
		if m.with != nil {
			m.doubt = confounded
		}
	}
	return m
}

// noteStandIns adds the variables that entered a fit without v to its margin. With same,
// that fit predicts exactly what the verdict's own does.
func (a *assessment) noteStandIns(m *margin, v int, entered []int, same bool) {
	odds := 1.0
	if !same {
		odds = math.Exp(-max(m.nats, 0))
	}
	for _, u := range entered {
		earlier := slices.Contains(a.Graph.Ancestors(v), u)
		switch {
		case a.Frame.Vars[u].Factor:
			m.doubt = confounded
		case same && earlier:
			continue // the network passes the blame to whichever began it
		default:
			m.doubt = max(m.doubt, lookAlike)
			if len(entered) == 1 && !earlier {
				m.standIns = append(m.standIns, standIn{u, odds})
			}
		}
		m.with = append(m.with, u)
	}
}

// sameRisks reports whether another fit predicts what the verdict's does.
func (a *assessment) sameRisks(other *noisyor.Fit) bool {
	return !slices.ContainsFunc(a.fit.Rows, func(row int32) bool {
		return math.Abs(a.fit.RowRisk(row)-other.RowRisk(row)) > 1e-4
	})
}

// confounders returns the factors within whose strata v's effect does not show.
func (a *assessment) confounders(v int, without *noisyor.Fit) []int {
	if factors := a.Graph.Factors(v); len(factors) > 0 {
		stratum, strata := a.Frame.Strata(factors)
		if z, _ := a.Mechanism.WithinStrata(v, without, a.fit.Rows, stratum, strata); z < mechanism.Shows {
			return factors
		}
	}

	// Bad builds can be scattered over time, which no range of it follows.
	time := slices.IndexFunc(a.Frame.Vars, func(u cases.Variable) bool { return u.Time() })
	if time < 0 {
		return nil
	}
	stratum := make([]int32, len(a.Frame.Rows))
	for row, code := range a.Frame.Data.Vars[time].Codes {
		stratum[row] = int32(code)
	}
	z, expected := a.Mechanism.WithinStrata(v, without, a.fit.Rows, stratum, coded.MaxStates)
	if z < min(mechanism.Shows, expected-mechanism.Shows) {
		return []int{time}
	}
	return nil
}
