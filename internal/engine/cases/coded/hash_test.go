package coded

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNumberAgainstAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	hashes, seen := make([]uint64, 5000), map[uint64]int32{}
	var want []int32
	for i := range hashes {
		hashes[i] = Hash(0, rng.IntN(2000))
		if _, ok := seen[hashes[i]]; !ok {
			seen[hashes[i]] = int32(len(seen))
		}
		want = append(want, seen[hashes[i]])
	}
	if got, distinct := Hashes(hashes).Number(); !slices.Equal(got, want) || len(distinct) != len(seen) {
		t.Errorf("got %d distinct hashes, want %d in order of appearance", len(distinct), len(seen))
	}
}

func TestRanksAgainstSorting(t *testing.T) {
	for _, size := range []int{0, 1, 2, 100, 4096} {
		hashes := make([]uint64, size)
		for i := range hashes {
			hashes[i] = Hash(size, i)
		}
		sorted := slices.Sorted(slices.Values(hashes))
		for i, rank := range Ranks(hashes) {
			if sorted[rank] != hashes[i] {
				t.Fatalf("hash %d of %d has the wrong rank %d", i, size, rank)
			}
		}
	}
}
