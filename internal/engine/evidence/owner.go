package evidence

import (
	"math"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// owner returns the finding of the component to which the invariant belongs, or nil.
func (a *assessment) owner() *Finding {
	v, ok := a.Frame.Find(a.Owner)
	if !ok || a.Owner == "" {
		return nil
	}
	return &a.findings.ByVariable[v][a.Frame.Vars[v].Member(a.Owner).Option]
}

// creditOwner gives the background to the invariant's owner. That needs no
// evidence: what no other component explains is its own by the user's word.
func (a *assessment) creditOwner() {
	f := a.owner()
	own := stats.Denoise(a.findings.Background)
	if f == nil || own*a.Verdicts.Checked < 0.5 {
		return
	}
	if f.Influence == 0 {
		// The bounds of a component outside the model no longer apply.
		f.Interval = [2]float64{}
		f.AloneInterval = [2]float64{}
	}

	// add adds a rate to an estimate, and its binomial interval to the estimate's.
	add := func(estimate *float64, interval *[2]float64, rate float64) {
		spread := stats.Z95 * math.Sqrt(rate*(1-rate)/a.Verdicts.Checked)
		*estimate += rate
		interval[0] += max(rate-spread, 0)
		interval[1] = min(interval[1]+rate+spread, 1)
	}
	left := a.Model.Values.Rate - f.Alone
	add(&f.Influence, &f.Interval, own)
	add(&f.Alone, &f.AloneInterval, left-repair.WithoutOwn(left, own))

	f.Own = own
	f.Varied = true
	f.doubts = nil
	a.findings.Background = 0
}
