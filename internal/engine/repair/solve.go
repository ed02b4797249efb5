package repair

import (
	"context"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/repair/game"
)

// solve chooses the baselines that are not given, and finds the values of the game.
func (m *Model) solve(ctx context.Context, given map[int]Baseline) {
	m.chooseBaselines(ctx, given)
	m.game = m.compile(m.Baselines)
	m.Values = m.game.Values(m.params)
}

// compile prepares the game in which the variables that have a baseline can be
// repaired, and the verdict has some conditions beside its own.
func (m *Model) compile(baselines map[int]Baseline, further ...coded.Condition) game.Game {
	plan := game.Plan{Rows: m.contexts.rows, Repairs: make([]*game.Repair, len(m.Nodes)), Players: len(m.Players)}
	for i, n := range m.Nodes {
		b, ok := baselines[n.Var]
		if !ok {
			continue
		}
		r := &game.Repair{Players: make([]int, len(n.Mended)), Targets: make([]int16, len(plan.Rows))}
		for state := range r.Players {
			r.Players[state] = m.player(n.Var, state)
		}
		for context, row := range plan.Rows {
			r.Targets[context] = int16(m.target(n.Var, b, row))
		}
		plan.Repairs[i] = r
	}
	conditions := slices.Concat(m.fit.Conditions, further)
	network := game.Network{Data: m.frame.Data, Nodes: m.Nodes, Conditions: conditions, Leak: m.fit.Leak}
	return network.Compile(plan, m.params.Weights)
}

// player returns the number of the player that can repair a variable in a state.
func (m *Model) player(v, state int) int {
	return slices.Index(m.Players, Player{v, m.frame.Vars[v].Option(state)})
}

// left returns the violation rate with every player repaired to some baselines.
func (m *Model) left(baselines map[int]Baseline) float64 {
	rate, _ := m.compile(baselines).Gains(m.params, slices.Repeat([]bool{true}, len(m.Players)))
	return rate
}
