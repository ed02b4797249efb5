package bayesnet

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
)

// FitNoisyOR searches for the conditions on the other columns of d under which
// the named column, which has two states, is in its second. Where a [Table] needs
// cases for every combination of the parents' states, this needs them only for
// the few conditions that matter, so it suits events with many possible causes.
//
// Conditions are added, changed and dropped while the penalised likelihood rises.
// Cases with a [Missing] state in any column are left out, and a column may have
// up to 256 states.
func FitNoisyOR(ctx context.Context, d *Data, event string) (NoisyOR, error) {
	columns, err := d.check()
	if err != nil {
		return NoisyOR{}, err
	}
	if columns[event] == nil || len(columns[event].States) != 2 {
		return NoisyOR{}, fmt.Errorf("the data need a column %q with two states", event)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(columns)), func(name string) bool { return name == event })
	problem, err := d.noisyORProblem(columns, names, columns[event])
	if err != nil {
		return NoisyOR{}, err
	}
	fit := noisyor.Search(ctx, problem)
	m := NoisyOR{Leak: noisyor.Chance(fit.Hazards[0])}
	for k, c := range fit.Conditions[1:] {
		when := map[string][]string{}
		for _, l := range c {
			for s := range l.States.All() {
				when[names[l.Var]] = append(when[names[l.Var]], columns[names[l.Var]].States[s])
			}
		}
		m.Conditions = append(m.Conditions, Condition{when, noisyor.Chance(fit.Hazards[k+1])})
	}
	return m, ctx.Err()
}

func (d *Data) noisyORProblem(columns map[string]*Column, names []string, event *Column) (p noisyor.Problem, err error) {
	var rows []int
	for row, code := range event.Codes {
		if d.count(row) > 0 && !slices.ContainsFunc(d.Columns, func(c Column) bool { return c.Codes[row] == Missing }) {
			events := d.count(row) * float64(code)
			rows, p.Events, p.Quiet = append(rows, row), append(p.Events, events), append(p.Quiet, d.count(row)-events)
		}
	}
	if len(rows) == 0 {
		return p, fmt.Errorf("no case has a state in every column")
	}
	variables := make([]coded.Variable, len(names))
	for i, name := range names {
		c := columns[name]
		if len(c.States) > coded.MaxStates {
			return p, fmt.Errorf("column %q has %d states, past the limit of %d", name, len(c.States), coded.MaxStates)
		}
		variables[i] = coded.Variable{States: len(c.States), Codes: make([]uint8, len(rows))}
		for j, row := range rows {
			variables[i].Codes[j] = uint8(c.Codes[row])
		}
	}
	p.Data = coded.NewData(variables, len(rows))
	return p, nil
}
