package study

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
)

// banByNulls bars from the conditions the components whose effect shows only
// where something is not logged, and reports whether there were any. A crash
// may have lost the component's own state, or it may stand in for a cause that
// goes with it.
func (s *Study) banByNulls(allowed []bool) bool {
	banned, named := false, coded.Variables(s.Fit.Conditions)
	for _, v := range named {
		if s.Vars[v].Factor {
			continue
		}
		var logged coded.Condition
		for _, u := range named {
			if states := s.seen(u).Minus(s.Vars[u].Unlogged); states != s.seen(u) && (u == v || s.actsWhereLogged(u) && s.Tied(v, u)) {
				logged = logged.With(coded.Literal{Var: u, States: states})
			}
		}
		if logged == nil {
			continue
		}
		z, expected := s.within(v, s.Fit.Dropping(append(s.Descendants(v), v)), s.Data.Meeting(s.Fit.Rows, logged), make([]int32, len(s.Rows)), 1)
		// Its own failure may be why the others are not logged, and then no case can check it.
		if z >= shows && z > expected/4 || expected < shows && !s.needsNull(v) {
			continue
		}
		for option := range s.Findings[v] {
			f := &s.Findings[v][option]
			f.Doubt, f.With = Unlogged, coded.Variables([]coded.Condition{logged})
		}
		allowed[v], banned = false, true
	}
	return banned
}

// findOpaque marks the players whose unlogged cases cannot be given to them. A
// repair gains there only if the state seems lost at random, and no other player's
// is lost with it.
func (s *Study) findOpaque() {
	s.opaque = map[int]bool{}
	for _, p := range s.Model.Players {
		unlogged := s.Vars[p.Var].Unlogged
		if unlogged.Len() == 0 {
			continue
		}
		cases, violations := s.Counts(p.Var, unlogged)
		s.opaque[p.Var] = s.Vars[p.Var].Owner != nil || frame.TwoByTwo(violations, cases, s.Violations, s.Checked).Below(0.003) ||
			slices.ContainsFunc(s.Model.Players, func(other Player) bool {
				return other.Var != p.Var && s.Crossed(p.Var).Both(unlogged, other.Var, s.Vars[other.Var].Unlogged) > s.Total(p.Var, unlogged)/2
			})
	}
}

// needsNull reports whether a condition on v asks for a state that is not logged.
func (s *Study) needsNull(v int) bool {
	return slices.ContainsFunc(s.Fit.Conditions, func(c coded.Condition) bool {
		_, named := c.On(v)
		return named && slices.ContainsFunc(c, func(l coded.Literal) bool { return l.States.And(s.Vars[l.Var].Unlogged).Len() > 0 })
	})
}

// actsWhereLogged reports whether a condition asks for a logged state of v.
func (s *Study) actsWhereLogged(v int) bool {
	return slices.ContainsFunc(s.Fit.Conditions, func(c coded.Condition) bool {
		states, _ := c.On(v)
		return states.Minus(s.Vars[v].Unlogged).Len() > 0
	})
}
