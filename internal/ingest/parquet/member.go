package parquet

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mtcause/mtcause/internal/base/columnar"
)

// A member is a node that gives a batch one column.
type member struct {
	*node
	// within is the struct that holds it, if any, and present the level at which that is defined.
	within  string
	present byte
	hadNull bool
}

var (
	noValues    = columnar.NewShared()
	errTooLarge = refusef("some thousand rows expand past the limit of 1 GiB; leave out the columns with large values")
)

// fill reads the next rows, with at most room bytes of text.
func (m *member) fill(c *columnar.Column, rows, room int) error {
	c.Within, c.Name, c.Codes = m.within, m.name, c.Codes[:0]
	c.Own.Reset()
	if m.shape == scalar && !m.repeated {
		return m.fillScalars(c, rows, room)
	}
	c.Shared = noValues
	a := assembler{text: c.Own.Data, room: room}
	for range rows {
		code := int32(columnar.Null)
		switch level := a.level(m.node); {
		case level < m.present:
			code = columnar.Absent
			a.skip(m.node)
		case level < m.definition && !m.repeated:
			m.hadNull = true
			a.skip(m.node)
		default:
			a.value(m.node)
			c.Own.Data = a.text
			code = ^c.Own.End()
		}
		if a.err != nil {
			return a.err
		}
		c.Codes = append(c.Codes, code)
	}
	return nil
}

// fillScalars passes on the indexes of a dictionary as they are.
func (m *member) fillScalars(c *columnar.Column, rows, room int) error {
	l := m.leaves[0]
	for len(c.Codes) < rows {
		if err := l.need(); err != nil {
			return err
		}
		for end := min(l.count, l.at+rows-len(c.Codes)); l.at < end; l.at++ {
			var code int32
			switch level := l.definition(); {
			case level < m.present:
				code = columnar.Absent
			case level < m.definition:
				code, m.hadNull = columnar.Null, true
			case l.indexed:
				code = l.takeIndex()
			default:
				c.Own.Data = append(c.Own.Data, l.take()...)
				code = ^c.Own.End()
			}
			c.Codes = append(c.Codes, code)
		}
		if len(c.Own.Data) > room {
			return errTooLarge
		}
	}
	c.Shared = l.dictionary
	return nil
}

// An assembler writes nested values as JSON. It keeps its first error.
type assembler struct {
	text []byte
	room int
	err  error
}

// level gives the definition level of a node's next value, on which all its leaves agree.
func (a *assembler) level(n *node) byte {
	if !a.ready(n.leaves[0]) {
		return 0
	}
	return n.leaves[0].definition()
}

func (a *assembler) ready(l *leaf) bool {
	if a.err == nil && len(a.text) > a.room {
		a.err = errTooLarge
	}
	if a.err == nil {
		a.err = l.need()
	}
	return a.err == nil
}

// skip passes a node that is null or empty, for which each leaf holds one pair of levels.
func (a *assembler) skip(n *node) {
	for _, l := range n.leaves {
		if a.ready(l) {
			l.at++
		}
	}
}

func (a *assembler) value(n *node) {
	defined := a.level(n) >= n.definition
	switch {
	case a.err != nil:
	case n.repeated && n.shape == entry:
		a.elements(n, defined, '{', '}')
	case n.repeated:
		a.elements(n, defined, '[', ']')
	case defined:
		a.element(n)
	default:
		a.skip(n)
		a.text = append(a.text, "null"...)
	}
}

func (a *assembler) elements(n *node, any bool, open, close byte) {
	a.text = append(a.text, open)
	if !any {
		a.skip(n)
	}
	for more := any; more; {
		a.element(n)
		if more = a.err == nil && a.repeats(n); more {
			a.text = append(a.text, ',')
		}
	}
	a.text = append(a.text, close)
}

// repeats reports whether the next value starts another element of the same list.
func (a *assembler) repeats(n *node) bool {
	l := n.leaves[0]
	if err := l.need(); err != nil {
		if !errors.Is(err, errNoMore) {
			a.err = err
		}
		return false
	}
	return l.repetitions[l.at] == n.repetition
}

// element writes a node that is defined, once.
func (a *assembler) element(n *node) {
	switch n.shape {
	case scalar:
		if l := n.leaves[0]; a.ready(l) {
			a.text = append(a.text, l.take()...)
			l.at++
		}
	case wrapper:
		a.value(n.children[0])
	case entry:
		start := len(a.text)
		if a.value(n.children[0]); a.err == nil && a.text[start] != '"' {
			a.text = appendString(a.text[:start], []byte(string(a.text[start:])))
		}
		a.text = append(a.text, ':')
		a.value(n.children[1])
	case object:
		a.object(n)
	}
}

func (a *assembler) object(n *node) {
	a.text = append(a.text, '{')
	for _, child := range n.children {
		if n.sparse && a.level(child) < child.definition {
			a.skip(child)
			continue
		}
		if a.text[len(a.text)-1] != '{' {
			a.text = append(a.text, ',')
		}
		a.text, _ = jsontext.AppendQuote(a.text, child.name) // it replaces what is not UTF-8
		a.text = append(a.text, ':')
		a.value(child)
	}
	a.text = append(a.text, '}')
}
