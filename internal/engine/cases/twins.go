package cases

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// mergeTwins makes one variable of components whose states correspond one to
// one, with failed matching failed and skipped matching skipped. Those that are
// never skipped join the others, unless these are skipped in different cases. One that
// fails stays apart if it follows another of them.
func mergeTwins(columns []column, follows func(string, []string) bool) []column {
	seed := maphash.MakeSeed()
	keys := make([]uint64, len(columns))
	names := map[uint64][]string{}
	var shape []uint8
	for i, c := range columns {
		if !c.Factor && c.Cuts == nil && len(c.totals) > 1 {
			shape = c.shape(shape)
			keys[i] = maphash.Bytes(seed, shape)
			names[keys[i]] = append(names[keys[i]], c.Name())
		}
	}

	alike := map[uint64][]int{}
	var out []column
	for n, c := range columns {
		key := keys[n]
		if len(names[key]) < 2 || c.inherits(func(name string) bool { return follows != nil && follows(name, names[key]) }) {
			out = append(out, c)
			continue
		}
		i := slices.IndexFunc(alike[key], func(twin int) bool { return out[twin].firstSkipped() == c.firstSkipped() })
		if i >= 0 {
			out[alike[key][i]].adopt(c)
		} else {
			alike[key] = append(alike[key], len(out))
			out = append(out, c)
		}
	}
	for _, group := range alike {
		i := slices.IndexFunc(group, func(twin int) bool { return out[twin].firstSkipped() < 0 })
		if i >= 0 && len(group) == 2 {
			out[group[1-i]].adopt(out[group[i]])
			out[group[i]].Members = nil
		}
	}
	return slices.DeleteFunc(out, func(c column) bool { return c.Members == nil })
}

// firstSkipped returns the first row in which a column is skipped, or −1.
func (c column) firstSkipped() int {
	skipped := slices.Index(c.Members[0].States, logs.Skipped)
	if skipped < 0 {
		return -1
	}
	return bytes.IndexByte(c.codes, byte(skipped))
}

// adopt takes over the members of a column of the same shape.
func (c *column) adopt(twin column) {
	for _, m := range twin.Members {
		labels := make([]string, len(twin.totals))
		for row, code := range c.codes {
			labels[code] = m.States[twin.codes[row]]
		}
		c.Members = append(c.Members, Member{Name: m.Name, Column: m.Column, States: labels})
	}
}

// shape recodes a column so that twins look alike: states other than failed and
// not logged are numbered as they first appear.
func (c column) shape(dst []uint8) []uint8 {
	var code [coded.MaxStates]uint8
	special := []string{logs.Failed, NotLogged}
	for state, label := range c.Members[0].States {
		code[state] = uint8(slices.Index(special, label) + 1)
	}
	dst = slices.Grow(dst[:0], len(c.codes))[:len(c.codes)]
	next := uint8(len(special))
	for row, state := range c.codes {
		if code[state] == 0 {
			next++
			code[state] = next
		}
		dst[row] = code[state]
	}
	return dst
}
