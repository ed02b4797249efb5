package evidence

import (
	"maps"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/logs"
)

// A Measure is the evidence about a component whose repair can be replayed, and so needs
// no model: that of a service in slow traces.
type Measure struct {
	// P is the p-value of its test, times the number of tests.
	P float64
	// Least and Most bound its share of what is to be explained.
	Least, Most float64
	// Violations is its Shapley value. Lead orders those that have none, on the scale of
	// a log Bayes factor.
	Violations, Lead float64
	// Unrepaired is set if it may matter in a way that its repair does not show.
	Unrepaired bool
}

func (m Measure) grounds() grounds {
	g := grounds{varied: true, p: m.P, least: m.Least, most: m.Most, doubts: doubts{}}
	if m.Unrepaired {
		g.doubts[unrepaired] = nil
	}
	return g
}

// Status is decided as for any other component.
func (m Measure) Status() Status { return m.grounds().status() }

// MeasuredPart is the part of an invariant for which every component has a measure.
func MeasuredPart(checked, violations int, measures map[string]Measure) Part {
	verdicts := &cases.Verdicts{}
	verdicts.Checked = float64(checked)
	verdicts.Violations = float64(violations)
	part := Part{Input: Input{Verdicts: verdicts}, Findings: &Findings{}, Measures: measures}
	for name := range measures {
		part.Findings.Ranking = append(part.Findings.Ranking, Component{Member: cases.Member{Name: name}})
	}
	return part
}

// addMeasure counts a measure in place of one invariant's finding. Its weight is that
// invariant's part of all violations.
func (t *total) addMeasure(m Measure, violatedInvariants, weight float64) {
	g := &t.grounds
	g.varied = true
	g.most += m.Most * weight
	if p := m.P * violatedInvariants; m.Status() == Suspect && p < g.p {
		*g = grounds{varied: true, p: p, least: m.Least * weight, most: g.most, perCase: 1, doubts: doubts{}}
	}
	if g.p > level && weight >= repair.Trifle {
		maps.Copy(g.doubts, m.grounds().doubts)
	}
	t.overall.Violations += m.Violations
	t.place.logBayesFactor += m.Lead
	t.acts = t.acts || m.Violations > 0
	if t.overall.Baseline == nil {
		t.overall.Baseline = new(logs.OK)
	}
}
