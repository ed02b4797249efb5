package coded

import "math/bits"

// Hash is the SplitMix64 finaliser. Sums of its values over distinct (variable,
// state) pairs identify a row, as in Zobrist hashing: among ten million distinct
// rows, the chance that any two collide is about 3 in a million.
func Hash(variable, state int) uint64 {
	x := (uint64(variable)<<32 | uint64(uint32(state)) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Keys holds a hash for each state of a variable. States that count as one share it.
type Keys [MaxStates]uint64

// StateKeys gives each of a variable's states a key of its own.
func StateKeys(variable, states int) *Keys {
	var keys Keys
	for state := range states {
		keys[state] = Hash(variable, state)
	}
	return &keys
}

// GroupKeys gives the states of a variable the key of their group.
func GroupKeys(variable int, groupOf []int) *Keys {
	var keys Keys
	for state, group := range groupOf {
		keys[state] = Hash(variable, group)
	}
	return &keys
}

// Hashes holds a hash for each row. Rows that agree on all that was added share it.
type Hashes []uint64

// Add tells the rows apart by one more variable, given its codes.
func (h Hashes) Add(codes []uint8, keys *Keys) {
	for row, code := range codes {
		h[row] += keys[code]
	}
}

// Number numbers the hashes in the order of their first appearance, and returns the
// distinct ones. They are well mixed already, so they index an open table
// directly, several times faster than a map.
func (h Hashes) Number() (numbers []int32, distinct []uint64) {
	numbers = make([]int32, len(h))
	slots := make([]int32, 64) // a hash's number plus 1, or 0 if free
	find := func(hash uint64) *int32 {
		for at := hash; ; at++ {
			slot := &slots[at&uint64(len(slots)-1)]
			if *slot == 0 || distinct[*slot-1] == hash {
				return slot
			}
		}
	}
	for i, hash := range h {
		slot := find(hash)
		if *slot == 0 {
			distinct = append(distinct, hash)
			*slot = int32(len(distinct))
		}
		numbers[i] = *slot - 1
		if 2*len(distinct) > len(slots) {
			slots = make([]int32, 4*len(slots))
			for n, hash := range distinct {
				*find(hash) = int32(n + 1)
			}
		}
	}
	return numbers, distinct
}

// Ranks returns the place of each of some distinct hashes in their rising order. They are
// uniform, so a counting sort by their leading bits leaves about one in a bucket: O(n).
func Ranks(distinct []uint64) []int32 {
	shift := 64 - bits.Len(uint(len(distinct)))
	starts := make([]int32, 1<<(64-shift)+1)
	for _, hash := range distinct {
		starts[hash>>shift]++
	}
	for bucket := 1; bucket < len(starts); bucket++ {
		starts[bucket] += starts[bucket-1]
	}
	bucketed := make([]uint64, len(distinct))
	for _, hash := range distinct {
		starts[hash>>shift]--
		bucketed[starts[hash>>shift]] = hash
	}
	ranks := make([]int32, len(distinct))
	for i, hash := range distinct {
		ranks[i] = starts[hash>>shift]
		for _, other := range bucketed[ranks[i]:starts[hash>>shift+1]] {
			if other < hash {
				ranks[i]++
			}
		}
	}
	return ranks
}
