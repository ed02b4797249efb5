package logs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// Every reader turns its lines into records of cells. A cell points to a token:
// one value of one field, made once and then reused, so that the work of
// understanding a value is done per distinct value and not per line. Each
// goroutine has a lexicon of its own; only Builder.apply touches shared state.

// A record is one line of a log. Its byte slices may point into the line.
type record struct {
	recordHead
	cells      []cell
	executions [][]byte
	after      []fieldArrow
	code       codeRecord
	unknown    []string // keys that were ignored
}

// recordHead is the part of a record that has no buffer to keep.
type recordHead struct {
	line           int
	err            error
	event, flat    bool
	id, run, input []byte
	count          int64 // if counted
	counted        bool
	test           *Test
}

// reset empties the record and keeps its buffers.
func (r *record) reset(line int) {
	r.recordHead = recordHead{line: line}
	r.cells = r.cells[:0]
	r.executions = r.executions[:0]
	r.after = r.after[:0]
	r.unknown = r.unknown[:0]
	r.code.empty()
}

func (r *record) hasVerdict() bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.token.field.role == Invariant })
}

type fieldArrow struct{ from, to *field }

type cell struct {
	token  *token
	number float64 // if the token's kind holds one
	joins  bool    // one of several values of its field in the record
}

// A kind is a sort of value.
type kind uint8

const (
	absent kind = iota // never mentioned
	null
	blank // an empty cell of a table
	word
	number
	moment // an RFC 3339 time
	within // a degree up to the tolerance
	beyond // a degree above it
	set    // several of the above, from different executions
)

func (k kind) holdsNumber() bool { return number <= k && k <= beyond }

type token struct {
	field *field
	kind  kind
	skips bool // it is a component's Skipped
	text  string
	// Builder.resolve sets these when the token is first stored.
	variable *variable
	code     uint32
}

// A section is the place in a line where a name stands. The first three are the roles.
type section uint8

const (
	bare    section = section(Invariant) + 1 + iota // a column with no prefix
	timeKey                                         // the key or column `time`
	sections
)

// A field is a name in a section.
type field struct {
	name, heading string
	section       section
	role          Role
	ignored       bool
	guessed       bool // a component only for lack of a flag
	tolerance     float64
	words         map[string]*token
	special       [set]*token // by kind, but for words
	ran           *token
}

// cachedWords bounds the tokens kept for a field, which may be an id.
const cachedWords = 4096

type lexicon struct {
	opts   *Options
	limits *limits
	fields [sections]map[string]*field
	units  map[string]*unit
}

func newLexicon(opts *Options, limits *limits) *lexicon {
	l := &lexicon{opts: opts, limits: limits, units: map[string]*unit{}}
	for s := range l.fields {
		l.fields[s] = map[string]*field{}
	}
	return l
}

func (l *lexicon) field(s section, name string) *field {
	if f := l.fields[s][name]; f != nil {
		return f
	}
	name = strings.Clone(name)
	f := &field{name: name, heading: name, section: s, tolerance: l.opts.Tolerances[name]}
	switch s {
	case bare:
		f.role, f.guessed = Component, true
	case timeKey:
		f.role = Factor
	default:
		f.role = Role(s)
		f.heading = f.role.String() + "s." + name
	}
	find := l.opts.ruleFor
	if s == timeKey {
		find = l.opts.ruleNaming
	}
	if r, ok := find(name, f.heading); ok {
		// A pattern such as --factor '*' does not take the log's own invariants.
		if _, named := l.opts.ruleNaming(name, f.heading); named || r.ignore || s != section(Invariant) {
			f.role, f.ignored, f.guessed = r.role, r.ignore, false
		}
	}
	l.fields[s][name] = f
	return f
}

func (f *field) token(k kind) *token {
	if f.special[k] == nil {
		f.special[k] = &token{field: f, kind: k}
	}
	return f.special[k]
}

func (f *field) null() cell { return cell{token: f.token(null)} }

// running is the cell of a component that is only said to have run.
func (f *field) running() cell {
	if f.ran == nil {
		f.ran = f.word(OK).token
	}
	return cell{token: f.ran, joins: true}
}

func (f *field) word(text string) cell {
	if f.ignored {
		return f.null()
	}
	t := f.words[text]
	if t == nil {
		text = strings.Clone(text)
		t = &token{field: f, kind: word, text: vocabulary.Tidy(text)}
		t.skips = f.role == Component && vocabulary.Component(strings.ToLower(t.text)) == Skipped
		if t.text == "" {
			t = f.token(null)
		}
		if f.words == nil {
			f.words = map[string]*token{}
		}
		if len(f.words) < cachedWords {
			f.words[text] = t
		}
	}
	return cell{token: t}
}

// numeral is the cell of a value written as a number.
func (f *field) numeral(text string) cell {
	if f.role == Factor && !f.ignored {
		if x, ok := vocabulary.ParseNumber(text); ok {
			return cell{token: f.token(number), number: x}
		}
	}
	return f.quoted(text)
}

// quoted is the cell of a JSON string. A factor's "512" is a number, but its
// "3.10" and "007" are words, since a number would lose their spelling.
func (f *field) quoted(text string) cell {
	if f.role == Factor && !f.ignored {
		if x, ok := vocabulary.QuotedNumber(text); ok {
			return cell{token: f.token(number), number: x}
		}
	}
	return f.word(text)
}

func (f *field) degree(x float64) cell {
	if x > f.tolerance {
		return cell{token: f.token(beyond), number: x}
	}
	return cell{token: f.token(within), number: x}
}

// time is the cell of a value of the key `time`.
func (f *field) time(text string) (cell, error) {
	text = strings.TrimSpace(text)
	if text == "" || f.ignored {
		return f.null(), nil
	}
	if x, ok := vocabulary.ParseNumber(text); ok {
		return cell{token: f.token(number), number: x}, nil
	}
	if x, ok := vocabulary.ParseTime(text); ok {
		return cell{token: f.token(moment), number: x}, nil
	}
	return cell{}, fmt.Errorf("the time %s is neither a build number nor like 2026-03-01T12:00:00Z; rewrite it, or use --ignore time", quote(text))
}

func (r *record) setCount(text string) error {
	x, ok := vocabulary.ParseNumber(strings.TrimSpace(text))
	if !ok || x < 0 || x > maxCases || x != float64(int64(x)) {
		return fmt.Errorf("the count %s is not a number of cases; write a whole number from 0 to 10^15", quote(text))
	}
	r.count, r.counted = int64(x), true
	return nil
}

func (r *record) addExecution(id []byte) {
	if id = bytes.TrimSpace(id); len(id) > 0 {
		r.executions = append(r.executions, id)
	}
}
