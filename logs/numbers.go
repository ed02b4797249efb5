package logs

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// numberForms match a number with a decimal point, and with a decimal comma.
var numberForms = sync.OnceValue(func() (forms struct{ point, comma *regexp.Regexp }) {
	const grouped = `^[-+]?([1-9]\d{0,2}([%s '\x{a0}\x{202f}]\d{3})+|\d+)(%s\d+)?([eE][-+]?\d+)?$`
	forms.point = regexp.MustCompile(fmt.Sprintf(grouped, `,`, `\.`))
	forms.comma = regexp.MustCompile(fmt.Sprintf(grouped, `.`, `,`))
	return forms
})

// plainNumber rewrites a number with a decimal comma or with grouped digits, and
// returns any other text as it is. In a file of commas or tabs 1,234 could be
// either, and so could 1.234 in a file of semicolons; that is an error if the
// cell's size matters, and otherwise the cell is left as a name.
func (s *sheet) plainNumber(text string, sizeMatters bool) (string, error) {
	number := strings.TrimSpace(text)
	if number == "" || !strings.ContainsRune("+-0123456789", rune(number[0])) {
		return text, nil
	}
	if _, plain := vocabulary.ParseNumber(number); plain && (s.layout.comma != ';' && s.b.opts.Decimal != ',' || !strings.Contains(number, ".")) {
		return text, nil
	}
	point, comma := numberForms().point.MatchString(number), numberForms().comma.MatchString(number)
	if point && comma && strings.ContainsAny(number, ".,") {
		switch {
		case s.b.opts.Decimal != 0:
			point = s.b.opts.Decimal == '.'
		case s.layout.decimal != 0:
			point = s.layout.decimal == '.'
		case !sizeMatters:
			return text, nil
		default:
			return "", fatalf("the number %s could have decimals or thousands; say which mark is the decimal one with --decimal comma or --decimal point", quote(number))
		}
	}
	mark := '.'
	if !point {
		if mark = ','; !comma {
			return text, nil
		}
	}
	return strings.Map(func(c rune) rune {
		switch {
		case c == mark:
			return '.'
		case strings.ContainsRune("0123456789eE+-", c):
			return c
		}
		return -1
	}, number), nil
}

// noteDecimals watches a factor for versions. A program that writes numbers pads
// all of them with zeros or none, so 3.9 beside 3.10 is likely no measurement.
func (c *sheetColumn) noteDecimals(text string) {
	n := len(text)
	if n < 3 || c.key != "" || c.field.role != Factor {
		return
	}
	var seen *string
	switch {
	case text[n-2] == '.' && c.short == "":
		seen = &c.short
	case text[n-3] == '.' && text[n-2] != '0' && text[n-1] == '0' && c.padded == "":
		seen = &c.padded
	default:
		return
	}
	if _, ok := vocabulary.ParseNumber(text); ok {
		*seen = strings.Clone(text)
	}
}

// decimalMark returns the mark that the numbers of a sample show beyond doubt, or 0.
func (s *sample) decimalMark() rune {
	points, commas := false, false
	for _, row := range s.rows {
		for _, text := range row {
			if text = strings.TrimSpace(text); len(text) > 2 && text[0] <= '9' && strings.ContainsAny(text, ".,") {
				point, comma := numberForms().point.MatchString(text), numberForms().comma.MatchString(text)
				points, commas = points || point && !comma, commas || comma && !point
			}
		}
	}
	switch {
	case points == commas:
		return 0
	case points:
		return '.'
	}
	return ','
}
