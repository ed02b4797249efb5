package repair

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// Trace is the blame for the violation of one case.
type Trace struct {
	// Chances says how likely each of the verdict's conditions was the cause.
	Chances []float64
	// Shares holds each player's part. What is missing from 1 is background.
	Shares []float64
	// Origins traces each failure that those conditions name.
	Origins []Origin
}

// Origin is the likeliest way by which a failure reached a component.
type Origin struct {
	// Path leads from the component where the failure began.
	Path   []string
	Chance float64
}

// A tracer passes the blame for one case back through the network.
type tracer struct {
	model *Model
	state func(v int) int
	row   int32
	// failures remembers how the failure of each variable splits among the players.
	failures map[int][]float64
}

// Trace explains a violation in a row. Each condition that the row meets is the cause
// with a chance in proportion to its hazard. That chance is split equally among the
// condition's components whose repair would have averted it, and an inherited failure
// passes its part upstream in the same way.
func (m *Model) Trace(row int32) Trace {
	t := &tracer{model: m, state: m.frame.Data.State(int(row)), row: row, failures: map[int][]float64{}}
	trace := Trace{Chances: t.chances(m.fit.Model), Shares: t.noShares()}
	var traced []int
	for k, c := range m.fit.Conditions {
		if trace.Chances[k] == 0 {
			continue
		}
		floats.AddScaled(trace.Shares, trace.Chances[k], t.split(c))
		for _, v := range m.frame.Components(c) {
			if (t.failed(v) || t.stopped(v)) && !slices.Contains(traced, v) {
				traced = append(traced, v)
				trace.Origins = append(trace.Origins, t.origin(v))
			}
		}
	}
	return trace
}

func (t *tracer) noShares() []float64 { return make([]float64, len(t.model.Players)) }

// chances returns how likely each condition was the cause of an event in the case.
func (t *tracer) chances(m noisyor.Model) []float64 {
	chances := make([]float64, len(m.Conditions))
	total := 0.0
	for k, c := range m.Conditions {
		if c.Holds(t.state) {
			chances[k] = m.Hazards[k]
			total += m.Hazards[k]
		}
	}
	if total == 0 {
		chances[0], total = 1, 1 // only the leak is left to blame
	}
	for k := range chances {
		chances[k] /= total
	}
	return chances
}

// split divides a met condition equally among the literals that some repair
// would have made false.
func (t *tracer) split(c coded.Condition) []float64 {
	var parts [][]float64
	for _, l := range c {
		if part := t.behind(l); floats.Sum(part) > 0 {
			parts = append(parts, part)
		}
	}
	shares := t.noShares()
	for _, part := range parts {
		floats.AddScaled(shares, 1/float64(len(parts)), part)
	}
	return shares
}

// behind returns the players' shares of the blame for a literal's being true. It is
// nil if no repair would have made it false.
func (t *tracer) behind(l coded.Literal) []float64 {
	m, v := t.model, l.Var
	b, repairable := m.Baselines[v]
	if !repairable {
		return nil
	}
	if t.stopped(v) {
		return t.split(t.rule(v))
	}

	byFailing := t.failed(v) && !l.States.Has(m.frame.Vars[v].Mended[t.state(v)])
	if byFailing && m.Node(v).Causes != nil {
		return t.behindFailure(v)
	}
	if target := m.target(v, b, t.row); !byFailing && (target == game.Stay || l.States.Has(target)) {
		return nil
	}
	shares := t.noShares()
	shares[m.player(v, t.state(v))] = 1
	return shares
}

// behindFailure gives a component its own causes, and passes the inherited ones upstream.
func (t *tracer) behindFailure(v int) []float64 {
	if t.failures[v] != nil {
		return t.failures[v]
	}
	component := t.model.components.Of(v)
	shares := t.noShares()
	for k, chance := range t.chances(component.Failure.Model) {
		if chance > 0 && component.Inherited[k] {
			floats.AddScaled(shares, chance, t.split(component.Failure.Conditions[k]))
		} else {
			shares[t.model.player(v, t.state(v))] += chance
		}
	}
	t.failures[v] = shares
	return shares
}

// rule returns the condition of the rule that chose a variable's state in the case, or nil.
func (t *tracer) rule(v int) coded.Condition {
	if node := t.model.Node(v); node != nil && node.Rules != nil {
		return node.Rules[node.Rule(t.state)].When
	}
	return nil
}

func (t *tracer) failed(v int) bool { return t.model.frame.Vars[v].Failed.Has(t.state(v)) }

// stopped reports whether an upstream failure decided a component's state.
func (t *tracer) stopped(v int) bool {
	return !t.failed(v) && slices.ContainsFunc(t.rule(v), t.model.components.Broken)
}

// origin follows the likeliest cause of a failure upstream, step by step.
func (t *tracer) origin(v int) Origin {
	o := Origin{Chance: 1}
	for {
		o.Path = slices.Insert(o.Path, 0, t.model.frame.Vars[v].Active(t.state(v)).Name)
		cause, chance := t.likeliestCause(v)
		o.Chance *= chance
		i := slices.IndexFunc(cause, t.model.components.Broken)
		if i < 0 {
			return o
		}
		v = cause[i].Var
	}
}

// likeliestCause returns the condition through which a component most likely inherited
// its state, or nil if its own causes together are likelier.
func (t *tracer) likeliestCause(v int) (cause coded.Condition, chance float64) {
	if t.stopped(v) {
		return t.rule(v), 1
	}
	if node := t.model.Node(v); node == nil || node.Causes == nil {
		return nil, 1
	}
	component := t.model.components.Of(v)
	own := 0.0
	for k, p := range t.chances(component.Failure.Model) {
		if !component.Inherited[k] {
			own += p
		} else if p > chance {
			cause = component.Failure.Conditions[k]
			chance = p
		}
	}
	if own >= chance {
		return nil, own
	}
	return cause, chance
}
