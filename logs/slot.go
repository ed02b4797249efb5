package logs

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A slot remembers how a key and its values were written, so that the next line
// can be matched against that and need not be parsed.
type slot struct {
	next    *slot   // the key that followed it last time
	stamp   int     // the last object that held it
	written string  // the key as last written, up to its value
	start   pattern // the first bytes of written
	common  []spelling
	guesses [guesses]uint8  // by a hash of a value's first bytes, its likely place in common
	others  map[string]cell // by raw value
	line    int             // the last nested line that held it as a further key
	name    string
	parent  *object
	inner   *object // if its value has been an object, in a flat line
	flat    bool
	heading
}

// A pattern is up to 16 bytes, as two masked words.
type pattern struct {
	bits, mask [2]uint64
}

const patternSize = 16

func newPattern(text []byte) pattern {
	return pattern{wordsOf(text), wordsOf(bytes.Repeat([]byte{0xff}, min(len(text), patternSize)))}
}

// differs returns 0 if the bytes start with the pattern.
func (p *pattern) differs(b *[patternSize]byte) uint64 {
	return (binary.LittleEndian.Uint64(b[:8])&p.mask[0] ^ p.bits[0]) | (binary.LittleEndian.Uint64(b[8:])&p.mask[1] ^ p.bits[1])
}

// A spelling is a raw value that fits a pattern.
type spelling struct {
	pattern
	length int
	cell   cell
}

const (
	commonSpellings = 6
	guesses         = 32
)

// follow is the inner loop of reading. It steps over the members of an object
// for as long as each has the expected key and a common value, and returns where
// the next expectation is kept, and whether the object has ended.
//
// It loads 16 bytes at a time, past the end of the line if the slice has the
// capacity; what lies there is masked out, or fails a test of length.
func (s *scanner) follow(expected **slot, r *record) (_ **slot, ended bool) {
	line, i, cells := s.line[:cap(s.line)], s.i, r.cells
	for at := *expected; at != nil && at.stamp != s.objects && !ended; at = at.next {
		value := i + len(at.written)
		if value+patternSize > len(line) || at.start.differs((*[patternSize]byte)(line[i:])) != 0 ||
			len(at.written) > patternSize && string(line[i:value]) != at.written {
			break
		}
		if len(at.common) == 0 {
			break
		}
		// Values are random, so trying each spelling in turn would mispredict branches.
		text := (*[patternSize]byte)(line[value:])
		guess := &at.guesses[(text[0]+text[1]+text[2])%guesses]
		known := &at.common[*guess]
		if known.differs(text) != 0 {
			found := slices.IndexFunc(at.common, func(p spelling) bool { return p.differs(text) == 0 })
			if found < 0 {
				break
			}
			*guess, known = uint8(found), &at.common[found]
		}
		end := value + known.length
		if end >= len(s.line) || line[end] != ',' && line[end] != '}' {
			break
		}
		cells = append(cells, known.cell)
		at.stamp, expected, ended, i = s.objects, &at.next, line[end] == '}', end+1
		if i < len(s.line) && line[i] == ' ' {
			i++
		}
	}
	s.i, r.cells = i, cells
	return expected, ended
}

// store adds a scalar to a record, and remembers its spelling.
func (s *slot) store(v *scalar, r *record) bool {
	if s.key == "" && v.kind == '0' && s.field.role == Factor && !s.field.ignored && !s.degree {
		if x, ok := vocabulary.ParseNumber(v.text); ok {
			r.cells = append(r.cells, cell{token: s.field.token(number), number: x, joins: s.shared})
			return true
		}
	}
	if c, ok := s.others[string(v.raw)]; ok {
		r.cells = append(r.cells, c)
		return true
	}
	for i := range s.common {
		if p := &s.common[i]; p.length == len(v.raw) && p.bits == wordsOf(v.raw) {
			r.cells = append(r.cells, p.cell)
			return true
		}
	}
	before := len(r.cells)
	var err error
	if s.flat {
		err = s.storeScalar(v.node(), r)
	} else {
		err = decodeValue(s.field, v.node(), r)
	}
	if err == nil && len(r.cells) == before+1 {
		s.remember(v.raw, r.cells[before])
	}
	return err == nil
}

func (s *slot) remember(raw []byte, c cell) {
	switch {
	case len(raw) <= patternSize && len(s.common) < commonSpellings:
		s.common = append(s.common, spelling{newPattern(raw), len(raw), c})
	case s.others == nil:
		s.others = map[string]cell{string(raw): c}
	case len(s.others) < cachedWords:
		s.others[string(raw)] = c
	}
}

func wordsOf(raw []byte) [2]uint64 {
	var padded [16]byte
	copy(padded[:], raw)
	return [2]uint64{binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])}
}
