package system

import (
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

// Mechanism says what decides a component's state.
type Mechanism struct {
	// Node has no rules and no causes where no other component has a say.
	repair.Node
	// Chances holds each rule's chance of each state.
	Chances [][]float64
	// Failure is the noisy-OR of failing, given a run. It is nil for a component
	// that never fails.
	Failure *noisyor.Fit
	// Inherited marks the conditions of Failure that an upstream failure meets.
	Inherited []bool
	// Free holds the single states that are ever chosen freely.
	Free coded.States
}

// Conditions returns all that a node's mechanism looks at.
func Conditions(n repair.Node) []coded.Condition {
	all := []coded.Condition{n.Needs}
	for _, r := range n.Rules {
		all = append(all, r.When)
	}
	for _, c := range n.Causes {
		all = append(all, c.When)
	}
	return all
}

// Mechanism fits a component's mechanism on its known parents and the factors.
func (s *System) Mechanism(v int) *Mechanism {
	return s.known[v].mechanism.get(func() *Mechanism {
		m := &Mechanism{Node: s.PlainNode(v), Free: s.Vars[v].Single}
		allowed := make([]bool, len(s.Vars))
		for u := range s.Vars {
			allowed[u] = s.Vars[u].Factor && s.Vars[u].InputsOf == "" && s.MayCause(u, s.Vars[v].Name()) || slices.Contains(s.parents[v], u) && s.varies(u)
		}
		if len(s.parents[v]) > 0 {
			s.fitRules(m, allowed)
		}
		if s.Vars[v].Failed.Len() > 0 {
			// Hard inputs may make it fail together with what comes before it.
			for u := range s.Vars {
				if source, ok := s.Find(s.Vars[u].InputsOf); ok && slices.Contains(s.Ancestors(v), source) {
					allowed[u] = true
				}
			}
			s.fitFailure(m, allowed)
			// A callee's failure reaches one of its callers, which no cause of theirs can say.
			m.Anchored = len(s.Callees(v)) > 0 && m.Rules == nil && len(m.Causes) <= repair.MaxAnchored
		}
		return m
	})
}

// varies reports whether the log shows two states of a variable.
func (s *System) varies(v int) bool { return s.Data.Vars[v].States-s.Vars[v].Unlogged.Len() > 1 }

// PlainNode returns a node that keeps each case's logged state.
func (s *System) PlainNode(v int) repair.Node {
	variable := &s.Vars[v]
	n := repair.Node{Var: v, Skipped: frame.First(variable.Skipped), Failed: frame.First(variable.Failed), Runs: variable.Running, Mended: variable.Mended}
	for state := len(n.Mended); state < s.Data.Vars[v].States; state++ {
		n.Mended = append(n.Mended, state) // a factor's
	}
	return n
}

func (s *System) namesComponent(c coded.Condition) bool {
	return slices.ContainsFunc(c, func(l coded.Literal) bool { return !s.Vars[l.Var].Factor })
}

// Broken reports whether a literal says that a component failed, or was skipped
// because of a failure.
func (s *System) Broken(l coded.Literal) bool {
	v := &s.Vars[l.Var]
	if v.Factor || l.States.And(v.Running).Len() > 0 {
		return false
	}
	return l.States.And(v.Failed).Len() > 0 || l.States.And(v.Skipped).Len() > 0 && s.FreeStates(l.Var).And(v.Skipped).Len() == 0
}

// maybeBroken is Broken, but counts a state that is not logged as a failure, if
// the component ever fails.
func (s *System) maybeBroken(l coded.Literal) bool {
	v := &s.Vars[l.Var]
	return s.Broken(l) || !v.Factor && v.Failed.Len() > 0 && l.States == v.Unlogged
}

// remoteCost is the further evidence, in nats, that a cause needs if it lies
// beyond a component's parents.
const remoteCost = 3

// remote returns a component's ancestors beyond its parents. A stage can pass a
// bad output on and still report that it worked.
func (s *System) remote(v int) (remote []int) {
	for _, u := range s.Ancestors(v) {
		if !slices.Contains(s.parents[v], u) && !s.Order.shareHidden(s.Vars[u].Name(), s.Vars[v].Name()) && s.varies(u) {
			remote = append(remote, u)
		}
	}
	return remote
}

// FreeStates returns the single states that a component is ever free to take.
func (s *System) FreeStates(v int) coded.States {
	if len(s.parents[v]) == 0 {
		return s.Vars[v].Single
	}
	return s.Mechanism(v).Free
}
