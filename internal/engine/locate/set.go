package locate

import (
	"iter"
	"math/bits"
)

// A set holds failures, by their index, as the bits of a string. So it can be a map's key.
type set string

func setOf(members []int32, size int) set {
	data := make([]byte, (size+7)/8)
	for _, i := range members {
		data[i/8] |= 1 << (i % 8)
	}
	return set(data)
}

func (s set) has(i int) bool { return s[i/8]&(1<<(i%8)) != 0 }

// split returns the members of s that are in other, and those that are not.
func (s set) split(other set) (in, out set) {
	data := make([]byte, 2*len(s))
	for i := range len(s) {
		data[i] = s[i] & other[i]
		data[len(s)+i] = s[i] &^ other[i]
	}
	return set(data[:len(s)]), set(data[len(s):])
}

func (s set) union(other set) set {
	data := []byte(s)
	for i := range data {
		data[i] |= other[i]
	}
	return set(data)
}

func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range len(s) {
			for rest := s[i]; rest != 0; rest &= rest - 1 {
				if !yield(8*i + bits.TrailingZeros8(rest)) {
					return
				}
			}
		}
	}
}

func (s set) size() (n int) {
	for i := range len(s) {
		n += bits.OnesCount8(s[i])
	}
	return n
}
