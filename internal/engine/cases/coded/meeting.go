package coded

import (
	"math/bits"
	"slices"
	"sync"
)

// Meeting returns those of some distinct rows that meet a condition, in rising order if they
// were. For the empty condition that is rows itself.
func (d *Data) Meeting(rows []int32, c Condition) []int32 {
	if len(c) == 0 {
		return rows
	}
	var met []int32
	d.VisitMeeting(rows, c, func(rows []int32) { met = slices.Clone(rows) })
	return met
}

var rowBuffers = sync.Pool{New: func() any { return new([]int32) }}

// VisitMeeting is Meeting without a copy: visit must not keep its argument.
func (d *Data) VisitMeeting(rows []int32, c Condition, visit func(rows []int32)) {
	buffer := rowBuffers.Get().(*[]int32)
	defer rowBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], len(rows))
	out := (*buffer)[:len(rows)]
	if len(rows) == d.Rows && len(c) > 0 && !slices.ContainsFunc(c, d.manyStates) {
		visit(d.intersect(c, out))
		return
	}
	for _, l := range c {
		var in [MaxStates]uint8
		for state := range l.States.All() {
			in[state] = 1
		}
		codes := d.Vars[l.Var].Codes
		n := 0
		// Every row is written, and kept by moving on; that is faster than a branch.
		for _, row := range rows {
			out[n] = row
			n += int(in[codes[row]])
		}
		rows = out[:n]
	}
	visit(rows)
}

// fewStates is the most states for which a variable's bitmaps take no more room than its codes.
const fewStates = 8

func (d *Data) manyStates(l Literal) bool { return d.Vars[l.Var].States > fewStates }

// bitmaps holds, for each state of a variable, a bit for each row. It is made at its first use.
type bitmaps struct {
	made sync.Once
	of   [][]uint64
}

func (d *Data) bitmapsOf(v int) [][]uint64 {
	b := &d.bitmaps[v]
	b.made.Do(func() {
		for range d.Vars[v].States {
			b.of = append(b.of, make([]uint64, (d.Rows+63)/64))
		}
		for row, code := range d.Vars[v].Codes {
			b.of[code][row>>6] |= 1 << (row & 63)
		}
	})
	return b.of
}

// intersect lists in out all the rows that meet a condition. It tests 64 rows at a time,
// and so costs little more than the rows that it finds.
func (d *Data) intersect(c Condition, out []int32) []int32 {
	const block = 256 // words, which stay in the cache
	n := 0
	for from, words := 0, (d.Rows+63)/64; from < words; from += block {
		var met [block]uint64
		size := min(block, words-from)
		for i, l := range c {
			var holds [block]uint64
			for state, bitmap := range d.bitmapsOf(l.Var) {
				for w := 0; l.States.Has(state) && w < size; w++ {
					holds[w] |= bitmap[from+w]
				}
			}
			for w := 0; i > 0 && w < size; w++ {
				holds[w] &= met[w]
			}
			met = holds
		}
		for w, word := range met[:size] {
			for ; word != 0; word &= word - 1 {
				out[n] = int32((from+w)<<6 + bits.TrailingZeros64(word))
				n++
			}
		}
	}
	return out[:n]
}
