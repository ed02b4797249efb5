// Package whatif puts a question to the model that was fitted to a log, and says
// where the log has no cases to back the answer.
package whatif

import (
	"maps"
	"slices"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/logs"
)

// enough is the number of cases that independence must predict for a combination
// before its absence means something.
const enough = 10

// Model is a network whose roots have their joint distribution from a log. The
// states that its methods take are spelled as in the network.
type Model struct {
	Log *logs.Table
	Net *bayesnet.Network
}

func (m Model) coding(name string) discrete.Coding {
	return discrete.In(m.Log, m.Log.Column(name), m.Net.States(name))
}

// matching gives each row's cases if it has all the states, and 0 otherwise.
func (m Model) matching(states map[string]string) []float64 {
	cases := make([]float64, m.Log.Rows())
	for row := range cases {
		cases[row] = float64(m.Log.Count(row))
	}
	for name, state := range states {
		want := int32(slices.Index(m.Net.States(name), state))
		for row, code := range m.coding(name).Codes {
			if code != want {
				cases[row] = 0
			}
		}
	}
	return cases
}

// Cases counts the cases that have all the states.
func (m Model) Cases(states map[string]string) (cases int64) {
	for _, n := range m.matching(states) {
		cases += int64(n)
	}
	return cases
}

// Clash says that a forced state never occurs with the state of another variable.
type Clash struct {
	Forced, Other, OtherState string
	// Share is the part of the cases asked about that have OtherState.
	Share float64
}

// Clash finds the commonest state that a forced component's state never occurs
// with, among the cases that match given, though independence predicts enough such
// cases. It passes over what is forced too, and what the model lets follow.
func (m Model) Clash(do, given map[string]string) (worst Clash, found bool) {
	asked, graph := m.matching(given), m.Net.Graph()
	total := float64(m.Cases(given))
	for _, forced := range slices.Sorted(maps.Keys(do)) {
		if m.Log.Column(forced).Role() != logs.Component {
			continue
		}
		state := map[string]string{forced: do[forced]}
		with, share := m.matching(state), float64(m.Cases(state))/float64(m.Log.Cases())
		follows := graph.Descendants(slices.Collect(maps.Keys(do))...)
		for _, other := range m.Log.Names(logs.Factor, logs.Component) {
			if _, alsoForced := do[other]; alsoForced || !graph.Has(other) || slices.Contains(follows, other) {
				continue
			}
			coding := m.coding(other)
			all, both, reached := coding.Cases(m.Log), sum(coding, with), sum(coding, asked)
			for s, name := range m.Net.States(other) {
				if both[s] == 0 && all[s]*share >= enough && reached[s] > worst.Share*total {
					worst, found = Clash{forced, other, name, reached[s] / total}, true
				}
			}
		}
	}
	return worst, found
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
