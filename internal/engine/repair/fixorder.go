package repair

import (
	"context"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
)

// Fix is the repair of one suspect.
type Fix struct {
	Player Player
	// Own is the rate of violations that it stops as the invariant's owner.
	Own       float64
	Influence float64
	// Waits puts it after all others that do not.
	Waits bool
	// Left is set by FixOrder: the violation rate after this repair and those before it.
	Left float64
}

// WithoutOwn returns what is left of a rate when an owner's own violations stop. It
// takes them to be independent of the other causes.
func WithoutOwn(rate, own float64) float64 { return max(rate-own, 0) / max(1-own, 1e-12) }

// FixOrder returns some repairs in the greedy order: each removes the most of what
// the earlier ones leave. It ends before a repair that would do harm.
func (m *Model) FixOrder(ctx context.Context, fixes []Fix) (order []Fix) {
	waiting := slices.Clone(fixes)
	repaired := make([]bool, len(m.Players))
	now := m.Values.Rate
	own := 0.0 // of the repairs so far
	for len(waiting) > 0 && ctx.Err() == nil {
		rate, gains := m.game.Gains(m.params, repaired)
		best := 0
		for i := range waiting {
			f := &waiting[i]
			f.Left = rate
			if player := slices.Index(m.Players, f.Player); player >= 0 {
				f.Left -= gains[player]
			}
			f.Left = WithoutOwn(f.Left, own+f.Own)
			if m.comesBefore(*f, waiting[best]) {
				best = i
			}
		}

		next := waiting[best]
		if next.Left > now+tied*m.verdicts.Rate() {
			break
		}
		if player := slices.Index(m.Players, next.Player); player >= 0 {
			repaired[player] = true
		}
		now = next.Left
		own += next.Own
		next.Left = stats.Denoise(now)
		order = append(order, next)
		waiting = slices.Delete(waiting, best, best+1)
	}
	return order
}

// comesBefore compares two repairs by what they leave. A near tie goes by influence.
func (m *Model) comesBefore(a, b Fix) bool {
	switch {
	case a.Waits != b.Waits:
		return b.Waits
	case math.Abs(a.Left-b.Left) > 1e-4*m.verdicts.Rate():
		return a.Left < b.Left
	}
	return a.Influence > b.Influence
}
