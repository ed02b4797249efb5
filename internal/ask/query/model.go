package query

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/logs"
)

// model is a network whose roots have their joint distribution from a log. The
// states that its methods take are spelled as in the network.
type model struct {
	log *logs.Table
	net *bayesnet.Network
}

func (m model) coding(name string) discrete.Coding {
	return discrete.In(m.log, m.log.Column(name), m.net.States(name))
}

// matching gives each row's cases if it has all the states, and 0 otherwise.
func (m model) matching(states States) []float64 {
	cases := make([]float64, m.log.Rows())
	for row := range cases {
		cases[row] = float64(m.log.Count(row))
	}
	for name, state := range states {
		want := int32(slices.Index(m.net.States(name), state))
		for row, code := range m.coding(name).Codes {
			if code != want {
				cases[row] = 0
			}
		}
	}
	return cases
}

// cases counts the cases that have all the states.
func (m model) cases(states States) float64 { return floats.Sum(m.matching(states)) }

// structuralZero says that a forced state never occurs with the state of another
// variable, so that forcing it on those cases is an extrapolation.
type structuralZero struct {
	forced, other, otherState string
	// share is the part of the cases asked about that have otherState.
	share float64
}

// commonestZero finds, among the cases that match given, the commonest state that a
// forced component's state cannot occur with. It passes over what is forced too, and
// what the model lets follow. The share is 0 if there is none.
func (m model) commonestZero(do, given States) (worst structuralZero) {
	graph := m.net.Graph()
	follows := graph.Descendants(do.names()...)
	asked := m.matching(given)
	total := floats.Sum(asked)
	for _, forced := range do.names() {
		if m.log.Column(forced).Role() != logs.Component {
			continue
		}
		with := m.matching(States{forced: do[forced]})
		forcedCases := floats.Sum(with)
		for _, other := range m.log.Names(logs.Factor, logs.Component) {
			if _, alsoForced := do[other]; alsoForced || !graph.Has(other) || slices.Contains(follows, other) {
				continue
			}
			coding := m.coding(other)
			all := coding.Cases(m.log)
			both := sum(coding, with)
			reached := sum(coding, asked)
			for s, state := range m.net.States(other) {
				table := stats.TwoByTwo(float64(m.log.Cases()), forcedCases, all[s], both[s])
				if table.StructuralZero() && reached[s] > worst.share*total {
					worst = structuralZero{forced, other, state, reached[s] / total}
				}
			}
		}
	}
	return worst
}

// sum adds up some cases of each row by the row's state.
func sum(c discrete.Coding, cases []float64) []float64 {
	sums := make([]float64, c.Size)
	for row, code := range c.Codes {
		if code >= 0 {
			sums[code] += cases[row]
		}
	}
	return sums
}
