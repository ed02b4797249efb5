package page

import (
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// Place is an entry in a list of places in source code.
type Place struct {
	Rank, Chance string
	// Where is "path:line", which is never wrapped, so that an editor can follow it.
	Where, Function string
	Source          string
	Explains        string
	// Fraction is Chance as a number, and Listing the source around the place. Only HTML shows them.
	Fraction float64
	Listing  []SourceLine
}

// SourceLine is a line of code. The Marked ones are the place itself.
type SourceLine struct {
	Number int
	Text   string
	Marked bool
}

const wouldExplain = "would explain"

// Places adds a list of places, unless it is empty.
func (p *Page) Places(list []Place) {
	clean := make([]Place, len(list))
	for i, place := range list {
		clean[i] = place
		for _, text := range []*string{&clean[i].Where, &clean[i].Function, &clean[i].Source, &clean[i].Explains} {
			*text = wording.Line(*text)
		}
	}
	if len(list) > 0 {
		p.blocks = append(p.blocks, block{kind: places, places: clean})
	}
}

func (t Terminal) places(b *strings.Builder, list []Place) {
	rankWidth, chanceWidth := 0, 0
	for _, place := range list {
		rankWidth, chanceWidth = max(rankWidth, len(place.Rank)), max(chanceWidth, len(place.Chance))
	}
	right := func(text string, width int) string { return strings.Repeat(" ", width-len(text)) + text }
	margin := indent + right("", rankWidth) + gap + right("", chanceWidth) + gap
	for _, place := range list {
		name := t.paint(place.Function, bold)
		if place.Where != "" {
			name = place.Where + gap + name
		}
		b.WriteString(indent + right(place.Rank, rankWidth) + gap + t.paint(right(place.Chance, chanceWidth), amber) + gap + name + "\n")
		if place.Source != "" {
			b.WriteString(margin + indent + wording.Clip(place.Source, t.Width-len(margin+indent)) + "\n")
		}
		if place.Explains != "" {
			t.paragraph(b, margin+indent, margin+indent+indent, wouldExplain+" "+place.Explains, faint)
		}
	}
}

func markdownPlaces(b *strings.Builder, list []Place) {
	code := func(text string) string {
		if text == "" {
			return ""
		}
		return codeSpan(text)
	}
	b.WriteString("| | chance | where | function | source | would explain |\n|--:|--:|---|---|---|---|\n")
	for _, place := range list {
		markdownRow(b, []string{place.Rank, place.Chance, code(place.Where), code(place.Function), code(place.Source), literal(place.Explains)})
	}
}
