package rca

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
)

const (
	maxExamples = 3
	// maxNamedTwins is the largest group of twins that a condition names in full.
	maxNamedTwins = 3
)

// conditions describes those of a fit's conditions that keep accepts, the one that explains
// most first. counts gives a row's cases with and without the event, as the log lists them.
// If examples is not nil, it names some cases among the rows that meet each.
func conditions(
	frame *cases.Frame, fit *noisyor.Fit, keep func(k int) bool,
	counts func(row int32) (events, quiet float64), examples func(rows []int32) []string,
) []Condition {
	type weighed struct {
		described Condition
		literals  coded.Condition
		// explained is its part of its rows' events, in proportion to its hazard.
		explained float64
	}
	var all []weighed
	hazards := fit.Cells.Hazards(fit.Hazards)
	for k, whole := range fit.Conditions {
		if !keep(k) || ofInputs(frame, whole) {
			continue
		}
		for _, c := range splitChoices(frame, whole) {
			w := weighed{described: condition(frame, c, fit.Hazards[k]), literals: c}
			rows := frame.Data.Meeting(fit.Met(k), c)
			for _, row := range rows {
				events, quiet := counts(row)
				w.described.Cases += int64(events + quiet)
				w.described.Violations += int64(events)
				w.explained += events * fit.Hazards[k] / hazards[fit.Cells.Of[row]]
			}
			if examples != nil {
				w.described.Examples = examples(rows)
			}

			// Conditions on overlapping sets of options can both hold for one option.
			i := slices.IndexFunc(all, func(other weighed) bool { return slices.Equal(other.literals, c) })
			if i >= 0 {
				either := 1 - (1-all[i].described.Probability)*(1-w.described.Probability)
				all[i].described.Probability = stats.Denoise(either)
				all[i].explained += w.explained
			} else if w.described.Cases > 0 {
				all = append(all, w)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b weighed) int { return cmp.Compare(b.explained, a.explained) })
	out := make([]Condition, len(all))
	for i, w := range all {
		out[i] = w.described
	}
	return out
}

// ofInputs reports whether a condition only says that some inputs are harder, or that a
// hidden cause acts.
func ofInputs(frame *cases.Frame, c coded.Condition) bool {
	return len(c) == 1 && frame.Vars[c[0].Var].Proxy()
}

// violatedPlaces returns the places in the frame's RowOf of the cases that violate an invariant.
func violatedPlaces(t *logs.Table, inv *engine.Invariant) (places []int32) {
	column := t.Column(inv.Stages.Verdicts.Invariant)
	violated := slices.Index(column.States(), logs.Violated)
	for place := range inv.Stages.Frame.RowOf {
		if column.State(inv.LogRow(place)) == violated {
			places = append(places, int32(place))
		}
	}
	return places
}

// examples returns a few of the violated cases that lie in some rows of the frame. It prefers
// those that meet the fewest other conditions, and then the lowest ids.
func examples(t *logs.Table, inv *engine.Invariant, violated, rows []int32) []string {
	type example struct {
		conditions int
		id         string
	}
	compare := func(a, b example) int {
		return cmp.Or(a.conditions-b.conditions, len(a.id)-len(b.id), strings.Compare(a.id, b.id))
	}
	frame := inv.Stages.Frame
	y := inv.Stages.Verdicts
	cells := inv.Stages.Mechanism.Fit.Cells
	met := make([]uint8, len(frame.Rows))
	for _, row := range rows {
		if y.Violated[row] > 0 {
			met[row] = uint8(len(cells.Members[cells.Of[row]]))
		}
	}

	var best []example
	for _, place := range violated {
		e := example{conditions: int(met[frame.RowOf[place]])}
		beaten := len(best) == maxExamples && e.conditions > best[maxExamples-1].conditions
		if e.conditions == 0 || beaten {
			continue
		}
		e.id = t.CaseID(inv.LogRow(int(place)))
		if i, found := slices.BinarySearchFunc(best, e, compare); e.id != "" && !found && i < maxExamples {
			best = slices.Insert(best, i, e)
			best = best[:min(len(best), maxExamples)]
		}
	}
	ids := []string{}
	for _, e := range best {
		ids = append(ids, e.id)
	}
	return ids
}

// splitChoices rewrites a condition as disjoint ones, each of which names one
// option of every choice, since the log has a column for each option.
func splitChoices(frame *cases.Frame, c coded.Condition) []coded.Condition {
	all := []coded.Condition{c}
	for _, l := range c {
		variable := &frame.Vars[l.Var]
		if !variable.Choice() {
			continue
		}
		var split []coded.Condition
		for option := range variable.Options() {
			if states := variable.OptionStates(option); states.Meets(l.States) {
				for _, part := range all {
					split = append(split, part.With(coded.Literal{Var: l.Var, States: states}))
				}
			}
		}
		all = split
	}
	return all
}

// condition names the states of a condition that splitChoices returned.
func condition(frame *cases.Frame, c coded.Condition, hazard float64) Condition {
	probability := stats.Denoise(noisyor.Chance(hazard))
	out := Condition{When: map[string]Clause{}, Probability: probability, Examples: []string{}}
	for _, l := range c {
		variable := &frame.Vars[l.Var]
		members := variable.MembersIn(l.States)
		if len(members) > maxNamedTwins {
			members = members[:1]
		}
		for _, m := range members {
			out.When[m.Name] = clause(variable, m, l.States)
			out.Ended = out.Ended || variable.Time() && out.When[m.Name].AtMost != nil
		}
	}
	return out
}

// clause names some states as a member spells them, or as one range of a number.
func clause(v *cases.Variable, m cases.Member, states coded.States) Clause {
	list := slices.Collect(states.All())
	if v.Cuts == nil || v.Unlogged.Has(list[0]) || list[0] > len(v.Cuts) {
		var labels []string
		for _, state := range list {
			labels = append(labels, m.States[state])
		}
		slices.Sort(labels)
		return Clause{States: slices.Compact(labels)}
	}
	c := Clause{clock: v.Clock}
	if first := list[0]; first > 0 {
		c.Above = new(v.Cuts[first-1])
	}
	if last := list[len(list)-1]; last < len(v.Cuts) {
		c.AtMost = new(v.Cuts[last])
	}
	return c
}
