package logs

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// codeShapes gives the form of each key about code. A value of another form is
// ignored with a warning, as a key that the format does not know would be.
var codeShapes = map[string]string{
	"covered": `{"FILE#FUNCTION":[LINE,LINE]}`,
	"stack":   `["FILE#FUNCTION:LINE"]`,
	"message": `"TEXT"`,
}

const maxLine = math.MaxInt32

// A unit is a name under `covered`, made once for each lexicon.
type unit struct {
	name string
	// stamp is the last object in which the scanner met it.
	stamp int
	// code is 1 + its index among the table's units, once it is stored.
	code uint32
}

func (l *lexicon) unit(name []byte) *unit {
	u := l.units[string(name)]
	if u == nil {
		u = &unit{name: string(name)}
		l.units[u.name] = u
	}
	return u
}

// A codeRecord is the part of a record that is about code.
type codeRecord struct {
	keys    []string // those that the line had
	visits  []visit
	lines   []int
	stack   []string
	message []byte
}

// A visit is a covered unit, with its stretch of codeRecord.lines.
type visit struct {
	unit     *unit
	from, to int
}

func (c *codeRecord) empty() {
	c.keys = c.keys[:0]
	c.visits = c.visits[:0]
	c.lines = c.lines[:0]
	c.stack = nil
	c.message = nil
}

// visit adds a unit, whose lines are those appended since the last one.
func (c *codeRecord) visit(u *unit) {
	from := 0
	if n := len(c.visits); n > 0 {
		from = c.visits[n-1].to
	}
	slices.Sort(c.lines[from:])
	c.lines = c.lines[:from+len(slices.Compact(c.lines[from:]))]
	c.visits = append(c.visits, visit{u, from, len(c.lines)})
}

func (c *Case) fillCode(r *codeRecord, l *lexicon) error {
	for name, lines := range c.Covered {
		for _, line := range lines {
			if line < 0 || line > maxLine {
				return fmt.Errorf("%s has the line %d; give a number from 0 to %d", quote(name), line, maxLine)
			}
		}
		u := l.unit([]byte(name))
		if len(r.keys) > 0 && slices.ContainsFunc(r.visits, func(v visit) bool { return v.unit == u }) {
			return fmt.Errorf("two parts of the case cover %s; list its lines in one", quote(name))
		}
		r.lines = append(r.lines, lines...)
		r.visit(u)
	}
	if c.Covered != nil {
		r.keys = append(r.keys, "covered")
	}
	if len(r.stack) == 0 {
		r.stack = slices.Clone(c.Stack)
	}
	if len(r.message) == 0 {
		r.message = []byte(validText(c.Message))
	}
	return nil
}

// validText mends a program's output, which may hold any bytes.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// decodeCode decodes a key about code, and reports whether it is one, in its form.
func (l *lexicon) decodeCode(n *node, r *codeRecord) bool {
	switch {
	case codeShapes[n.key] == "":
		return false
	case n.kind == 'n':
		return true
	case n.key == "message" && n.kind == '"':
		r.message = []byte(n.text)
	case n.key == "stack" && isTextList(n):
		for _, frame := range n.children {
			r.stack = append(r.stack, frame.text)
		}
	case n.key == "covered" && isTextList(n):
		names := map[string]bool{}
		for _, name := range n.children {
			names[name.text] = true
		}
		for _, name := range sortedKeys(names) {
			r.visit(l.unit([]byte(name)))
		}
	case n.key == "covered" && n.kind == '{':
		if !l.decodeCovered(n, r) {
			r.visits, r.lines = r.visits[:0], r.lines[:0]
			return false
		}
	default:
		return false
	}
	r.keys = append(r.keys, n.key)
	return true
}

func isTextList(n *node) bool {
	return n.kind == '[' && !slices.ContainsFunc(n.children, func(item node) bool { return item.kind != '"' })
}

func (l *lexicon) decodeCovered(n *node, r *codeRecord) bool {
	for _, member := range n.children {
		if member.kind != '[' {
			return false
		}
		for _, item := range member.children {
			line, err := strconv.ParseFloat(item.text, 64)
			if err != nil || line < 0 || line > maxLine || line != math.Trunc(line) {
				return false
			}
			r.lines = append(r.lines, int(line))
		}
		r.visit(l.unit([]byte(member.key)))
	}
	return true
}

// code scans the usual forms of a key about code.
func (s *scanner) code(key string, r *codeRecord) (ok bool) {
	if s.peek() == 'n' {
		return s.literal("null")
	}
	r.keys = append(r.keys, key)
	switch {
	case key == "message":
		r.message, ok = s.str()
		return ok
	case key == "stack":
		return s.peek() == '[' && s.strings(func(frame []byte) { r.stack = append(r.stack, string(frame)) })
	}
	if !s.eat('{') {
		return false
	}
	s.objects++
	for more := s.peek() != '}'; more; more = s.eat(',') {
		name, ok := s.key()
		if !ok {
			return false
		}
		u := s.lexicon.unit(name)
		if u.stamp == s.objects || !s.lineNumbers(r) {
			return false
		}
		u.stamp = s.objects
		r.visit(u)
	}
	return s.eat('}')
}

// lineNumbers scans a list of positive whole numbers.
func (s *scanner) lineNumbers(r *codeRecord) bool {
	const mostDigits = 9 // so that the number is below maxLine
	if !s.eat('[') {
		return false
	}
	for more := s.peek() != ']'; more; more = s.eat(',') {
		first, start := s.peek(), s.i
		if first == '0' || !s.digits() || s.i-start > mostDigits {
			return false
		}
		line := 0
		for _, digit := range s.line[start:s.i] {
			line = 10*line + int(digit-'0')
		}
		r.lines = append(r.lines, line)
	}
	return s.eat(']')
}

func (c *Case) encodeCode(e *encoder) {
	if c.Covered != nil {
		encodeObject(e, "covered", c.Covered, e.numbers)
	}
	if len(c.Stack) > 0 {
		e.text("stack")
		e.list(c.Stack)
	}
	if c.Message != "" {
		e.text("message")
		e.text(validText(c.Message))
	}
}
