package inputs

import (
	"math"

	"github.com/mtcause/mtcause/internal/base/value"
)

// remembered is how many of the latest cases a candidate is compared with. It
// keeps the cost of a case constant. Chosen by hand.
const remembered = 200

// Spreader picks inputs that lie far from each other. It is the fixed-size
// candidate set form of adaptive random testing (Chen, Leung and Mak 2004), with
// a source and its follow-ups judged as one group.
type Spreader struct {
	recent [][]value.Point
}

// Farthest returns the index of the group that scores highest. The score is the
// mean distance between the group's members, plus their mean distance to the
// nearest input that has run. Cost: O(groups · members² · remembered) distances.
func (s *Spreader) Farthest(groups [][]value.Point) (best int) {
	top := math.Inf(-1)
	for i, group := range groups {
		if score := MeanDistance(group) + s.novelty(group); score > top {
			best, top = i, score
		}
	}
	return best
}

// Remember records that a group has run.
func (s *Spreader) Remember(group []value.Point) {
	s.recent = append(s.recent, group)
	s.recent = s.recent[max(0, len(s.recent)-remembered):]
}

// Latest returns the latest of the cases that have run, the only ones that a
// Spreader needs to remember.
func Latest[T any](cases []T) []T { return cases[max(0, len(cases)-remembered):] }

// novelty is the mean distance from a group's members to the nearest remembered input,
// or 1 if there is none.
func (s *Spreader) novelty(group []value.Point) (mean float64) {
	for _, p := range group {
		nearest := 1.0
		for _, earlier := range s.recent {
			for _, q := range earlier {
				nearest = min(nearest, value.Distance(p, q))
			}
		}
		mean += nearest / float64(len(group))
	}
	return mean
}

// MeanDistance is the mean over all pairs of points, and 0 if there is no pair.
func MeanDistance(points []value.Point) float64 {
	var sum, pairs float64
	for i, p := range points {
		for _, q := range points[:i] {
			sum += value.Distance(p, q)
			pairs++
		}
	}
	return sum / max(1, pairs)
}
