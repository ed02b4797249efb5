package page

import (
	"io"
	"regexp"
	"strings"
	"sync"
)

// WriteMarkdown writes the page as GitHub Flavored Markdown.
func (p *Page) WriteMarkdown(w io.Writer) error {
	var b strings.Builder
	for i, blk := range p.blocks {
		if i > 0 && (blk.kind != note || p.blocks[i-1].kind != note) {
			b.WriteByte('\n')
		}
		switch text := literal(blk.text); blk.kind {
		case heading:
			b.WriteString("### " + text + "\n")
		case answer:
			b.WriteString("**" + text + "**\n")
		case command:
			b.WriteString(codeBlock(blk.text))
		case sentence, intro:
			b.WriteString(text + "\n")
		case line:
			// An indent would start a code block, in which the escapes would show.
			b.WriteString(literal(strings.TrimSpace(blk.text)) + "\n")
		case note:
			b.WriteString("- " + text + "\n")
		case warning:
			b.WriteString("> **Warning:** " + text + "\n")
		case table:
			markdownTable(&b, blk.table)
		case places:
			markdownPlaces(&b, blk.places)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func markdownTable(b *strings.Builder, t Table) {
	row := func(cells []string) {
		written := make([]string, len(cells))
		for i, cell := range cells {
			written[i] = literal(cell)
		}
		markdownRow(b, written)
	}
	var titles []string
	rule := "|"
	for _, column := range t.Columns {
		titles = append(titles, column.Title)
		if column.Style == Numbers {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	row(titles)
	b.WriteString(rule + "\n")
	for _, cells := range t.Rows {
		row(cells)
	}
}

// markdownRow writes cells that are Markdown already.
func markdownRow(b *strings.Builder, cells []string) {
	for _, cell := range cells {
		b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	b.WriteString("|\n")
}

// active matches a word that could be markup, or that GitHub would turn into a
// link, a mention, a formula or an emoji.
var active = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("[\\\\`*\\[\\]|&~#$@]" +
		`|<[^0-9]|<[0-9]+[^0-9.%]` + // a tag, but not "<1%"
		`|(^|[^\pL\pN])_|_($|[^\pL\pN])` + // emphasis, but not snake_case
		`|://|(?i:www\.)|:[a-z0-9_+-]+:`)
})

// opensBlock matches a first word that would begin a list, a quote or a rule.
var opensBlock = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d+[.)]|[-+=]+|>.*[^%]|>)$`)
})

// literal puts the active words of text in code spans, the one place where
// Markdown hosts leave everything alone.
func literal(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if active().MatchString(word) || i == 0 && opensBlock().MatchString(word) {
			// The comma after an id in a list must not be copied with it.
			name := strings.TrimRight(word, ",;")
			words[i] = codeSpan(name) + word[len(name):]
		}
	}
	return strings.Join(words, " ")
}

func codeSpan(word string) string {
	fence := "`"
	for strings.Contains(word, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		word = " " + word + " "
	}
	return fence + word + fence
}
