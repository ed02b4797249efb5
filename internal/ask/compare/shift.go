package compare

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/logs"
)

// timeFactor always differs between an earlier and a later log, and so says
// nothing about their inputs.
const timeFactor = "time"

// trait is a property on which like cases agree. It describes the inputs unless
// it names components, whose use it then describes.
type trait struct {
	components []string
	codes      codes
}

// shift holds what is distributed differently in the two logs.
type shift struct {
	traits []trait
	// clusters codes the reused inputs, unless they are among the traits.
	clusters codes
}

// contrast is Pearson's test that a variable is distributed alike in both logs.
type contrast struct {
	name string
	// states counts those that occur, and overlap is the part of one log's cases
	// that has a counterpart in the other's.
	states     int
	overlap, p float64
	// strength is the statistic per degree of freedom.
	strength float64
}

func (p pair) contrast(name string, c codes, states int) contrast {
	counts := make([][2]float64, states)
	var totals [2]float64
	for side, log := range p {
		totals[side] = float64(log.Table.Cases())
		for row, code := range c[side] {
			counts[code][side] += float64(log.Table.Count(row))
		}
	}
	out, statistic := contrast{name: name, p: 1}, 0.0
	for _, n := range counts {
		if n[before]+n[after] == 0 {
			continue
		}
		old, now := n[before]/totals[before], n[after]/totals[after]
		statistic += (now - old) * (now - old) * totals[before] * totals[after] / (n[before] + n[after])
		out.overlap += min(old, now)
		out.states++
	}
	if df := float64(out.states - 1); df > 0 {
		out.p, out.strength = distuv.ChiSquared{K: df}.Survival(statistic), statistic/df
	}
	return out
}

// shift finds the factors, source inputs and components whose mix changed. It
// keeps the strongest, while like cases remain to be compared.
func (p pair) shift(res *Result) shift {
	const casesPerStratum, noOverlap = 10, 0.02
	room := max(2, float64(min(p[before].Table.Cases(), p[after].Table.Cases()))/casesPerStratum)
	var s shift
	fits := func(c contrast) bool {
		if float64(c.states) > room {
			return false
		}
		room /= float64(c.states)
		return true
	}
	for _, c := range p.shifted(logs.Factor) {
		if !fits(c) {
			continue
		}
		coded, _ := p.chosen(c.name)
		s.traits = append(s.traits, trait{codes: coded})
		if c.overlap < noOverlap {
			res.Warnings.Add(NoOverlap, []string{c.name},
				"the logs have almost no value of the factor %s in common, so a change of behaviour cannot be told from it; "+
					"if it only labels the run, give --ignore %[1]s", c.name)
		}
	}
	inputs, states := p.inputs()
	switch c := p.contrast("", inputs, states); {
	case c.p > falseAlarms && c.overlap > 0.5:
	case c.overlap > 0.25 && fits(c):
		s.traits = append(s.traits, trait{codes: inputs})
	default:
		s.clusters = inputs
	}
	var replaced []string
	for _, c := range p.shifted(logs.Component) {
		if c.overlap < noOverlap {
			replaced = append(replaced, c.name)
		} else if fits(c) {
			coded, _ := p.chosen(c.name)
			s.traits = append(s.traits, trait{[]string{c.name}, coded})
		}
	}
	res.Warnings.AddIfAny("replaced", replaced,
		"the logs have no state of %s in common; a change of behaviour that names no component may come from there",
		wording.List(replaced, "or", mostNamed))
	return s
}

// shifted lists the variables of a role whose mix changed, the strongest first.
func (p pair) shifted(role logs.Role) []contrast {
	names := slices.Concat(p[before].Table.Names(role), p[after].Table.Names(role))
	slices.Sort(names)
	names = slices.Compact(names)
	var found []contrast
	for _, name := range names {
		// A factor that one log lacks cannot be matched on.
		if role == logs.Factor && (name == timeFactor || p[before].Table.Column(name) == nil || p[after].Table.Column(name) == nil) {
			continue
		}
		coded, states := p.chosen(name)
		if c := p.contrast(name, coded, states); c.p < falseAlarms/math.Sqrt(float64(len(names))) {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b contrast) int { return cmp.Compare(b.strength, a.strength) })
	return found
}
