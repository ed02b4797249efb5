package cases

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// The most factors that stand for the inputs, and the most states of each.
const maxInputFactors, inputClasses = 6, 32

// InputsName names the factor that stands for the inputs of a component.
func InputsName(component string) string { return "(inputs of " + component + ")" }

// numberInputs gives each row the number of its source, given those of the table's rows.
func (f *Frame) numberInputs(sources coded.Hashes) {
	byRow := make(coded.Hashes, len(f.Count))
	for row, into := range f.RowOf {
		byRow[into] = sources[row]
	}
	var distinct []uint64
	f.Input, distinct = byRow.Number()
	f.Inputs = len(distinct)
	f.NoInput = int32(slices.Index(distinct, 0))
}

// withHiddenCauses adds, for each of some components, a factor that holds its logged state.
// No repair changes that, so it stands for the hidden causes of the state. A verdict that is
// fitted on it and on the component's successors follows Pearl's front-door formula.
func withHiddenCauses(columns []column, confounded []string) []column {
	for _, c := range columns {
		for _, m := range c.Members {
			if slices.Contains(confounded, m.Name) {
				name := "(hidden causes of " + m.Name + ")"
				member := Member{Name: name, Column: name, States: m.States}
				proxy := Variable{Factor: true, CausesOf: m.Name, Cuts: c.Cuts, Members: []Member{member}}
				columns = append(columns, column{proxy, c.codes, c.totals})
			}
		}
	}
	return columns
}

// withInputs adds a factor for each component whose state depends on the input,
// the most uneven first. Its value is the part of an input's cases that have that
// state. Given that part, the state says nothing more about the input (Mundlak's
// device), so one number adjusts for any number of inputs.
func (f *Frame) withInputs(columns []column) []column {
	cases := make([]float64, f.Inputs)
	for row, input := range f.Input {
		cases[input] += f.Count[row]
	}
	var uneven []spread
	for _, c := range columns {
		if s := f.spreadOf(c, cases); s.shares != nil {
			uneven = append(uneven, s)
			slices.SortStableFunc(uneven, func(a, b spread) int { return cmp.Compare(b.chi, a.chi) })
			uneven = uneven[:min(len(uneven), maxInputFactors)]
		}
	}
	for _, s := range uneven {
		columns = append(columns, f.inputFactor(s))
	}
	return columns
}

// A spread holds each input's part of cases in one state of a component, with
// Pearson's χ² for their differences.
type spread struct {
	component string
	shares    []float64
	chi       float64
}

// spreadOf finds a component's most unevenly spread state, given each input's cases.
// It has no shares if chance explains all, or if the state hardly varies within an input.
func (f *Frame) spreadOf(c column, cases []float64) spread {
	const mostStates = 8
	const beyondChance = 6 // standard deviations of χ², whose variance is twice its freedom
	freedom := float64(f.Inputs - 1)
	best := spread{component: c.Name(), chi: freedom + beyondChance*math.Sqrt(2*freedom) + stats.EnoughExpected}
	if c.Factor || len(c.totals) < 2 || len(c.totals) > mostStates {
		return best
	}
	in := make([]float64, f.Inputs)
	out := make([]float64, f.Inputs)
	for state, label := range c.Members[0].States {
		clear(in)
		for row, code := range c.codes {
			if int(code) == state {
				in[f.Input[row]] += f.Count[row]
			}
		}
		// χ² over the cases is the part of the state's variance that lies between inputs.
		chi := stats.Homogeneity(in, floats.SubTo(out, cases, in)).Statistic
		if chi > best.chi*(1+1e-9) && chi < 0.9*f.Cases && label != NotLogged {
			best.chi = chi
			best.shares = make([]float64, f.Inputs)
			for input, n := range cases {
				best.shares[input] = in[input] / max(n, 1)
			}
		}
	}
	return best
}

// inputFactor sorts the inputs into classes of equal width by their share.
func (f *Frame) inputFactor(s spread) column {
	step := slices.Max(s.shares) / (inputClasses - 1)
	for input, share := range s.shares {
		s.shares[input] = math.Ceil(share/step) * step
	}
	edges := slices.Compact(slices.Sorted(slices.Values(s.shares)))
	name := InputsName(s.component)
	c := column{codes: make([]uint8, len(f.Count))}
	member := Member{Name: name, Column: name, States: make([]string, len(edges))}
	c.Variable = Variable{Factor: true, InputsOf: s.component, Cuts: edges[:len(edges)-1], Members: []Member{member}}
	for row, input := range f.Input {
		state, _ := slices.BinarySearch(edges, s.shares[input])
		c.codes[row] = uint8(state)
	}
	c.totals = f.countStates(c.codes, len(edges))
	return c
}
