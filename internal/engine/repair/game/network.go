// Package game computes what repairing components does to the chance of a
// violation, in a causal Bayesian network whose roots keep their joint
// distribution from the log.
//
// A context is a weighted row of the log. It supplies every state that no
// mechanism decides. The verdict is a noisy-OR over conditions.
package game

import (
	"math/bits"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// Network is the structure of the model. Its numbers are Params.
type Network struct {
	Data *coded.Data
	// Nodes holds the variables that a repair can change, parents first.
	Nodes []mechanism.Node
	// Conditions holds the verdict's conditions.
	Conditions []coded.Condition
	// Leak is nil unless the verdict's leak is logistic. Its numbers here are not read.
	Leak *noisyor.Leak
}

// Params holds a network's numbers.
type Params struct {
	// Weights holds the weight of each context, on any scale.
	Weights []float64
	// Hazards holds the hazard of each of the verdict's conditions.
	Hazards []float64
	// Leak holds the numbers of the network's Leak.
	Leak *noisyor.Leak
	// Chances holds the chance of each state, by node and rule.
	Chances [][][]float64
	// Failure holds the hazard of each cause, by node.
	Failure [][]float64
}

// Stay is the target of a repair that only stops own failures.
const Stay = -1

// Repair says how one node is repaired.
type Repair struct {
	// Players gives the player whose repair this is, by the context's state.
	Players []int
	// Targets gives, for each context, the state to hold it in, or Stay.
	Targets []int16
}

// Plan sets up a game: who can repair what, in which contexts.
type Plan struct {
	// Rows holds each context's row of the data.
	Rows []int32
	// Repairs holds each node's repair, or nil.
	Repairs []*Repair
	Players int
}

// An entry is all that a context says about a node.
type entry struct {
	state, target int16
	player        int32 // −1 for none
	anchor        anchor
}

// An anchor is what a context shows of a node's noise: the causes that its run
// met, as bits, and whether it failed. The zero value shows nothing.
type anchor struct {
	causes uint32
	failed bool
}

// chance returns the chance of failing under a hazard, given those of the causes.
func (a anchor) chance(hazard float64, causes []float64) float64 {
	logged := 0.0
	for rest := a.causes; rest != 0; rest &= rest - 1 {
		logged += causes[bits.TrailingZeros32(rest)]
	}
	if a.failed && logged > 0 {
		return noisyor.Chance(min(hazard, logged)) / noisyor.Chance(logged)
	}
	return noisyor.Chance(max(hazard-logged, 0))
}

func (n *Network) entry(plan Plan, node, context int) entry {
	d := &n.Nodes[node]
	row := int(plan.Rows[context])
	e := entry{state: int16(n.Data.Vars[d.Var].Codes[row]), target: Stay, player: -1}
	if d.Anchored && d.Runs.Has(d.Mended[e.state]) {
		e.anchor.failed = int(e.state) == d.Failed
		for k, cause := range d.Causes {
			if cause.When.Holds(n.Data.State(row)) {
				e.anchor.causes |= 1 << k
			}
		}
	}
	if r := plan.Repairs[node]; r != nil {
		e.target = r.Targets[context]
		e.player = int32(r.Players[e.state])
	}
	return e
}

// fixed reports whether a node always has its context's state.
func (n *Network) fixed(plan Plan, node int) bool {
	return plan.Repairs[node] == nil && n.Nodes[node].Root()
}

// drawn stands for a state that the rule's chances decide.
const drawn = -1

// choose returns the state chosen under a rule, which is −1 if there is none.
func choose(d *mechanism.Node, e entry, rule int, repaired bool) int {
	switch {
	case repaired && e.target != Stay && (rule < 0 || !d.Rules[rule].Barred.Has(int(e.target))):
		return int(e.target)
	case rule >= 0:
		return drawn
	case repaired || d.Causes != nil:
		return d.Mended[e.state]
	}
	return int(e.state)
}

// Values holds the answers of a game, as chances of a violation.
type Values struct {
	// Rate is the chance with no repair, and Background that with all.
	Rate, Background float64
	// Influence holds the players' Shapley values, and Alone what each one's
	// repair removes on its own.
	Influence, Alone []float64
	// Error holds the standard error of sampled values, and 0 for exact ones.
	Error []float64
}

// Game is v(S) = P(violation) − P(violation | the players in S repaired). It is
// safe for concurrent use.
type Game interface {
	// Values solves the game.
	Values(p Params) Values
	// Rough solves it faster. Its error is nearly the same for like Params, so
	// it serves for differences.
	Rough(p Params) Values
	// Gains returns the chance of a violation with some players repaired, and
	// what each player's repair takes off it, given the others'.
	Gains(p Params, repaired []bool) (rate float64, gains []float64)
	// Cost estimates the steps of Rough.
	Cost() int
}

// maxEdges bounds the size of an exact diagram.
const maxEdges = 1_500_000

// Compile prepares a game. It is exact where that is affordable, and sampled
// elsewhere, by the contexts' given weights.
func (n *Network) Compile(plan Plan, weights []float64) Game {
	if d := n.diagram(plan, maxEdges); d != nil {
		return d
	}
	return n.sampler(plan, weights)
}
