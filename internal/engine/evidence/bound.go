package study

import (
	"cmp"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// A component that entered no condition still gets an interval: it reaches up
// to the largest influence that the likelihood does not reject, were the
// component a cause on its own, or a further literal of a major condition.

const (
	// rejected is the drop in log-likelihood at the end of a 95% interval.
	rejected = z95 * z95 / 2
	// rejectedWithin is that of a one-sided interval. It serves for the less
	// likely kind of cause, a further literal.
	rejectedWithin = 1.644854 * 1.644854 / 2
	// The most strata of risk, for all rows and within one condition.
	maxStrata, maxInnerStrata = 24, 6
	// maxContrasts bounds the states of one component that are tried as baseline.
	maxContrasts = 8
)

// A stratum counts cases of about equal risk, by every state of every variable.
type stratum struct {
	cases, events float64
	by            [][2]float64 // by feature
}

// stratify groups rows by their fitted risk.
func (s *Study) stratify(rows []int32, most int) []stratum {
	cells := s.Fit.Cells
	hazards, size := cells.Hazards(s.Fit.Hazards), make([]float64, len(cells.Members))
	var order []int32
	for _, row := range rows {
		cell := cells.Of[row]
		if size[cell] == 0 {
			order = append(order, cell)
		}
		size[cell]++
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(hazards[a], hazards[b]) })
	of, strata, filled := make([]int, len(size)), 0, math.Inf(1)
	for _, cell := range order {
		if len(order) <= most || filled >= float64(len(rows))/float64(most) {
			strata, filled = strata+1, 0
		}
		of[cell], filled = strata-1, filled+size[cell]
	}
	members := make([][]int32, strata)
	for _, row := range rows {
		members[of[cells.Of[row]]] = append(members[of[cells.Of[row]]], row)
	}
	out, tally := make([]stratum, strata), s.Data.NewTally()
	for i, rows := range members {
		tally.Reset()
		for _, row := range rows {
			tally.Add(row, coded.Sums{Cases: s.Violated[row] + s.Held[row], Events: s.Violated[row]})
		}
		tally.Close()
		out[i] = stratum{tally.Total.Cases, tally.Total.Events, make([][2]float64, 0, s.Data.Feature(len(s.Vars), 0))}
		for v := range s.Vars {
			for _, sums := range tally.Of(v) {
				out[i].by = append(out[i].by, [2]float64{sums.Cases, sums.Events})
			}
		}
	}
	return out
}

// contrasts returns the sets of states for which a component might be to blame:
// all but a baseline, each variant, and its failures.
func (s *Study) contrasts(v, option int) []coded.States {
	variable := &s.Vars[v]
	open := s.seen(v).Minus(variable.Single.Minus(s.FreeStates(v)))
	if variable.Owner != nil {
		open = coded.States{}
		for state, owner := range variable.Owner {
			if owner == option && !variable.Unlogged.Has(state) {
				open.Add(state)
			}
		}
	}
	sets := []coded.States{open.And(variable.Failed)}
	candidates := s.Candidates(v)
	for _, state := range candidates[:min(len(candidates), maxContrasts)] {
		sets = append(sets, open.Minus(coded.Only(state)))
		if len(candidates) > 2 {
			sets = append(sets, open.And(coded.Only(state)))
		}
	}
	var distinct []coded.States
	for _, set := range sets {
		if set.Len() > 0 && !slices.Contains(distinct, set) {
			distinct = append(distinct, set)
		}
	}
	return distinct
}

// bound gives every component the interval of one outside the model.
func (s *Study) bound() {
	if s.Violations == 0 {
		return
	}
	// A lone cause's Shapley value is between what it adds beside all the other
	// causes and what it adds beside the background alone.
	s.raiseBounds(s.stratify(s.Fit.Rows, maxStrata), nil, min(1, 0.5+0.5*(1-s.Values.Background)/max(1-s.Values.Rate, 1e-9)))
	for k, c := range s.Fit.Conditions {
		cases := 0.0
		for _, row := range s.Fit.Met(k) {
			cases += s.Violated[row] + s.Held[row]
		}
		share := 1 / float64(1+len(s.Model.components([]coded.Condition{c})))
		if k > 0 && share*cases*noisyor.Chance(s.Fit.Hazards[k]) >= Trifle*s.Violations {
			s.raiseBounds(s.stratify(s.Fit.Met(k), maxInnerStrata), c, share)
		}
	}
	// A known parent of the model's nodes acts through them, and strata of their
	// risk would hide that.
	for _, n := range s.Model.Nodes {
		for _, u := range s.Parents(n.Var) {
			for option := range s.Findings[u] {
				if f := &s.Findings[u][option]; f.Varied && s.Model.Node(u) == nil {
					f.widen(s.totalBound(u, option, s.Factors(u)))
				}
			}
		}
	}
}

// raiseBounds widens each interval to a share of the violations that the
// component could account for within some strata.
func (s *Study) raiseBounds(strata []stratum, within coded.Condition, share float64) {
	drop := rejected
	if within != nil {
		drop = rejectedWithin
	}
	parallel.For(len(s.Vars), func(v int) {
		if _, named := within.On(v); named || s.Vars[v].Factor || s.ctx.Err() != nil {
			return
		}
		scale := s.inputScale(v)
		for option := range s.Findings[v] {
			f := &s.Findings[v][option]
			if !f.Varied {
				continue
			}
			for _, states := range s.contrasts(v, option) {
				tables := make([]table, len(strata))
				for i, st := range strata {
					var in [2]float64
					for state := range states.All() {
						counts := st.by[s.Data.Feature(v, state)]
						in[0], in[1] = in[0]+counts[0], in[1]+counts[1]
					}
					tables[i] = table{scale * in[1], scale * (in[0] - in[1]), scale * (st.events - in[1]), scale * (st.cases - st.events - in[0] + in[1])}
				}
				best, most := excess(tables, drop)
				f.Guess = max(f.Guess, share*best/scale/s.Checked)
				f.Interval[1] = max(f.Interval[1], min(share*most/scale/s.Checked, s.highestRate()))
				f.AloneInterval[1] = max(f.AloneInterval[1], min(most/scale/s.Checked, s.highestRate()))
			}
		}
	})
}

// highestRate is about the upper end of the violation rate's own interval. No
// influence can be larger.
func (s *Study) highestRate() float64 {
	return min((s.Violations+z95*math.Sqrt(s.Violations+1)+2)/s.Checked, 1)
}

// inputScale shrinks the counts to one case an input for a component that never
// varies within one.
func (s *Study) inputScale(v int) float64 {
	if s.Input == nil {
		return 1
	}
	state := make([]int, s.Inputs)
	for row, code := range s.Data.Vars[v].Codes {
		if seen := &state[s.Input[row]]; *seen == 0 {
			*seen = int(code) + 1
		} else if *seen != int(code)+1 {
			return 1
		}
	}
	for option := range s.Findings[v] {
		s.Findings[v][option].PerInput = s.Findings[v][option].Varied
	}
	return float64(s.Inputs) / s.Cases
}

// totalBound bounds a component's effect by all paths, within the strata of some
// factors.
func (s *Study) totalBound(v, option int, factors []int) float64 {
	bound := 0.0
	stratum, strata := s.Strata(factors)
	for _, states := range s.contrasts(v, option) {
		tables := make([]table, strata)
		for _, row := range s.Fit.Rows {
			if t := &tables[stratum[row]]; states.Has(s.Code(v, row)) {
				t.eventsIn, t.quietIn = t.eventsIn+s.Violated[row], t.quietIn+s.Held[row]
			} else {
				t.eventsOut, t.quietOut = t.eventsOut+s.Violated[row], t.quietOut+s.Held[row]
			}
		}
		_, most := excess(tables, rejected)
		bound = max(bound, most/s.Checked)
	}
	return min(bound, s.highestRate())
}
