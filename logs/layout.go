package logs

import (
	"bufio"
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A layout is how a CSV file is laid out.
type layout struct {
	comma      rune
	decimal    rune // 0 if the first rows do not show it
	headerLine int
	rowNames   bool // each row starts with a name that the header lacks, as R's write.table does
}

// readHead reads the first lines of a CSV file, enough to find its layout.
func readHead(in *bufio.Reader, longest int) ([]byte, error) {
	const mostLines, leastLines, enough = 60, 4, 1 << 20
	var head []byte
	for lines, start := 0, 0; lines < mostLines && (lines < leastLines || start < enough); {
		part, err := in.ReadSlice('\n')
		if head = append(head, part...); len(head)-start > longest {
			return head[:start], textio.ErrTooLong
		}
		if err == nil {
			lines, start = lines+1, len(head)
		} else if err != bufio.ErrBufferFull {
			return head, err
		}
	}
	return head, nil
}

// A sample is the head of a file, split by one separator.
type sample struct {
	comma rune
	rows  [][]string // those that are not empty
	lines []int
	width int // the commonest number of cells, if more than one
	votes int // the rows that have it
}

func takeSample(head []byte, comma rune) sample {
	s := sample{comma: comma}
	votes := map[int]int{}
	for rows := newSplitter(bytes.NewReader(head), comma, len(head)+1); ; {
		row, line, err := rows.next()
		if _, isSyntax := errors.AsType[*quoteError](err); err != nil && !isSyntax {
			return s
		}
		if err != nil || filled(row, 1) == 0 {
			continue
		}
		s.rows, s.lines = append(s.rows, slices.Clone(row)), append(s.lines, line)
		if votes[len(row)]++; len(row) > 1 && votes[len(row)] >= s.votes {
			s.width, s.votes = len(row), votes[len(row)]
		}
	}
}

// filled counts the cells that are not blank, up to a limit.
func filled(row []string, limit int) int {
	n := 0
	for _, text := range row {
		if strings.TrimSpace(text) != "" {
			if n++; n == limit {
				break
			}
		}
	}
	return n
}

// findLayout picks the separator that splits most rows alike. The header is the
// first row that names a column we know of, or else the first that is more than
// half full; what stands above it is a title.
func (l *lexicon) findLayout(head []byte) layout {
	best := takeSample(head, ',')
	for _, comma := range ";\t" {
		if !bytes.ContainsRune(head, comma) {
			continue
		}
		if s := takeSample(head, comma); s.votes > best.votes || s.votes == best.votes && s.width > best.width {
			best = s
		}
	}
	header := slices.IndexFunc(best.rows, func(row []string) bool {
		return filled(row, 2) == 2 && slices.ContainsFunc(row, l.isHeading)
	})
	if header < 0 {
		header = slices.IndexFunc(best.rows, func(row []string) bool { return 2*filled(row, len(row)) > best.width })
	}
	found := layout{comma: best.comma, decimal: best.decimalMark()}
	if header >= 0 {
		found.headerLine, found.rowNames = best.lines[header], hasRowNames(best.rows[header], best.rows[header+1:])
	}
	return found
}

func (l *lexicon) isHeading(text string) bool {
	text = strings.TrimSpace(text)
	prefix, _, dotted := strings.Cut(strings.ToLower(text), ".")
	return dotted && slices.Contains([]string{"factors", "components", "invariants"}, prefix) || slices.Contains(l.opts.Invariants, text)
}

// hasRowNames reports whether every row has one more cell than the header, and
// starts with a whole number of its own.
func hasRowNames(header []string, rows [][]string) bool {
	seen, trailing := map[float64]bool{}, true
	for _, row := range rows {
		x, ok := vocabulary.ParseNumber(row[0])
		if len(row) != len(header)+1 || !ok || x != math.Trunc(x) || seen[x] {
			return false
		}
		seen[x], trailing = true, trailing && row[len(header)] == ""
	}
	return len(rows) > 1 && !trailing
}
