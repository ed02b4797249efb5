package logs

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mtcause/mtcause/internal/base/columnar"
)

// readColumns adds a file that decodes itself. Each row means what its object does as a
// JSON line, and messages give the row's number for a line's.
func (b *Builder) readColumns(file columnar.File, name string) error {
	var rows *columnReader
	line := 0
	for batch, err := range file.Batches() {
		if err != nil {
			return position{file: name}.wrap(err)
		}
		if rows == nil {
			rows = newColumnReader(b.lexicon, batch.Columns)
		}
		rows.enter(batch)
		for row := range batch.Rows {
			line++
			rows.parse(row, line, &b.scratch)
			if err := b.take(&b.scratch); err != nil {
				return err
			}
		}
	}
	return nil
}

// A columnReader gives the scanner a row's values one by one, and remembers the cells of
// those that are shared. A row that is unusual or wrong it spells out as a line.
type columnReader struct {
	*scanner
	columns []knownColumn
	// The rows are those of a table, or may be event lines, or else are case lines.
	table, events bool
	spellAll      bool
	spelled       []byte
}

type knownColumn struct {
	columnar.Column
	name []byte
	// A variable has a slot. Any other key of a case line has its bit, if it is one of lineKeys.
	slot *slot
	key  keySet
	// cells holds, by code, what the texts of shared were found to mean.
	shared *columnar.Texts
	cells  []cell
}

var sectionOf = map[string]section{"factors": section(Factor), "components": section(Component), "invariants": section(Invariant)}

func newColumnReader(l *lexicon, columns []columnar.Column) *columnReader {
	var root node
	var keys keySet
	for _, c := range columns {
		key := cmp.Or(c.Within, c.Name)
		root.children = append(root.children, node{key: key})
		keys |= keyOf([]byte(key))
	}
	r := &columnReader{scanner: newScanner(l)}
	cases := keys&(keyComponents|keyInvariants) != 0
	r.table = !cases && l.isFlat(&root)
	r.events = !r.table && (!cases || keys&(keyComponent|keyInvariant) != 0)
	r.spellAll = r.events || r.table && keys&nestedKeys != 0
	for _, c := range columns {
		known := knownColumn{name: []byte(c.Name)}
		switch in, isSection := sectionOf[c.Within]; {
		case isSection:
			known.slot = r.slot(in, known.name)
		case c.Within != "":
			r.spellAll = true
		case r.table:
			known.slot = r.slot(bare, known.name)
			r.spellAll = r.spellAll || known.slot.key == "executions"
		default:
			known.key = keyOf(known.name)
			r.spellAll = r.spellAll || known.key&eventKeys != 0
		}
		r.columns = append(r.columns, known)
	}
	return r
}

func (r *columnReader) enter(batch *columnar.Batch) {
	for i := range r.columns {
		c := &r.columns[i]
		if c.Column = batch.Columns[i]; c.shared != c.Shared {
			c.shared, c.cells = c.Shared, make([]cell, c.Shared.Len())
		}
	}
}

func (r *columnReader) parse(row, line int, into *record) {
	if into.reset(line); r.spellAll || !r.scanRow(row, into) {
		r.scanner.parse(r.spell(row), line, into)
	}
}

func (r *columnReader) scanRow(row int, into *record) bool {
	into.flat = r.table
	r.lines++
	r.objects++
	for i := r.takeKnown(0, row, into); i < len(r.columns); i = r.takeKnown(i+1, row, into) {
		c := &r.columns[i]
		code := c.Codes[row]
		if code == columnar.Absent || code == columnar.Null && c.key != 0 {
			continue
		}
		before := len(into.cells)
		r.cursor = cursor{line: c.Text(row)}
		if !r.scanValue(c, into) || !r.ended() {
			return false
		}
		if code >= 0 && c.slot != nil && len(into.cells) == before+1 && r.cursor.line[0] != '{' {
			c.cells[code] = into.cells[before]
		}
	}
	return true
}

// takeKnown is the inner loop of reading. From the given column on it adds the cells of
// values that were seen before, and returns the first column with another.
func (r *columnReader) takeKnown(i, row int, into *record) int {
	columns, cells := r.columns, into.cells
	for ; i < len(columns); i++ {
		c := &columns[i]
		code := c.Codes[row]
		if code < 0 || c.cells[code].token == nil {
			break
		}
		cells = append(cells, c.cells[code])
	}
	into.cells = cells
	return i
}

func (r *columnReader) scanValue(c *knownColumn, into *record) bool {
	switch {
	case c.slot != nil:
		return r.value(c.slot, into)
	case c.key == 0:
		return r.other(c.name, into)
	}
	var line scannedLine
	return r.member(c.key, &line, into) && line.afterByName == (c.key == keyAfter)
}

// spell writes a row as a JSON line. Every row has every column, so where there are event
// lines a null stands for a key that the line lacked, unless it is a missing verdict.
func (r *columnReader) spell(row int) []byte {
	line := append(r.spelled[:0], '{')
	within := ""
	for i := range r.columns {
		c := &r.columns[i]
		code := c.Codes[row]
		if code == columnar.Absent || code == columnar.Null && r.events && !(c.Name == "verdict" && r.namesInvariant(row)) {
			continue
		}
		if c.Within != within && within != "" {
			line = append(line, '}')
		}
		if c.Within != within && c.Within != "" {
			line = append(appendKey(line, c.Within), '{')
		}
		within = c.Within
		line = append(appendKey(line, c.Name), c.Text(row)...)
	}
	if within != "" {
		line = append(line, '}')
	}
	r.spelled = append(line, '}')
	return r.spelled
}

func (r *columnReader) namesInvariant(row int) bool {
	return slices.ContainsFunc(r.columns, func(c knownColumn) bool {
		return c.Within == "" && c.Name == "invariant" && c.Codes[row] != columnar.Null
	})
}

func appendKey(line []byte, key string) []byte {
	if line[len(line)-1] != '{' {
		line = append(line, ',')
	}
	line, _ = jsontext.AppendQuote(line, key) // it replaces what is not UTF-8
	return append(line, ':')
}
