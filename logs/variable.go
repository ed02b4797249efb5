package logs

import (
	"fmt"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A variable is a column while it is being read. It stores values as they were
// spelled; what they mean is settled at the end, when all of them are known.
type variable struct {
	name    string
	role    Role
	at      position // of its first mention
	own     bool     // the log itself gave it its role
	guessed bool
	timed   bool // it holds the key `time`
	flooded bool // it is guessed, and had too many values to keep
	stamp   int  // the last record that gave it a value
	end     int  // of an invariant, the row after its last mention

	codes     packed
	low, high floats
	mentions  packed  // see Column.mentions
	entries   []entry // by code; code 0 is absent
	codeOf    map[entryKey]uint32
	unions    map[[2]uint32]uint32
	omitted   []omission
}

type entryKey struct {
	kind kind
	text string
}

type entry struct {
	entryKey
	members []uint32 // of a set, sorted
	at      position
}

func newVariable(name string, role Role, at position) *variable {
	return &variable{name: name, role: role, at: at, entries: make([]entry, 1, 3)}
}

// fewEntries is the number of entries that are searched without a map. Most
// variables have no more, and a log may have 20,000 variables.
const fewEntries = 8

// intern returns the code of a value, which it adds if it is new.
func (v *variable) intern(e entry) uint32 {
	if v.codeOf == nil {
		if code := slices.IndexFunc(v.entries, func(old entry) bool { return old.entryKey == e.entryKey }); code >= 0 {
			return uint32(code)
		}
		if len(v.entries) >= fewEntries {
			v.codeOf = map[entryKey]uint32{}
			for code, old := range v.entries {
				v.codeOf[old.entryKey] = uint32(code)
			}
		}
	} else if code, ok := v.codeOf[e.entryKey]; ok {
		return code
	}
	code := uint32(len(v.entries))
	v.entries = append(v.entries, e)
	if v.codeOf != nil {
		v.codeOf[e.entryKey] = code
	}
	return code
}

// merge adds a cell to what a row already holds. The result does not depend on
// the order of the cells.
func (v *variable) merge(row int, c *cell) {
	v.codes.set(row, v.union(v.codes.get(row), c.token.code))
	if !c.token.kind.holdsNumber() {
		return
	}
	low, high := span(&v.low, &v.high, row)
	if math.IsNaN(low) {
		v.low.set(row, c.number)
	} else if low, high = min(low, c.number), max(high, c.number); low < high {
		v.low.set(row, low)
		v.high.set(row, high)
	}
}

// union returns the code of the set of the values of two codes. Any value
// outweighs a missing one.
func (v *variable) union(a, b uint32) uint32 {
	if a == 0 || a == b {
		return b
	}
	if v.entries[a].kind > v.entries[b].kind {
		a, b = b, a
	}
	if v.entries[a].kind < word {
		return b
	}
	code, ok := v.unions[[2]uint32{a, b}]
	if !ok {
		members := slices.Concat(v.members(a), v.members(b))
		slices.Sort(members)
		members = slices.Compact(members)
		code = v.intern(entry{entryKey: entryKey{set, fmt.Sprint(members)}, members: members})
		if v.unions == nil {
			v.unions = map[[2]uint32]uint32{}
		}
		v.unions[[2]uint32{a, b}] = code
	}
	return code
}

func (v *variable) members(code uint32) []uint32 {
	if v.entries[code].kind == set {
		return v.entries[code].members
	}
	return []uint32{code}
}

// An omission says that within some rows, the value with this code was not
// stored. It is a spelling of Skipped, which is what no value means anyway, and
// it fills nearly all of a coverage matrix.
type omission struct {
	from, to int
	code     uint32
}

// restoreOmitted returns the entries that occur. It first stores the omitted
// values if they could mean something else, as 0 does beside a 2.
func (v *variable) restoreOmitted(rows int) []entry {
	entries := v.occurring(rows)
	if len(v.omitted) == 0 {
		return entries
	}
	if !slices.ContainsFunc(entries, func(e entry) bool { return vocabulary.Component(vocabulary.Fold(e.text)) == "" }) {
		return append(entries, v.entries[v.omitted[0].code])
	}
	for _, o := range v.omitted {
		for row := o.from; row < o.to; row++ {
			if v.codes.get(row) == 0 {
				v.codes.set(row, o.code)
			}
		}
	}
	return v.occurring(rows)
}

// occurring returns the entries that the first rows hold, alone or in a set.
// The others came from lines that were skipped.
func (v *variable) occurring(rows int) []entry {
	used := make([]bool, len(v.entries))
	for code, ok := range v.codes.used(rows, len(v.entries)) {
		if ok {
			for _, member := range v.members(uint32(code)) {
				used[member] = true
			}
		}
	}
	var entries []entry
	for code, e := range v.entries {
		if used[code] && e.kind != absent {
			entries = append(entries, e)
		}
	}
	return entries
}

func hasKind(entries []entry, k kind) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.kind == k })
}

// spellings returns the words among the entries.
func spellings(entries []entry) vocabulary.Spellings {
	words := vocabulary.Spellings{}
	for _, e := range entries {
		if e.kind == word {
			words.Add(e.text)
		}
	}
	return words
}
