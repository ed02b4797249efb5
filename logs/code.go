package logs

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// codeStore holds what the cases say about code: the keys `covered`, `stack` and `message`.
type codeStore struct {
	// measured is set once a case has the key `covered`, even an empty one.
	measured bool
	units    dictionary
	// sorted lists the units by name, and place maps a unit's code to its index there.
	sorted []string
	place  []int
	// covered holds for each row a series of varints: a unit's code, the number
	// of its lines, and the step to each of them.
	covered   [][]byte
	stacks    map[int][]string
	messages  dictionary
	messageOf packed // row → 1 + index in messages.names
}

// HasCoverage reports whether any case says what code it covered, even if that is none.
func (t *Table) HasCoverage() bool { return t.code.measured || len(t.code.sorted) > 0 }

// Units returns the sorted names of the units of code that any case covered.
func (t *Table) Units() []string { return t.code.sorted }

// Covered yields each unit that a row covered, as its index in Units, with the
// lines that ran in it. Those ascend, may be none, and are overwritten by the
// next step. The units come in no particular order.
func (t *Table) Covered(row int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		if row >= len(t.code.covered) {
			return
		}
		data := t.code.covered[row]
		next := func() int {
			x, size := binary.Uvarint(data)
			data = data[size:]
			return int(x)
		}
		var lines []int
		for len(data) > 0 {
			unit, line := t.code.place[next()], 0
			lines = lines[:0]
			for range next() {
				line += next()
				lines = append(lines, line)
			}
			if !yield(unit, lines) {
				return
			}
		}
	}
}

// Stack returns the frames of a row's failure, innermost first, as in [Case.Stack].
func (t *Table) Stack(row int) []string { return t.code.stacks[row] }

// Message returns what a row's failure said, or "".
func (t *Table) Message(row int) string {
	if code := t.code.messageOf.get(row); code != 0 {
		return t.code.messages.names[code-1]
	}
	return ""
}

// appendUnit encodes a unit and its lines, which must ascend.
func appendUnit(data []byte, code uint32, lines []int) []byte {
	data = binary.AppendUvarint(data, uint64(code))
	data = binary.AppendUvarint(data, uint64(len(lines)))
	last := 0
	for _, line := range lines {
		data = binary.AppendUvarint(data, uint64(line-last))
		last = line
	}
	return data
}

// cover adds encoded units to a row.
func (s *codeStore) cover(row int, data []byte) {
	for len(s.covered) <= row {
		s.covered = append(s.covered, nil)
	}
	s.covered[row] = append(s.covered[row], data...)
}

func (s *codeStore) finish() {
	s.sorted = slices.Sorted(slices.Values(s.units.names))
	s.place = make([]int, len(s.sorted))
	for i, name := range s.sorted {
		s.place[s.units.codeOf[name]] = i
	}
	s.units, s.messages.codeOf = dictionary{}, nil
}

// vetCode checks the names of a record's new units.
func (b *Builder) vetCode(r *record) error {
	for _, v := range r.code.visits {
		if v.unit.code != 0 || r.event {
			continue
		}
		if err := b.limits.checkText(v.unit.name); err != nil {
			return err
		}
	}
	return nil
}

// storeCode stores what a case line says about code. In an event line those keys
// mean nothing: there, a `message` is usually a logger's.
func (b *Builder) storeCode(row int, r *record) error {
	if r.event {
		for _, key := range r.code.keys {
			b.unknown[key] = true
		}
		return nil
	}
	s := &b.table.code
	s.measured = s.measured || slices.Contains(r.code.keys, "covered")
	if len(r.code.message) > 0 {
		s.messageOf.set(row, 1+s.messages.intern(r.code.message))
	}
	if len(r.code.stack) > 0 {
		if s.stacks == nil {
			s.stacks = map[int][]string{}
		}
		s.stacks[row] = r.code.stack
	}
	if len(r.code.visits) == 0 {
		return nil
	}
	b.encoded = b.encoded[:0]
	for _, v := range r.code.visits {
		if v.unit.code == 0 {
			v.unit.code = 1 + s.units.intern([]byte(v.unit.name))
		}
		b.encoded = appendUnit(b.encoded, v.unit.code-1, r.code.lines[v.from:v.to])
	}
	s.cover(row, b.encoded)
	if len(s.units.names) > b.limits.variables {
		return fatalf("`covered` names more than the limit of %d units; make each unit a function, and list its lines", b.limits.variables)
	}
	return nil
}

// isCovered reports whether [Options.Covered] makes a unit of code of a variable.
func (b *Builder) isCovered(v *variable) bool {
	return v.role == Component && matchesAny(b.opts.Covered, v.name, "components."+v.name)
}

// coverColumn stores a component as a unit, which the cases that ran it covered.
// Its states may be numbers of hits.
func (b *Builder) coverColumn(c *Column) error {
	s := &b.table.code
	if _, logged := s.units.codeOf[c.name]; logged {
		return fatalf("%s is both a component and a unit under `covered`; narrow --covered so that it does not match", quote(c.name))
	}
	ran := make([]bool, len(c.states))
	for i, state := range c.states {
		ran[i] = vocabulary.Component(strings.ToLower(state)) != Skipped
	}
	unit := appendUnit(nil, s.units.intern([]byte(c.name)), nil)
	for row := range c.rows {
		if state := c.State(row); state >= 0 && ran[state] {
			s.cover(row, unit)
		}
	}
	return nil
}
