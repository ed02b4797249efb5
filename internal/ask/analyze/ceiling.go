package analyze

import (
	"math"

	"github.com/mtcause/mtcause/logs"
)

// A Ceiling is what an invariant that always held shows about its violation rate.
type Ceiling struct {
	Invariant string
	// Units counts the Checked cases, and those that share an input or an id only once.
	Checked, Units int64
	// Rate is the exact one-sided 95% bound of Clopper and Pearson: (1 − Rate)^Units = 0.05.
	Rate float64
}

// WeakestCeiling is the highest among the invariants that were checked and never violated.
// It is the zero value if there is none.
func (r *Result) WeakestCeiling() (weakest Ceiling) {
	countedAll := false
	for _, inv := range r.Invariants {
		// The invariants that every case checks have the same units.
		inAll := inv.Checked == r.Cases
		if inv.Checked == 0 || inv.Violations > 0 || inAll && countedAll {
			continue
		}
		countedAll = countedAll || inAll
		c := Ceiling{Invariant: inv.Name, Checked: inv.Checked, Units: inv.Checked}
		if r.Table != nil {
			c.Units = heldUnits(r.Table, r.Table.Column(inv.Name))
		}
		c.Rate = -math.Expm1(math.Log(0.05) / float64(c.Units))
		if c.Rate > weakest.Rate {
			weakest = c
		}
	}
	return weakest
}

func heldUnits(t *logs.Table, invariant *logs.Column) (unnamed int64) {
	held := invariant.Find(logs.Held)
	inputs, ids := map[int]bool{}, map[string]bool{}
	for row := range invariant.Rows() {
		switch {
		case invariant.State(row) != held:
		case t.Input(row) >= 0:
			inputs[t.Input(row)] = true
		case t.CaseID(row) != "":
			ids[t.CaseID(row)] = true
		default:
			unnamed += t.Count(row)
		}
	}
	return unnamed + int64(len(inputs)+len(ids))
}
