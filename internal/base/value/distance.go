package value

import (
	"cmp"
	"math"
	"slices"
)

// Point is a value prepared for Distance: its leaves, sorted by place.
type Point []leaf

// leaf is a number, text, truth value or empty container inside a value.
type leaf struct {
	// place hashes the path to the leaf, and kind the path without its list
	// positions, so that the items of one list share a range.
	place, kind uint64
	// text hashes a leaf that is no number, and is 0 for a number.
	text   uint64
	number float64
	// span is the range of its kind, or 0 if that is not known.
	span float64
}

// Space measures how far apart values are, relative to a sample of them.
type Space struct{ spans map[uint64]float64 }

// NewSpace learns the range of each numeric field from a sample.
func NewSpace(sample []Value) Space {
	low, high := map[uint64]float64{}, map[uint64]float64{}
	for _, v := range sample {
		for _, l := range leaves(nil, v, 0, 0) {
			if _, seen := low[l.kind]; l.text == 0 && !seen {
				low[l.kind], high[l.kind] = l.number, l.number
			} else if l.text == 0 {
				low[l.kind], high[l.kind] = min(low[l.kind], l.number), max(high[l.kind], l.number)
			}
		}
	}
	for kind := range high {
		high[kind] -= low[kind]
	}
	return Space{spans: high}
}

// Point prepares a value.
func (s Space) Point(v Value) Point {
	p := leaves(nil, v, 0, 0)
	slices.SortFunc(p, func(a, b leaf) int { return cmp.Compare(a.place, b.place) })
	for i := range p {
		p[i].span = s.spans[p[i].kind]
	}
	return p
}

func leaves(p Point, v Value, place, kind uint64) Point {
	before := len(p)
	switch v := v.(type) {
	case List:
		for i, item := range v {
			p = leaves(p, item, mix(place, uint64(i)), mix(kind, 0))
		}
	case Object:
		for key, item := range v {
			p = leaves(p, item, hash(place, key), hash(kind, key))
		}
	}
	if len(p) > before {
		return p
	}
	if n, ok := Number(v); ok {
		return append(p, leaf{place: place, kind: kind, number: n})
	}
	return append(p, leaf{place: place, kind: kind, text: hash(0, Key(v)) | 1})
}

// mix is a round of SplitMix64. Unlike hash/maphash it is the same in every run.
func mix(h, x uint64) uint64 {
	h += (x + 1) * 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

func hash(h uint64, s string) uint64 {
	for i := range len(s) {
		h = mix(h, uint64(s[i]))
	}
	return mix(h, math.MaxUint32)
}

// Distance is Gower's (1971): the mean, over the leaves of either value, of a
// difference from 0 to 1. Numbers differ by |a − b| over their field's range;
// anything else by 0 if equal, and 1 if unequal or missing. Cost: O(leaves).
func Distance(a, b Point) float64 {
	var shared int
	var sum float64
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch x, y := &a[i], &b[j]; {
		case x.place < y.place:
			i++
		case x.place > y.place:
			j++
		default:
			sum += x.difference(y)
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return (sum + float64(len(a)+len(b)-2*shared)) / float64(len(a)+len(b)-shared)
}

func (l *leaf) difference(other *leaf) float64 {
	switch {
	case l.text != other.text:
		return 1
	case l.number == other.number:
		return 0
	}
	span := cmp.Or(l.span, math.Abs(l.number)+math.Abs(other.number))
	if gap := math.Abs(l.number - other.number); gap < span {
		return gap / span
	}
	return 1
}
