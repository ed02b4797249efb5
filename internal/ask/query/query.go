// Package query answers "what would happen if": the chances of a variable's states
// when others are forced or observed. The model is a Bayesian network, or the one that
// an analysis fitted to a log. For a log, it also says where no cases back the answer.
package query

import (
	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
)

// Answer holds the chances of the target's states. Its Question has the states as the
// model spells them.
type Answer struct {
	Question
	Distribution  map[string]float64 `json:"distribution"`
	Exact         bool               `json:"exact"`
	StandardError float64            `json:"standard_error"`
	// Guessed is the part of the answer that rests on rows of tables with no cases.
	Guessed  float64      `json:"guessed"`
	Warnings warning.List `json:"warnings"`
	// States lists the keys of Distribution in the model's order.
	States []string `json:"-"`
}

// The parts of an answer from which a warning is given. Chosen by hand.
const (
	noticeable = 0.01
	nearlyAll  = 0.999
)

// OfNetwork answers a question from a network. It respells the question's states.
func OfNetwork(n *bayesnet.Network, q Question, limits bayesnet.Limits) (*Answer, error) {
	if err := q.respell(n); err != nil {
		return nil, err
	}
	a := &Answer{Question: q, Warnings: warning.List{}}
	return a, a.infer(n, q.Do, q.Given, limits)
}

// infer fills in the distribution of the target, and warns if it is sampled or guessed.
func (a *Answer) infer(n *bayesnet.Network, do, given States, limits bayesnet.Limits) error {
	p, err := n.QueryWithin(limits, a.Target, do, given)
	if err != nil {
		return err
	}
	a.States = p.States
	a.Distribution = map[string]float64{}
	for i, state := range p.States {
		a.Distribution[state] = p.Probabilities[i]
	}
	a.Exact = p.Samples == 0
	a.StandardError = p.StandardError
	a.Guessed = p.Guessed

	target := []string{a.Target}
	if !a.Exact {
		a.Warnings.Add("sampled", target,
			"an exact answer needs more than --max-memory (%s MiB), so this one comes from %s, with a standard error of %.2g",
			wording.Count(limits.Memory>>20), wording.Counted(p.Samples, "sample"), p.StandardError)
	}
	if p.Guessed > nearlyAll {
		a.Warnings.Add("not-estimable", target,
			"this is not estimable: the network was fitted to no such case, so the chances are only a guess")
	} else if p.Guessed >= noticeable {
		a.Warnings.Add("partly-guessed", target,
			"%s of this answer rests on combinations of states that the network was fitted to no case of",
			wording.Percent(p.Guessed, 0))
	}
	return nil
}
