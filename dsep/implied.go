package dsep

import (
	"iter"
	"strings"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/admg"
)

// Independence says that X and Y are independent given some other variables.
type Independence struct {
	X, Y  string
	Given []string
}

// String writes "a and v given b, c".
func (i Independence) String() string {
	if len(i.Given) == 0 {
		return i.X + " and " + i.Y
	}
	return i.X + " and " + i.Y + " given " + strings.Join(i.Given, ", ")
}

// Implied yields one independence for each pair of observed variables that some
// set separates. X comes before Y in [dag.Graph.Order], and Given is the minimal
// separator nearest to Y, so data that break the independence point at a missing
// arrow into Y. Each pair costs O(n + m).
func Implied(g *dag.Graph) iter.Seq[Independence] {
	return func(yield func(Independence) bool) {
		store := (*admg.Graph)(g)
		var earlier []int
		for _, name := range g.Order() {
			y, _ := store.ID(name)
			if store.Hidden(y) {
				continue
			}
			for _, x := range earlier {
				if store.HasArrow(x, y) {
					continue
				}
				given, ok := question{g: store, x: []int{y}, y: []int{x}}.moralise(false).minimal()
				if ok && !yield(Independence{store.Name(x), name, given}) {
					return
				}
			}
			earlier = append(earlier, y)
		}
	}
}
