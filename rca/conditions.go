package rca

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"

	study "github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/logs"
)

const (
	maxExamples = 3
	// maxNamedTwins is the largest group of twins that a condition names in full.
	maxNamedTwins = 3
)

// conditions describes those of a fit's conditions that keep accepts, the one
// that explains most first. The examples are violations of the invariant, if any.
func (a *analysis) conditions(s *study.Study, fit *noisyor.Fit, keep func(k int) bool, invariant *logs.Column) []Condition {
	type weighed struct {
		Condition
		literals  coded.Condition
		explained float64
	}
	var all []weighed
	hazards := fit.Cells.Hazards(fit.Hazards)
	for k := range fit.Conditions {
		if !keep(k) {
			continue
		}
		for _, c := range splitChoices(s, fit.Conditions[k]) {
			w := weighed{Condition: condition(s, c, fit.Hazards[k]), literals: c}
			rows := s.Data.Meeting(fit.Met(k), c)
			for _, row := range rows {
				events, quiet := fit.Counts(row)
				w.Cases, w.Violations = w.Cases+int64(events+quiet), w.Violations+int64(events)
				w.explained += events * fit.Hazards[k] / hazards[fit.Cells.Of[row]]
			}
			if invariant != nil {
				w.Examples = a.examples(s, rows, invariant)
			}
			// Conditions on overlapping sets of options can both hold for one option.
			if i := slices.IndexFunc(all, func(other weighed) bool { return slices.Equal(other.literals, c) }); i >= 0 {
				all[i].Probability = round(1 - (1-all[i].Probability)*(1-w.Probability))
				all[i].explained += w.explained
			} else if w.Cases > 0 {
				all = append(all, w)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b weighed) int { return cmp.Compare(b.explained, a.explained) })
	out := make([]Condition, len(all))
	for i, w := range all {
		out[i] = w.Condition
	}
	return out
}

// ofInputs reports whether a condition only says that some inputs are harder.
func ofInputs(s *study.Study, c coded.Condition) bool {
	return len(c) > 0 && s.Vars[c[0].Var].InputsOf != ""
}

// examples returns a few violated cases in some rows of the frame. It prefers
// those that meet the fewest other conditions, and then the lowest ids.
func (a *analysis) examples(s *study.Study, rows []int32, invariant *logs.Column) []string {
	type example struct {
		conditions int
		id         string
	}
	compare := func(a, b example) int {
		return cmp.Or(cmp.Compare(a.conditions, b.conditions), cmp.Compare(len(a.id), len(b.id)), strings.Compare(a.id, b.id))
	}
	met := make([]uint8, len(s.Rows))
	for _, row := range rows {
		if s.Violated[row] > 0 {
			met[row] = uint8(len(s.Fit.Cells.Members[s.Fit.Cells.Of[row]]))
		}
	}
	var best []example
	violated := slices.Index(invariant.States(), logs.Violated)
	for row, into := range s.RowOf {
		e := example{conditions: int(met[into])}
		if e.conditions == 0 || len(best) == maxExamples && e.conditions > best[maxExamples-1].conditions || invariant.State(row) != violated {
			continue
		}
		e.id = a.table.CaseID(row)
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
func splitChoices(s *study.Study, c coded.Condition) []coded.Condition {
	all := []coded.Condition{c}
	for _, l := range c {
		owner := s.Vars[l.Var].Owner
		if owner == nil {
			continue
		}
		byOption := map[int]coded.States{}
		for state := range l.States.All() {
			byOption[owner[state]] = byOption[owner[state]].Or(coded.Only(state))
		}
		var split []coded.Condition
		for _, option := range slices.Sorted(maps.Keys(byOption)) {
			for _, part := range all {
				split = append(split, part.With(coded.Literal{Var: l.Var, States: byOption[option]}))
			}
		}
		all = split
	}
	return all
}

// condition names the states of a condition that splitChoices returned.
func condition(s *study.Study, c coded.Condition, hazard float64) Condition {
	out := Condition{When: map[string]Clause{}, Probability: round(noisyor.Chance(hazard)), Examples: []string{}}
	for _, l := range c {
		variable := &s.Vars[l.Var]
		members := literalMembers(variable, l.States)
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

// literalMembers returns the members that run in some states of a choice, and
// all members of any other variable.
func literalMembers(v *frame.Variable, states coded.States) []frame.Member {
	if v.Owner == nil {
		return v.Members
	}
	return slices.DeleteFunc(slices.Clone(v.Members), func(m frame.Member) bool {
		for state := range states.All() {
			if v.Owner[state] == m.Option {
				return false
			}
		}
		return true
	})
}

func clause(v *frame.Variable, m frame.Member, states coded.States) Clause {
	list := slices.Collect(states.All())
	if v.Cuts == nil || v.Unlogged.Has(list[0]) {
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
