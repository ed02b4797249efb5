package reorder

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/mtcause/mtcause/logs"
)

// greedyCases is how many cases are placed one by one. After the round in which
// the last of them falls, the others follow by total coverage. It was chosen by hand.
const greedyCases = 2000

// coverage returns, for each row, the set of the components that it runs. Each
// variant is an item of its own, and a failure is a run.
func coverage(t *logs.Table) []big.Int {
	sets := make([]big.Int, t.Rows())
	items := map[[2]string]int{}
	for _, name := range t.Names(logs.Component) {
		column := t.Column(name)
		// of holds the items of each state.
		of := make([][]int, len(column.States()))
		for i, state := range column.States() {
			for _, part := range parts(state) {
				if part == logs.Failed {
					part = logs.OK
				}
				if key := [2]string{name, part}; part != logs.Skipped {
					if _, known := items[key]; !known {
						items[key] = len(items)
					}
					of[i] = append(of[i], items[key])
				}
			}
		}
		for row := range sets {
			if state := column.State(row); state != logs.NotLogged {
				for _, item := range of[state] {
					sets[row].SetBit(&sets[row], item, 1)
				}
			}
		}
	}
	return sets
}

func size(set *big.Int) (n int) {
	for _, word := range set.Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}

// byAdditional takes the case that adds most to what is covered, again and again.
// When none adds anything, a new round starts with nothing covered. A case's gain
// only falls within a round, so one whose last gain cannot win is not looked at
// (the lazy greedy method). At worst, each place costs a pass over the cases.
func byAdditional(t *logs.Table) (places []Place) {
	sets := coverage(t)
	left := byTotal(t)
	adds := components("adds %s")
	for len(places) < greedyCases && len(left) > 0 && left[0].Score > 0 {
		var covered, fresh big.Int
		gains := make([]int, len(left))
		for i, p := range left {
			gains[i] = size(&sets[p.Row])
		}
		for {
			best, most := -1, 0
			for i, p := range left {
				if gains[i] > most {
					gains[i] = size(fresh.AndNot(&sets[p.Row], &covered))
					if gains[i] > most {
						best, most = i, gains[i]
					}
				}
			}
			if best < 0 {
				break
			}
			covered.Or(&covered, &sets[left[best].Row])
			places = append(places, Place{left[best].Row, float64(most), adds})
			left = slices.Delete(left, best, best+1)
			gains = slices.Delete(gains, best, best+1)
		}
	}
	return append(places, left...)
}
