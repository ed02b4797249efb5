package noisyor

import (
	"context"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
)

// Problem asks which conditions explain an event.
type Problem struct {
	Data *coded.Data
	// Events and Quiet count each row's cases with and without the event.
	Events, Quiet []float64
	// Allowed marks the variables that conditions may name; nil allows all.
	Allowed []bool
}

// NewProblem returns a problem with no cases yet.
func NewProblem(data *coded.Data, allowed []bool) Problem {
	return Problem{Data: data, Events: make([]float64, data.Rows), Quiet: make([]float64, data.Rows), Allowed: allowed}
}

// Fit is a model of a problem with its score. It is not safe for concurrent
// use. One with a logistic leak is final: no search goes on from it.
type Fit struct {
	Model
	// Rows lists the rows that hold cases.
	Rows []int32
	// Cells groups those rows, and Events and Quiet count each cell's cases.
	Cells         *Cells
	Events, Quiet []float64
	// Score is the log-likelihood less the prior's penalty.
	Score float64

	ctx     context.Context
	problem Problem
	prior   *prior
	met     [][]int32 // the rows that meet each condition
	hazards []float64 // of each cell
	// logLik is the sum of the cells' logLiks, and explained counts the events that meet each condition.
	logLik             float64
	logLiks, explained []float64
	space              *likelihood
	tally              *coded.Tally
	// nearMisses holds conditions that the last rounds almost took.
	nearMisses []proposal
	// rough is set if the search ended after its first round.
	rough bool
}

// Refit returns the fit of given conditions, the first of which is the leak. It
// drops those whose hazard comes out as 0.
func Refit(ctx context.Context, p Problem, m Model) *Fit {
	f := &Fit{ctx: ctx, problem: p, space: new(likelihood), tally: p.Data.NewTally()}
	f.Rows = make([]int32, 0, p.Data.Rows)
	var events, quiet float64
	for row := range p.Events {
		if p.Events[row]+p.Quiet[row] > 0 {
			f.Rows = append(f.Rows, int32(row))
			events += p.Events[row]
			quiet += p.Quiet[row]
		}
	}
	f.prior = newPrior(p, -stats.XLogY(events, events/(events+quiet))-stats.XLogY(quiet, quiet/(events+quiet)))
	f.set(Model{Conditions: slices.Clone(m.Conditions), Hazards: slices.Clone(m.Hazards)}, make([][]int32, len(m.Conditions)))
	return f
}

// set makes m the model, and refits all of its hazards. It finds the rows of the
// conditions for which met is nil.
func (f *Fit) set(m Model, met [][]int32) {
	for k, c := range m.Conditions {
		if met[k] == nil {
			met[k] = f.problem.Data.Meeting(f.Rows, c)
		}
	}
	f.Model = m
	f.met = met
	f.Cells = GroupMet(f.problem.Data.Rows, met)
	f.Events, f.Quiet = f.count(f.Rows)
	f.space.reset(len(m.Conditions))
	for cell, members := range f.Cells.Members {
		f.space.add(members, 0, f.Events[cell], f.Quiet[cell])
	}
	f.logLik = f.space.maximise(f.Hazards, 1e-9)
	if k := slices.Index(f.Hazards[1:], 0) + 1; k > 0 {
		// A condition with no hazard explains nothing.
		m.Conditions = slices.Delete(m.Conditions, k, k+1)
		m.Hazards = slices.Delete(m.Hazards, k, k+1)
		f.set(m, slices.Delete(met, k, k+1))
		return
	}
	f.hazards = f.Cells.Hazards(f.Hazards)
	f.logLiks = make([]float64, len(f.hazards))
	f.explained = make([]float64, len(m.Conditions))
	for cell, hazard := range f.hazards {
		f.logLiks[cell] = stats.XLogY(f.Events[cell], max(Chance(hazard), leastHazard)) - f.Quiet[cell]*hazard
		for _, k := range f.Cells.Members[cell] {
			f.explained[k] += f.Events[cell]
		}
	}
	f.Score = f.logLik - f.prior.penalty(f.Conditions)
}

// count returns the cases with and without the event among some rows, by cell.
func (f *Fit) count(rows []int32) (events, quiet []float64) {
	events = make([]float64, len(f.Cells.Members))
	quiet = make([]float64, len(f.Cells.Members))
	for _, row := range rows {
		cell := f.Cells.Of[row]
		events[cell] += f.problem.Events[row]
		quiet[cell] += f.problem.Quiet[row]
	}
	return events, quiet
}

// countMeeting counts the rows that meet a condition, and none for the empty one.
// It looks among those of the narrowest condition of the model that is implied.
func (f *Fit) countMeeting(c coded.Condition) (events, quiet []float64) {
	var within []int32
	for k, other := range f.Conditions {
		narrower := k == 0 || len(f.met[k]) < len(within) && c.Implies(other)
		if len(c) > 0 && narrower {
			within = f.met[k]
		}
	}
	f.problem.Data.VisitMeeting(within, c, func(rows []int32) { events, quiet = f.count(rows) })
	return events, quiet
}

// Met returns the rows that meet a condition. The fit owns the slice.
func (f *Fit) Met(k int) []int32 { return f.met[k] }

// Cases returns the number of cases that meet a condition.
func (f *Fit) Cases(k int) (n float64) {
	for _, row := range f.met[k] {
		n += f.problem.Events[row] + f.problem.Quiet[row]
	}
	return n
}

// RowRisk returns the fitted chance of the event in one of Rows.
func (f *Fit) RowRisk(row int32) float64 { return Chance(f.hazards[f.Cells.Of[row]]) }

// ShiftedRisk is RowRisk with the index of the leak, which must be logistic, raised by shift.
func (f *Fit) ShiftedRisk(row int32, shift float64) float64 {
	logOdds, hazard := f.split(f.Cells.Members[f.Cells.Of[row]], f.Leak.Class(row))
	return Chance(hazard + Softplus(logOdds+f.Leak.Slope*shift))
}
