package noisyor

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// The penalty of a model is, in nats, about the length of its description. A
// condition is thus taken only if it beats the many others that chance could
// have thrown up, however many variables there are.
const (
	conditionCost = 1.5
	newCost       = 0.5 // beyond the choice of a variable that no condition names yet
	unlikelyCost  = 0.7
	blankCost     = 3 // beyond the cost of naming any other variable
	// materiality is the part of the event's whole entropy that a further
	// literal on a named variable must explain. No real log is exactly a
	// noisy-OR, and without it a huge one is refined into hundreds of rules.
	materiality = 5e-4
)

type prior struct {
	vars  []coded.Variable
	name  [2]float64 // the cost of naming a variable, by class
	floor float64
	named []bool // scratch, all false between calls
}

func newPrior(p Problem, entropy float64) *prior {
	pr := &prior{vars: p.Data.Vars, floor: materiality * entropy, named: make([]bool, len(p.Data.Vars))}
	var size [2]float64
	for v, variable := range pr.vars {
		if variable.States > 1 && (p.Allowed == nil || p.Allowed[v]) {
			size[variable.Class]++
		}
	}
	for class, n := range size {
		pr.name[class] = math.Log(max(n, 2)) + newCost
	}
	return pr
}

// literal is the cost of choosing a literal's states, given its variable.
func (p *prior) literal(l coded.Literal) float64 {
	v := &p.vars[l.Var]
	size := l.States.Len()
	cost := 0.0
	switch {
	case v.States == 2:
		cost = math.Ln2
	case v.Ordered > 0:
		cost = math.Log(2 * float64(min(v.States-1, 8)))
		// A range with two closed ends needs two thresholds. State Ordered is "not logged".
		open := l.States.Has(0) || l.States.Has(v.Ordered-1) || l.States.Has(v.Ordered)
		if size < v.Ordered && !open {
			cost *= 2
		}
	default:
		cost = combin.LogGeneralizedBinomial(float64(v.States), float64(size)) + math.Log(float64(min(v.States-1, 3)))
	}
	if l.States.Within(v.Unlikely) {
		cost += unlikelyCost
	}
	if l.States == v.Blank {
		cost += p.name[v.Class] + blankCost
	}
	return cost
}

// reuse is the cost of pointing at one of the variables that are already named.
func (p *prior) reuse(named int) float64 { return max(math.Log(float64(max(named, 1)))-1, p.floor) }

// penalty is the cost of the conditions, of their literals, and of naming each variable.
func (p *prior) penalty(conditions []coded.Condition) float64 {
	total := conditionCost * float64(len(conditions)-1)
	named := 0
	repeats := 0
	for _, c := range conditions {
		for _, l := range c {
			total += p.literal(l)
			if p.named[l.Var] {
				repeats++
				continue
			}
			p.named[l.Var] = true
			named++
			total += p.name[p.vars[l.Var].Class]
		}
	}
	for _, c := range conditions {
		for _, l := range c {
			p.named[l.Var] = false
		}
	}
	return total + float64(repeats)*p.reuse(named)
}

// naming returns the cost of naming each variable beside some conditions.
func (p *prior) naming(conditions []coded.Condition) []float64 {
	costs := make([]float64, len(p.vars))
	for v := range costs {
		costs[v] = p.name[p.vars[v].Class]
	}
	named := coded.Variables(conditions)
	for _, v := range named {
		costs[v] = p.reuse(len(named))
	}
	return costs
}
