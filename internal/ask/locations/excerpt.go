package locations

import (
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// A report may be published, so it quotes little: these bounds are chosen by hand.
const (
	// excerpted is the number of locations that get an excerpt.
	excerpted = 5
	// linesAbove holds the condition that leads to a line, which is often the fault.
	linesAbove   = 3
	linesBelow   = 1
	excerptLines = 10
	lineColumns  = 200
)

// SourceLine is a line of a file, with spaces for its tabs.
type SourceLine struct {
	Number int
	Text   string
}

// excerpt quotes a file around some ascending line numbers, of which the first is in the
// file. It leaves out the indent that all its lines share, and empty lines at its ends.
func excerpt(file []string, numbers []int) (lines []SourceLine) {
	from := max(1, numbers[0]-linesAbove)
	to := min(len(file), numbers[len(numbers)-1]+linesBelow, from+excerptLines-1)
	var indents []int
	for n := from; n <= to; n++ {
		text := strings.TrimRight(strings.ReplaceAll(strings.ToValidUTF8(file[n-1], "\uFFFD"), "\t", "    "), " \r")
		if text != "" {
			indents = append(indents, len(text)-len(strings.TrimLeft(text, " ")))
		}
		if len(indents) > 0 {
			lines = append(lines, SourceLine{n, text})
		}
	}
	for len(lines) > 0 && lines[len(lines)-1].Text == "" {
		lines = lines[:len(lines)-1]
	}
	for i, line := range lines {
		if line.Text != "" {
			lines[i].Text = wording.Clip(line.Text[slices.Min(indents):], lineColumns)
		}
	}
	return lines
}
