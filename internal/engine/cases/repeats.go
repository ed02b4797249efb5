package cases

import (
	"hash/fnv"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/logs"
)

// sampledIDs is about the number of ids that are looked at to see whether any repeats.
// A log with fewer is looked at whole.
const sampledIDs = 50_000

// idHashes returns a hash of each row's case id, with 0 for none. The id of a row with
// a count only names a group of cases, and is none either. It is nil if no id repeats among a
// sample of the ids.
func idHashes(t *logs.Table) coded.Hashes {
	hash := func(row int) uint64 {
		id := t.CaseID(row)
		if id == "" || t.Count(row) > 1 {
			return 0
		}
		hasher := fnv.New64a()
		hasher.Write([]byte(id))
		sum := hasher.Sum64()
		return coded.Hash(int(sum>>32), int(uint32(sum))) // which mixes the bits well
	}

	stride := uint32(t.Rows()/sampledIDs + 1)
	var sample coded.Hashes
	for row := range t.Rows() {
		if h := hash(row); h != 0 && uint32(h>>32)%stride == 0 {
			sample = append(sample, h)
		}
	}
	if _, distinct := sample.Number(); len(distinct) == len(sample) {
		return nil
	}
	hashes := make(coded.Hashes, t.Rows())
	for row := range hashes {
		hashes[row] = hash(row)
	}
	return hashes
}

// findCopies marks the rows that repeat an earlier one's id, input and states. It
// returns nil if any such repeat has another verdict: repeats are then more than copies.
func findCopies(t *logs.Table, ids, states coded.Hashes) []bool {
	keys := slices.Clone(ids)
	for row := range keys {
		keys[row] += states[row] + coded.Hash(-1, t.Input(row))
	}
	units, distinct := keys.Number()
	first := slices.Repeat([]int{-1}, len(distinct))
	invariants := slices.DeleteFunc(slices.Clone(t.Columns()), func(c *logs.Column) bool { return c.Role() != logs.Invariant })
	copies := make([]bool, len(keys))
	for row, unit := range units {
		switch {
		case ids[row] == 0:
		case first[unit] < 0:
			first[unit] = row
		case slices.ContainsFunc(invariants, func(c *logs.Column) bool { return c.State(row) != c.State(first[unit]) }):
			return nil
		default:
			copies[row] = true
		}
	}
	return copies
}

// repeats says how the rows of a table repeat each other.
type repeats struct {
	table *logs.Table
	// ids is nil if no id repeats, and copies unless the repeats are mere copies.
	ids    coded.Hashes
	copies []bool
}

func findRepeats(t *logs.Table, ids, states coded.Hashes) repeats {
	r := repeats{table: t, ids: ids}
	if ids != nil {
		r.copies = findCopies(t, ids, states)
	}
	return r
}

// RepeatsIDs reports whether some cases share an id.
func (f *Frame) RepeatsIDs() bool { return f.repeats.ids != nil }

// units returns the cases that a row of the table adds as evidence.
func (r repeats) units(row int) float64 {
	if r.copy(row) {
		return 0
	}
	return float64(r.table.Count(row))
}

func (r repeats) copy(row int) bool { return r.copies != nil && r.copies[row] }

// sources returns a hash of what each row of the table was run on, with 0 for unknown:
// the first that the log reuses of its cluster, its input and its id. Otherwise it is nil.
func (r repeats) sources(clusters coded.Hashes) coded.Hashes {
	var inputs coded.Hashes
	if len(r.table.Inputs()) > 0 {
		inputs = make(coded.Hashes, r.table.Rows())
		for row := range inputs {
			if input := r.table.Input(row); input >= 0 {
				inputs[row] = coded.Hash(-1, input)
			}
		}
	}
	for _, sources := range []coded.Hashes{clusters, inputs, r.ids} {
		numbers, distinct := sources.Number()
		uses := make([]float64, len(distinct))
		for row, source := range numbers {
			uses[source] += r.units(row)
			if uses[source] > 1 && sources[row] != 0 {
				return sources
			}
		}
	}
	return nil
}
