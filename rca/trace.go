package rca

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	study "github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"
)

// A tracer passes the blame for one case back through the network.
type tracer struct {
	*study.Study
	row int32
	// memo holds how each variable's state splits among the players, by variable;
	// what is missing from 1 is background.
	memo map[int]map[int]float64
}

func (t *tracer) state(v int) int { return t.Code(v, t.row) }

func explain(s *study.Study, inv *Invariant, row int32) Explanation {
	t := &tracer{s, row, map[int]map[int]float64{}}
	e := Explanation{Invariant: s.Name, Risk: s.Fit.Risk(t.state), Background: 1, Blame: []Blame{}, Origins: []Origin{}}
	shares := map[int]float64{}
	var traced []int
	for k, chance := range t.chances(s.Fit.Model) {
		if chance == 0 {
			continue
		}
		c := s.Fit.Conditions[k]
		described := t.described(inv, k)
		if i := slices.IndexFunc(e.Causes, func(other Cause) bool { return other.Condition.String() == described.String() }); i >= 0 {
			e.Causes[i].Chance += chance
		} else {
			e.Causes = append(e.Causes, Cause{described, chance})
		}
		addScaled(shares, chance, t.split(c))
		for _, l := range c {
			if t.failedOrStopped(l.Var) && !slices.Contains(traced, l.Var) {
				traced, e.Origins = append(traced, l.Var), append(e.Origins, t.origin(l.Var))
			}
		}
	}
	slices.SortStableFunc(e.Causes, func(a, b Cause) int { return cmp.Compare(b.Chance, a.Chance) })
	for _, player := range slices.Sorted(maps.Keys(shares)) {
		e.Background -= shares[player]
	}
	e.Background = max(round(e.Background), 0)
	for v := range s.Findings {
		for option, f := range s.Findings[v] {
			share, names := shares[f.Source.Player]*f.Portion, optionNames(&s.Vars[v], option)
			if f.Source.Player != f.Player {
				share += shares[f.Player] // a stand-in can have a part of its own too
			}
			if f.Own > 0 {
				share, e.Background = share+e.Background, 0
			}
			for i := 0; share > 0 && i < len(names); i++ {
				e.Blame = append(e.Blame, Blame{names[i], share / float64(len(names))})
			}
		}
	}
	slices.SortFunc(e.Blame, func(a, b Blame) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), strings.Compare(a.Component, b.Component))
	})
	return e
}

// described finds the reported form of a condition that the case met.
func (t *tracer) described(inv *Invariant, k int) Condition {
	if ofInputs(t.Study, t.Fit.Conditions[k]) {
		k = 0
	}
	parts := splitChoices(t.Study, t.Fit.Conditions[k])
	c := condition(t.Study, parts[slices.IndexFunc(parts, func(c coded.Condition) bool { return c.Holds(t.state) })], t.Fit.Hazards[k])
	if i := slices.IndexFunc(inv.Conditions, func(d Condition) bool { return d.String() == c.String() }); i >= 0 {
		return inv.Conditions[i]
	}
	return c
}

// chances returns how likely each condition was the cause of an event in the case.
func (t *tracer) chances(m noisyor.Model) []float64 {
	chances, total := make([]float64, len(m.Conditions)), 0.0
	for k, c := range m.Conditions {
		if c.Holds(t.state) {
			chances[k], total = m.Hazards[k], total+m.Hazards[k]
		}
	}
	if total == 0 {
		chances[0], total = 1, 1
	}
	for k := range chances {
		chances[k] /= total
	}
	return chances
}

func addScaled(to map[int]float64, scale float64, shares map[int]float64) {
	for _, player := range slices.Sorted(maps.Keys(shares)) {
		to[player] += scale * shares[player]
	}
}

// split divides a met condition equally among the literals that some repair
// would have made false.
func (t *tracer) split(c coded.Condition) map[int]float64 {
	var parts []map[int]float64
	for _, l := range c {
		if part := t.behind(l); len(part) > 0 {
			parts = append(parts, part)
		}
	}
	shares := map[int]float64{}
	for _, part := range parts {
		addScaled(shares, 1/float64(len(parts)), part)
	}
	return shares
}

// behind returns the players to blame for a literal's being true.
func (t *tracer) behind(l coded.Literal) map[int]float64 {
	v, state := l.Var, t.state(l.Var)
	b, ok := t.Model.Baselines[v]
	if !ok {
		return nil
	}
	player := slices.Index(t.Model.Players, study.Player{Var: v})
	if owner := t.Vars[v].Owner; owner != nil {
		player += owner[state]
	}
	if rule := t.rule(v); rule != nil && t.stopped(v) {
		return t.split(rule.When)
	}
	if target := t.Target(v, b, t.row); !t.Vars[v].Failed.Has(state) || l.States.Has(t.Vars[v].Mended[state]) {
		if target == repair.Stay || l.States.Has(target) {
			return nil
		}
		return map[int]float64{player: 1}
	}
	if t.Model.Node(v).Causes == nil {
		return map[int]float64{player: 1}
	}
	if t.memo[v] == nil {
		mechanism, shares := t.Mechanism(v), map[int]float64{}
		for k, chance := range t.chances(mechanism.Failure.Model) {
			if chance > 0 && mechanism.Inherited[k] {
				addScaled(shares, chance, t.split(mechanism.Failure.Conditions[k]))
			} else if chance > 0 {
				shares[player] += chance
			}
		}
		t.memo[v] = shares
	}
	return t.memo[v]
}

// rule returns the rule that chose a variable's state in the case, or nil.
func (t *tracer) rule(v int) *repair.Rule {
	if node := t.Model.Node(v); node != nil {
		if i := slices.IndexFunc(node.Rules, func(r repair.Rule) bool { return r.When.Holds(t.state) }); i >= 0 {
			return &node.Rules[i]
		}
	}
	return nil
}

// stopped reports whether an upstream failure decided a component's state.
func (t *tracer) stopped(v int) bool {
	rule := t.rule(v)
	return rule != nil && !t.Vars[v].Failed.Has(t.state(v)) && slices.ContainsFunc(rule.When, t.Broken)
}

func (t *tracer) failedOrStopped(v int) bool {
	return !t.Vars[v].Factor && (t.Vars[v].Failed.Has(t.state(v)) || t.stopped(v))
}

// origin follows the likeliest cause of a failure upstream, step by step.
func (t *tracer) origin(v int) Origin {
	o := Origin{Chance: 1}
	for v >= 0 {
		o.Path = append(o.Path, nameState(&t.Vars[v], t.state(v)).member)
		var cause coded.Condition
		if t.stopped(v) {
			cause = t.rule(v).When
		} else if node := t.Model.Node(v); node != nil && node.Causes != nil {
			mechanism := t.Mechanism(v)
			own, best := 0.0, 0.0
			for k, chance := range t.chances(mechanism.Failure.Model) {
				if !mechanism.Inherited[k] {
					own += chance
				} else if chance > best {
					best, cause = chance, mechanism.Failure.Conditions[k]
				}
			}
			if o.Chance *= max(own, best); own >= best {
				cause = nil
			}
		}
		v = -1
		if i := slices.IndexFunc(cause, t.Broken); i >= 0 {
			v = cause[i].Var
		}
	}
	slices.Reverse(o.Path)
	return o
}
