package evidence

import (
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// A clustering groups cases that may share causes which are not logged: those of one
// input, or of one spell of time.
type clustering struct {
	of       []int32 // by row
	clusters int
	// time is the variable of the spells, or −1 for inputs.
	time int
	// all holds each cluster's cases, checked or not.
	all []float64
	// sizes holds each cluster's checked cases, and correlation that of their verdicts.
	sizes       []float64
	correlation float64
}

func newClusterings(f *cases.Frame, y *cases.Verdicts) (all []*clustering) {
	if f.Input != nil {
		all = append(all, &clustering{of: f.Input, clusters: f.Inputs, time: -1})
	}
	for v := range f.Vars {
		if f.Vars[v].Time() {
			c := &clustering{of: make([]int32, len(f.Rows)), clusters: f.Data.Vars[v].States, time: v}
			for row, code := range f.Data.Vars[v].Codes {
				c.of[row] = int32(code)
			}
			all = append(all, c)
		}
	}
	for _, c := range all {
		c.all = c.sum(f.Count)
		events := c.sum(y.Violated)
		c.sizes = c.sum(y.Held)
		for cluster := range c.sizes {
			c.sizes[cluster] += events[cluster]
		}
		c.correlation = stats.Intraclass(events, c.sizes)
	}
	return all
}

func (c *clustering) sum(byRow []float64) []float64 {
	sums := make([]float64, c.clusters)
	for row, cluster := range c.of {
		sums[cluster] += byRow[row]
	}
	return sums
}

// nearlyFixed is the intraclass correlation of a state from which on too few cases
// differ within a cluster for a comparison there.
const nearlyFixed = 0.9

// decidedBy returns the clustering within whose clusters a component's state hardly
// varies, or nil. Its effect then shows only between clusters, which are the units.
// Otherwise it must show within them.
func (t *tester) decidedBy(v int) *clustering {
	if t.clusterings == nil {
		return nil
	}
	return t.deciders[v]()
}

func (t *tester) findDecider(v int) (coarsest *clustering) {
	in, _ := t.Frame.Split(coded.Literal{Var: v, States: t.Frame.Coarse(v).States(0)})
	for _, c := range t.clusterings {
		fixed := stats.Intraclass(c.sum(in), c.all) > nearlyFixed
		if fixed && (coarsest == nil || c.worth() < coarsest.worth()) {
			coarsest = c
		}
	}
	return coarsest
}

// discount returns some counts of verdicts, by row, as what they are worth.
func (c *clustering) discount(counts []float64) []float64 {
	worth := make([]float64, len(counts))
	for row, cluster := range c.of {
		worth[row] = counts[row] / stats.DesignEffect(c.sizes[cluster], c.correlation)
	}
	return worth
}

// countOnce scales some counts, by row, so that no cluster has more than one case.
func (c *clustering) countOnce(counts []float64) {
	sizes := c.sum(counts)
	for row, cluster := range c.of {
		counts[row] /= max(sizes[cluster], 1)
	}
}

// worth returns the mean worth of a case, and 1 if c is nil.
func (c *clustering) worth() float64 {
	if c == nil {
		return 1
	}
	var worth, all float64
	for _, n := range c.sizes {
		worth += n / stats.DesignEffect(n, c.correlation)
		all += n
	}
	return worth / all
}

// lostLevel is the chance of taking verdicts that are lost at random as lost for a reason.
const lostLevel = 0.01

// losesVerdicts reports whether being unchecked depends on a component's state, by a G-test.
func (t *tester) losesVerdicts(v int) bool {
	lost := t.Verdicts.Lost
	if lost == nil {
		return false
	}
	groups := t.Frame.Coarse(v)
	table := make([]float64, 2*groups.Groups)
	for state, sums := range t.Verdicts.Units.Tally.Of(v) {
		if !t.Frame.Vars[v].Unlogged.Has(state) {
			table[2*groups.Of[state]] += sums.Cases
			table[2*groups.Of[state]+1] += lost.Tally.Of(v)[state].Cases
		}
	}
	return stats.GTest(table, 2).Below(lostLevel / float64(len(t.Frame.Vars)))
}
