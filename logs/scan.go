package logs

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A scanner parses the usual shapes of line without allocating, by expecting
// each line to be written like the ones before it. Whatever is unusual or wrong
// it leaves to lexicon.decode, against which it is fuzzed.
type scanner struct {
	cursor
	lexicon           *lexicon
	sections          [bare + 1]object // flat lines are under bare
	time              *slot
	ignored, verdicts keySet // keys that the options name as such
	lines             int    // stamps the further keys of the present line
	objects           int    // stamps the slots of the present object
	flat              bool   // the last line was
}

// An object holds the slots of the JSON objects that stand in one place of a line.
type object struct {
	section section
	prefix  string // of the dotted names, within a flat line
	depth   int
	slots   map[string]*slot
	first   *slot
}

func newScanner(l *lexicon) *scanner {
	s := &scanner{lexicon: l, time: &slot{heading: l.reserved("time"), flat: true}}
	for i := range s.sections {
		s.sections[i] = object{section: section(i), depth: 1, slots: map[string]*slot{}}
	}
	for _, name := range l.opts.Ignore {
		s.ignored |= keyOf([]byte(name)) & (keyCase | keyInput | keyCount)
	}
	for _, name := range l.opts.Invariants {
		s.verdicts |= keyOf([]byte(name))
	}
	return s
}

// parse turns a line into a record.
func (s *scanner) parse(line []byte, number int, r *record) {
	if !s.scan(line, number, r) {
		r.reset(number)
		r.err = s.lexicon.decode(line, r)
	}
}

func (s *scanner) scan(line []byte, number int, r *record) bool {
	for range 2 {
		r.reset(number)
		s.cursor = cursor{line: line}
		if r.flat = s.flat; s.flat && s.section(bare, r) && s.ended() && s.wasFlat(r) || !s.flat && s.nested(r) {
			return true
		}
		s.flat = !s.flat
	}
	return false
}

// wasFlat reports whether a line without nested keys has more than caseKeys.
func (s *scanner) wasFlat(r *record) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return !slices.Contains(caseKeys, c.token.field.name) })
}

func (s *scanner) slot(in section, name []byte) *slot { return s.slotIn(&s.sections[in], name) }

func (s *scanner) slotIn(in *object, name []byte) *slot {
	if known := in.slots[string(name)]; known != nil {
		return known
	}
	fresh := &slot{name: in.prefix + string(name), flat: in.section == bare, parent: in}
	if fresh.flat {
		fresh.heading = s.lexicon.heading(fresh.name)
	} else {
		fresh.field = s.lexicon.field(in.section, fresh.name)
	}
	in.slots[fresh.name[len(in.prefix):]] = fresh
	return fresh
}

// section scans an object of variables, or a flat line.
func (s *scanner) section(in section, r *record) bool {
	s.objects++
	return s.members(&s.sections[in], r)
}

func (s *scanner) members(in *object, r *record) bool {
	if !s.eat('{') {
		return false
	}
	if s.eat('}') {
		return true
	}
	for expected := &in.first; ; {
		var ended bool
		if expected, ended = s.follow(expected, r); ended {
			return true
		}
		s.peek()
		at := *expected
		if at == nil || !s.literal(at.written) {
			if at = s.learn(in); at == nil {
				return false
			}
			*expected = at
		}
		if at.stamp == s.objects {
			return false
		}
		at.stamp, expected = s.objects, &at.next
		if !s.value(at, r) {
			return false
		}
		if !s.eat(',') {
			return s.eat('}')
		}
		s.peek()
	}
}

// learn reads a key that was not expected.
func (s *scanner) learn(in *object) *slot {
	start := s.i
	name, ok := s.key()
	if !ok || in == &s.sections[bare] && keyOf(name)&nestedKeys != 0 {
		return nil
	}
	at := s.slotIn(in, name)
	if at.key == "executions" {
		return nil
	}
	if written := s.line[start:s.i]; at.written != string(written) {
		at.written, at.start = string(written), newPattern(written)
	}
	return at
}

func (s *scanner) value(at *slot, r *record) bool {
	var v scalar
	switch first := s.peek(); {
	case first == '{' && at.flat:
		return s.dotted(at, r)
	case first == '{' && at.holdsVerdicts():
		s.i++
		name, ok := s.key()
		return ok && string(name) == "degree" && s.scalar(&v) && s.eat('}') && storeDegree(at.field, &v, r)
	case first == '[':
		return !at.flat && at.field.role != Invariant && !at.field.ignored && s.list(at, r)
	}
	if !s.scalar(&v) {
		return false
	}
	if at.key == "case" {
		r.id = v.text
		return v.kind != 'n'
	}
	return at.store(&v, r)
}

// dotted scans an object within a flat line.
func (s *scanner) dotted(at *slot, r *record) bool {
	if at.inner == nil {
		if at.key != "" || at.holdsVerdicts() || at.field.ignored || keyOf([]byte(at.name)) != 0 || at.parent.depth >= s.lexicon.limits.depth {
			return false
		}
		at.inner = &object{section: bare, prefix: at.name + ".", depth: at.parent.depth + 1, slots: map[string]*slot{}}
	}
	return s.members(at.inner, r)
}

// list scans the values that a variable had in the several executions of a case.
func (s *scanner) list(at *slot, r *record) bool {
	r.cells = append(r.cells, at.field.null())
	for more := s.eat('['); more; more = s.eat(',') {
		var v scalar
		if !s.scalar(&v) || v.kind == 'n' || !at.store(&v, r) {
			return false
		}
		r.cells[len(r.cells)-1].joins = true
	}
	return s.eat(']')
}

func storeDegree(f *field, v *scalar, r *record) bool {
	x, ok := vocabulary.ParseNumber(v.text)
	if ok {
		r.cells = append(r.cells, f.degree(x))
	}
	return ok && f.role == Invariant
}
