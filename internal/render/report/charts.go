package report

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/rca"
)

// panel is one invariant's part of each section of the web page.
type panel struct {
	finding
	ID string
	// Extra marks a panel that scripts hide until its invariant is chosen.
	Extra bool
}

// extent places a mark along an axis, in percent of its length.
type extent struct{ Start, Length float64 }

// axis maps the values from low to high onto 0 to 100.
type axis struct{ low, high float64 }

func (a axis) extent(x, y float64) extent {
	at := func(v float64) float64 {
		return math.Round(1000*min(1, max(0, (v-a.low)/max(a.high-a.low, 1e-12)))) / 10
	}
	start := at(min(x, y))
	end := at(max(x, y))
	return extent{start, math.Round(10*(end-start)) / 10}
}

// bar is a row of an invariant's ranking.
type bar struct {
	*rca.Component
	Zero, Value, Whisker extent
	// Range is the interval of the share, and Gain the fix alone.
	Range, Gain, GainRange, Best, Remark string
	// Ranked marks a row that shows its rank: one that has a suspect at or below it.
	Ranked bool
}

// Bars draws each row's share and its interval on one axis.
func (p panel) Bars() []bar {
	// The axis covers the intervals, but only as far as the violation rate either way.
	var scale axis
	for _, c := range p.Rows {
		iv := value(c.Interval)
		scale.low = max(-p.Rate, min(scale.low, iv[0], value(c.Influence)))
		scale.high = max(scale.high, min(iv[1], p.Rate), value(c.Influence))
	}
	var bars []bar
	for i, c := range p.Rows {
		b := bar{Component: c, Remark: p.Remark(c), Zero: scale.extent(0, 0)}
		b.Ranked = slices.ContainsFunc(p.Rows[i:], func(row *rca.Component) bool { return row.Status == rca.Suspect })
		b.Value = scale.extent(0, value(c.Influence))
		if iv := c.Interval; iv != nil {
			b.Whisker = scale.extent(iv[0], iv[1])
			b.Range = between(100*max(-1, iv[0]/p.Rate), 100*min(1, iv[1]/p.Rate)) + "%"
		}
		if c.Status == rca.Suspect {
			b.Gain = gainAlone(p.Invariant, c)
			b.GainRange = optional(c.FixAloneInterval, func(iv rca.Interval) string { return span(p.Invariant, iv) })
			b.Best = bestVariant(c)
		}
		bars = append(bars, b)
	}
	return bars
}

// Bar draws an overall suspect's blame, on an axis that the first suspect fills.
func (p *webPage) Bar(row overallRow) extent {
	if row.Status != rca.Suspect {
		return extent{}
	}
	top := slices.IndexFunc(p.Overall, func(o overallRow) bool { return o.Status == rca.Suspect })
	return axis{0, value(p.Overall[top].Violations)}.extent(0, value(row.Violations))
}

// stair is the violations left after a step of the fix order, and those that
// the step removed. The first stair has no component: it is the present.
type stair struct {
	Component, Verb    string
	Left, Gone         string
	LeftSize, GoneSize float64
	// SameAs holds the components that the log cannot tell from this one, apart
	// from MoreSame.
	SameAs   []string
	MoreSame int
}

// Stairs draws the fix order. Those past the eighth step are left out.
func (p panel) Stairs() []stair {
	before := float64(p.Violations)
	scale := axis{0, before}
	stairs := []stair{{Left: wording.Count(p.Violations), LeftSize: 100}}
	steps, _ := first(p.Steps, 8)
	for i, step := range steps {
		left := min(p.left(i), before)
		x := p.fixAt(step)
		sameAs, more := first(x.sameAs, long.names)
		stairs = append(stairs, stair{
			Component: x.component, Verb: verb(x.protective), SameAs: sameAs, MoreSame: more,
			Left: wording.Rounded(left), Gone: wording.Rounded(before - left),
			LeftSize: scale.extent(0, left).Length, GoneSize: scale.extent(left, before).Length,
		})
		before = left
	}
	return stairs
}

func (p panel) MoreStairs() int { return len(p.Steps) + 1 - len(p.Stairs()) }

// conditionRow is a condition, with the JSON list of the variables in it.
type conditionRow struct {
	rca.Condition
	Names string
}

func (p panel) ConditionRows() ([]conditionRow, error) {
	var rows []conditionRow
	conditions, _ := first(p.Conditions, long.conditions)
	for _, cond := range conditions {
		variables := slices.Sorted(maps.Keys(cond.When))
		for i, name := range variables {
			variables[i] = wording.Line(name)
		}
		list, err := json.Marshal(variables)
		if err != nil {
			return nil, err
		}
		rows = append(rows, conditionRow{cond, string(list)})
	}
	return rows, nil
}

func (p panel) MoreConditions() int { return max(0, len(p.Conditions)-long.conditions) }

func (p panel) FactorTable() page.Table { return p.factorTable(long) }

// Confounded reports whether a component's raw difference misleads.
func (p panel) Confounded(c *rca.Component) bool { return analyze.Confounded(p.Invariant, c) }

func (p panel) CrossChecks() []*rca.Component { return p.crossChecked(max(len(p.Rows), long.leads)) }

// heatRow is a component's share of each invariant's violations.
type heatRow struct {
	Component string
	Cells     []heatCell
}

// heatCell has a Shade from 1 to 4 if it is a suspect's.
type heatCell struct {
	Invariant, Text string
	Status          rca.Status
	Shade           int
}

// heatMap has rows for the suspects of the given invariants and, while they are
// few, for other components.
func heatMap(res *analyze.Result, invariants []*rca.Invariant) []heatRow {
	var suspects, others []heatRow
	where := analyze.SuspectIn(invariants)
	for _, o := range res.Ranking {
		if len(where[o.Component]) > 0 {
			suspects = append(suspects, heatRow{Component: o.Component})
		} else if len(others) < long.leads {
			others = append(others, heatRow{Component: o.Component})
		}
	}
	rows, _ := first(append(suspects, others...), min(long.detailed, max(len(suspects), long.leads)))
	for i := range rows {
		for _, inv := range invariants {
			rows[i].Cells = append(rows[i].Cells, newHeatCell(inv.Name, value(componentOf(inv, rows[i].Component))))
		}
	}
	return rows
}

func newHeatCell(invariant string, c rca.Component) heatCell {
	cell := heatCell{Invariant: invariant, Status: c.Status}
	switch c.Status {
	case rca.Suspect:
		cell.Text = wholePercent(value(c.Share))
		cell.Shade = 1 + picture.Shade(value(c.Share))
	case rca.Unclear:
		cell.Text = "?"
	case rca.Cleared:
		cell.Text = "·"
	default:
		cell.Text = "–"
	}
	return cell
}

// HasCrossChecks is false for traces, whose blame is read off and not estimated.
func (p *webPage) HasCrossChecks() bool {
	return slices.ContainsFunc(p.Panels, func(one panel) bool { return len(one.CrossChecks()) > 0 })
}
