package page

import (
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/mtcause/mtcause/internal/base/wording"
)

const (
	widest    = 100
	narrowest = 60
	indent    = "  "
	gap       = "  "
)

// The codes are those of ECMA-48's "select graphic rendition".
const (
	bold      = "1"
	faint     = "2"
	boldAmber = "1;33"
	amber     = "33"
)

// Terminal says how text may be shown.
type Terminal struct {
	Width  int
	Colour bool
}

// TerminalOf describes w: at most 100 columns, and colour only if it is a
// terminal and NO_COLOR is not set.
func TerminalOf(w io.Writer) Terminal {
	t := Terminal{Width: widest}
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return t
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		t.Width = min(widest, max(narrowest, width))
	}
	t.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return t
}

// WriteText writes the page for t.
func (p *Page) WriteText(w io.Writer, t Terminal) error {
	var b strings.Builder
	for i, blk := range p.blocks {
		if i > 0 && apart(p.blocks[i-1].kind, blk.kind) {
			b.WriteByte('\n')
		}
		switch blk.kind {
		case heading:
			t.paragraph(&b, "", "", blk.text, bold)
		case answer:
			t.paragraph(&b, "", "", blk.text, boldAmber)
		case command:
			b.WriteString(indent + blk.text + "\n")
		case sentence, intro:
			t.paragraph(&b, "", "", blk.text, "")
		case note:
			t.paragraph(&b, indent, indent+indent, blk.text, "")
		case warning:
			t.paragraph(&b, "", indent, "warning: "+blk.text, "")
		case line:
			b.WriteString(blk.text + "\n")
		case table:
			t.table(&b, blk.table)
		case places:
			t.places(&b, blk.places)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// apart reports whether an empty line stands between two blocks.
func apart(before, after kind) bool {
	switch after {
	case heading, table, places, intro:
		return true
	case note, warning:
		return before != after
	}
	return before == table || before == places || before == note || before == warning
}

func (t Terminal) paint(s, code string) string {
	if !t.Colour || code == "" || s == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

func (t Terminal) paragraph(b *strings.Builder, first, next, text, code string) {
	lead := first
	for _, line := range wording.Wrap(text, t.Width-max(len(first), len(next))) {
		b.WriteString(lead + t.paint(line, code) + "\n")
		lead = next
	}
}

func (t Terminal) table(b *strings.Builder, tab Table) {
	titles := make([]string, len(tab.Columns))
	for c, column := range tab.Columns {
		titles[c] = column.Title
	}
	widths := t.widths(tab)
	t.row(b, tab.Columns, widths, titles, wording.Wrap, faint)
	for _, row := range tab.Rows {
		t.row(b, tab.Columns, widths, row, hang, "")
	}
}

// widths makes a table fit: it folds the long titles, and then narrows the widest columns
// of words. It breaks names last, since they are copied and searched for.
func (t Terminal) widths(tab Table) []int {
	const least = 8
	widths := make([]int, len(tab.Columns))
	// over is the number of terminal columns by which the table is too wide.
	over := len(indent) - len(gap) - t.Width
	cells := make([]int, len(tab.Columns))
	for c, column := range tab.Columns {
		for _, row := range tab.Rows {
			cells[c] = min(t.Width, max(cells[c], wording.Width(row[c])))
		}
		widths[c] = min(t.Width, max(cells[c], wording.Width(column.Title)))
		over += widths[c] + len(gap)
	}
	if over > 0 {
		for c, column := range tab.Columns {
			if column.folds() {
				folded := min(widths[c], max(cells[c], onTwoLines(column.Title)))
				over -= widths[c] - folded
				widths[c] = folded
			}
		}
	}
	over = narrow(tab.Columns, widths, over, t.unbroken(tab))
	narrow(tab.Columns, widths, over, slices.Repeat([]int{least}, len(widths)))
	return widths
}

// narrow takes up to over from the widest columns of words, down to their floors, and
// returns what it could not take.
func narrow(columns []Column, widths []int, over int, floors []int) int {
	for ; over > 0; over-- {
		pick := -1
		for c, column := range columns {
			canShrink := column.Style == Words && widths[c] > floors[c]
			if canShrink && (pick < 0 || widths[c] >= widths[pick]) {
				pick = c
			}
		}
		if pick < 0 {
			break
		}
		widths[pick]--
	}
	return over
}

// unbroken gives for each column the width, up to half the terminal's, at which no name in it
// is broken and a sentence has a few words to a line.
func (t Terminal) unbroken(tab Table) []int {
	const fewWords = 20
	floors := slices.Repeat([]int{fewWords}, len(tab.Columns))
	for _, row := range tab.Rows {
		for c, cell := range row {
			if !strings.Contains(cell, " ") {
				floors[c] = max(floors[c], min(t.Width/2, wording.Width(cell)))
			}
		}
	}
	return floors
}

// folds reports whether a title is long enough to be worth two lines.
func (c Column) folds() bool {
	const twoWords = 12
	return wording.Width(c.Title) > twoWords
}

// onTwoLines is the least width of a title that may break at one space.
func onTwoLines(title string) int {
	least := wording.Width(title)
	for i, c := range title {
		if c == ' ' {
			least = min(least, max(wording.Width(title[:i]), wording.Width(title[i+1:])))
		}
	}
	return least
}

// hang wraps a cell, and indents its later lines so that rows stay apart.
func hang(cell string, width int) []string {
	lines := wording.Wrap(cell, width)[:1]
	if rest := strings.TrimPrefix(cell[len(lines[0]):], " "); rest != "" {
		for _, line := range wording.Wrap(rest, width-len(indent)) {
			lines = append(lines, indent+line)
		}
	}
	return lines
}

func (t Terminal) row(b *strings.Builder, columns []Column, widths []int, cells []string, wrap func(string, int) []string, code string) {
	wrapped := make([][]string, len(cells))
	height := 0
	for c, cell := range cells {
		wrapped[c] = wrap(cell, widths[c])
		height = max(height, len(wrapped[c]))
	}
	for i := range height {
		parts := make([]string, len(cells))
		for c, lines := range wrapped {
			text := ""
			if i < len(lines) {
				text = lines[i]
			}
			space := strings.Repeat(" ", max(0, widths[c]-wording.Width(text)))
			switch columns[c].Style {
			case Words:
				parts[c] = text + space
			case Numbers:
				parts[c] = space + text
			case Bars:
				parts[c] = t.paint(text, amber) + space
			}
		}
		b.WriteString(t.paint(strings.TrimRight(indent+strings.Join(parts, gap), " "), code) + "\n")
	}
}
