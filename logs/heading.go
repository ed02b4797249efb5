package logs

import (
	"fmt"
	"strings"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A heading is what a column of a table means.
type heading struct {
	key    string // the reserved key that it holds, if any
	field  *field // nil for a reserved key but time
	degree bool   // it holds an invariant's degrees
	shared bool   // another column may hold the same invariant
}

// heading interprets the name of a column. The reserved names and the prefixes
// may be in any letter case. A flag that spells out a reserved name overrides it.
func (l *lexicon) heading(text string) heading {
	switch key := strings.ToLower(text); key {
	case "case", "count", "input", "time", "executions":
		if _, named := l.opts.ruleNaming(text, text); !named {
			return l.reserved(key)
		}
	}
	prefix, name, dotted := strings.Cut(text, ".")
	for role := Factor; dotted && role <= Invariant; role++ {
		if !strings.EqualFold(prefix, role.String()+"s") {
			continue
		}
		if graded, ok := strings.CutSuffix(name, ".degree"); ok && role == Invariant {
			if _, named := l.opts.ruleNaming(text, name); !named {
				return heading{field: l.field(section(role), graded), degree: true, shared: true}
			}
		}
		return heading{field: l.field(section(role), name), shared: role == Invariant}
	}
	return heading{field: l.field(bare, text)}
}

// reserved is the heading of a reserved key.
func (l *lexicon) reserved(key string) heading {
	if key == "time" {
		return heading{key: key, field: l.field(timeKey, key)}
	}
	if r, named := l.opts.ruleNaming(key, key); named && r.ignore {
		return heading{field: l.field(bare, key)}
	}
	return heading{key: key}
}

// isMissing reports whether a cell is empty, or is how R, pandas, a database or
// a spreadsheet writes a missing value.
func isMissing(text string) bool {
	text = strings.TrimSpace(text)
	if len(text) > 4 {
		return false
	}
	switch strings.ToLower(text) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null":
		return true
	}
	return text == `\N` // PostgreSQL, MySQL and Hive
}

// missing is the cell of a null or a blank.
func (h heading) missing(k kind) cell {
	if h.degree {
		k = null
	}
	return cell{token: h.field.token(k), joins: h.shared}
}

// store adds the text of a table's cell to a record.
func (h heading) store(text string, r *record) error {
	var c cell
	var err error
	switch {
	case h.key == "count":
		return r.setCount(text)
	case h.key == "case":
		r.id = []byte(text)
		return nil
	case isMissing(text):
		if h.field == nil {
			return nil
		}
		if c = h.missing(null); strings.TrimSpace(text) == "" {
			c = h.missing(blank)
		}
	case h.key == "input":
		r.input = []byte(text)
		return nil
	case h.key == "executions":
		for id := range strings.FieldsSeq(text) {
			r.addExecution([]byte(id))
		}
		return nil
	case h.key == "time":
		c, err = h.field.time(text)
	case h.degree && !h.field.ignored:
		x, ok := vocabulary.ParseNumber(strings.TrimSpace(text))
		if !ok {
			return fmt.Errorf("the degree of %s is %s; give a number", quote(h.field.name), quote(text))
		}
		c, err = h.field.graded(x)
	default:
		c = h.field.numeral(strings.TrimSpace(text))
	}
	c.joins = h.shared
	r.cells = append(r.cells, c)
	return err
}

// stated reports whether a prefix or a flag says what the column is.
func (h heading) stated() bool {
	return h.key == "" && !h.field.guessed
}

func (h heading) holdsVerdicts() bool {
	return h.field != nil && h.field.role == Invariant && !h.field.ignored
}

// decodeFlat decodes a row of a table in JSON. Nested objects make dotted names.
func (l *lexicon) decodeFlat(object *node, prefix string, r *record) error {
	for i := range object.children {
		var err error
		n := &object.children[i]
		switch h := l.heading(prefix + n.key); {
		case n.kind == '{' && !h.holdsVerdicts() && (h.field == nil || !h.field.ignored):
			err = l.decodeFlat(n, prefix+n.key+".", r)
		case h.key == "executions":
			err = eachScalar(n, func(id *node) { r.addExecution([]byte(id.text)) })
		case n.kind == '[' && (h.key != "" || h.field.guessed):
			r.unknown = append(r.unknown, prefix+n.key)
		case !n.scalar():
			err = decodeValue(h.field, n, r)
		default:
			err = h.storeScalar(n, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h heading) storeScalar(n *node, r *record) error {
	switch {
	case n.kind == 'n' && h.field != nil:
		r.cells = append(r.cells, h.missing(null))
	case n.kind == '"' && h.key == "" && !h.degree && !isMissing(n.text):
		r.cells = append(r.cells, h.field.quoted(n.text))
	case n.kind != 'n':
		return h.store(n.text, r)
	}
	return nil
}
