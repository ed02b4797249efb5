package logs

import (
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// parse turns a row into a record, and reports false if there is none to take.
func (s *sheet) parse(row []string, r *record) bool {
	switch {
	case filled(row, 1) == 0:
		return false
	case s.header == nil:
		r.err = s.readHeader(row)
		return r.err != nil
	case slices.Equal(row[1:], s.header[1:]) && strings.TrimPrefix(row[0], "\ufeff") == s.header[0]:
		return false // files that were joined repeat their header
	case len(row) < s.width:
		r.err = unfinished{s.wrongWidth(row)}
	case len(row) > len(s.columns) && filled(row[len(s.columns):], 1) > 0:
		r.err = s.wrongWidth(row)
	case s.keys != nil:
		r.err = s.parseEvent(row, r)
	default:
		judged, summed := s.scanVerdicts(row)
		if (!judged || summed) && slices.ContainsFunc(row, isTotal) {
			s.b.Warn("total-row", fmt.Sprintf("%s:%d: skipped a row of totals", s.b.at.file, r.line))
			return false
		}
		if !judged {
			s.unjudged = append(s.unjudged, r.line)
		}
		r.err = s.parseCells(row[:min(len(row), len(s.columns))], r)
	}
	return true
}

// scanVerdicts reports whether a row has a verdict or needs none, and whether a
// sum of 0/1 verdicts stands in place of one.
func (s *sheet) scanVerdicts(row []string) (judged, summed bool) {
	for _, i := range s.verdicts {
		text := strings.TrimSpace(row[i])
		judged = judged || text != ""
		if text > "1" && text[0] <= '9' && !s.columns[i].degree && !summed {
			if x, ok := vocabulary.ParseNumber(text); ok && x > 1 {
				_, known := s.b.verdicts.meaning[vocabulary.Fold(text)]
				summed = !known
			}
		}
	}
	return judged || len(s.verdicts) == 0, summed
}

func isTotal(text string) bool {
	return slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.TrimSuffix(vocabulary.Fold(text), ":"))
}

func (s *sheet) wrongWidth(row []string) error {
	return fmt.Errorf("the row %s has %d cells, but the header has %d; mend it (a cell that holds %q needs quotes), or use --skip-bad-lines",
		quote(strings.Join(row, string(s.layout.comma))), len(row), s.width, s.layout.comma)
}

func (s *sheet) readHeader(row []string) error {
	if len(row) == 1 && strings.ContainsAny(strings.TrimSpace(row[0]), "| ") {
		return fatalf("the header %s is one column; separate the cells with commas, semicolons or tabs", quote(row[0]))
	}
	s.header = slices.Clone(row)
	if s.layout.rowNames {
		s.columns = append(s.columns, sheetColumn{})
	}
	seen := map[string]bool{}
	for _, name := range row {
		var column sheetColumn
		if name = strings.TrimSpace(name); name != "" {
			if seen[name] {
				return fatalf("the header names %s twice; rename one of the columns, or add a header if this row is a case", quote(name))
			}
			seen[name] = true
			column.heading, s.width = s.b.lexicon.heading(name), len(s.columns)+1
		}
		if column.holdsVerdicts() {
			s.verdicts = append(s.verdicts, len(s.columns))
		}
		s.columns = append(s.columns, column)
	}
	if keys := headerKeys(row); len(s.verdicts) == 0 && !s.layout.rowNames && headsEvents(keys) {
		s.keys = keys
	}
	s.omit = make([]string, len(s.columns))
	return nil
}

// headerKeys spells the names in a header as the keys of event lines.
func headerKeys(header []string) []string {
	keys := make([]string, len(header))
	for i, name := range header {
		if keys[i] = strings.TrimSpace(name); slices.Contains(lineKeys, strings.ToLower(keys[i])) {
			keys[i] = strings.ToLower(keys[i])
		}
	}
	return keys
}

// headsEvents reports whether a header is that of event lines in a table: it has
// no other columns, or enough of their keys to leave no doubt.
func headsEvents(header []string) bool {
	has := func(name string) bool { return slices.Contains(header, name) }
	if has("case") && has("component") && has("invariant") && has("verdict") {
		return true
	}
	return has("case") && (has("component") || has("invariant")) && !slices.ContainsFunc(header, func(name string) bool {
		return name != "" && !strings.HasPrefix(name, "factors.") && (!slices.Contains(lineKeys, name) || keyOf([]byte(name))&(keyFactors|keyComponents|keyInvariants) != 0)
	})
}

// parseEvent reads a row as the event line that has its cells, less the missing ones.
func (s *sheet) parseEvent(row []string, r *record) error {
	var line node
	for i, key := range s.keys[:s.width] {
		switch {
		case key == "" || isMissing(row[i]):
		case !slices.Contains(lineKeys, key) && s.columns[i].stated():
			if err := s.parseCell(&s.columns[i], row[i], r); err != nil {
				return err
			}
		default:
			line.children = append(line.children, node{key: key, kind: '"', text: strings.TrimSpace(row[i])})
		}
	}
	if line.member("invariant") != nil && line.member("verdict") == nil {
		line.children = append(line.children, node{key: "verdict", kind: 'n'})
	}
	r.event = true
	return s.b.lexicon.decodeEvent(&line, r)
}

func (s *sheet) parseCells(row []string, r *record) error {
	for i, text := range row {
		if text != "" && same(s.omit[i], text) {
			continue
		}
		switch c := &s.columns[i]; {
		case c.cells[0].token != nil && same(c.texts[0], text):
			s.repeat(i, 0, r)
		case c.cells[1].token != nil && same(c.texts[1], text):
			s.repeat(i, 1, r)
		case c.field == nil && c.key == "":
			if i > 0 && !isMissing(text) {
				s.b.Warn("left-out", fmt.Sprintf("left out column %d of %s, which has no name; give it one in the header", i+1, s.b.at.file))
			}
		default:
			if err := s.parseCell(c, text, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// repeat adds a remembered cell to a record. Once a spelling of Skipped has a
// code, its later cells are omitted.
func (s *sheet) repeat(column, which int, r *record) {
	c := &s.columns[column]
	t := c.cells[which].token
	if s.omit[column] == "" && t.skips && t.code != 0 && t == c.field.word(c.texts[which]).token {
		s.omit[column] = c.texts[which]
	}
	r.cells = append(r.cells, c.cells[which])
}

// same is a == b, with no call for the one-letter cells of a coverage matrix.
func same(a, b string) bool {
	return len(a) == len(b) && (len(a) == 1 && a[0] == b[0] || len(a) != 1 && a == b)
}

func (s *sheet) parseCell(c *sheetColumn, text string, r *record) error {
	plain := s.blankError(c, text)
	if c.key == "count" || c.field != nil && !c.field.ignored {
		var err error
		if plain, err = s.plainNumber(plain, c.key == "count" || c.degree || c.field.role == Factor); err != nil {
			return err
		}
		c.noteDecimals(text)
	}
	before := len(r.cells)
	if err := c.store(plain, r); err != nil || len(r.cells) == before {
		return err
	}
	if i := slices.IndexFunc(c.cells[:], func(old cell) bool { return old.token == nil }); i >= 0 {
		c.texts[i], c.cells[i] = unique.Make(text).Value(), r.cells[before] // shared, so that it stays in the cache
	}
	return nil
}
