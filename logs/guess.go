package logs

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"sync"
	"unicode"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// Where a column stops looking like a component's variants.
const (
	fewestIDs    = 8    // distinct values, each in one case only
	manyVariants = 20   // distinct numbers, or distinct words with under two cases each
	mostVariants = 1000 // distinct values of any kind
	fewFractions = 5    // distinct numbers that are not all whole
)

var dateLike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{2,4}|\d\d?\.\d\d?\.\d{4}|\d\d?:\d\d)($|[ t:])`)
})

// unlikeComponent says what a column looks like if it is a component only for
// lack of a flag and cannot sensibly be one. Otherwise it returns "".
func (v *variable) unlikeComponent(entries []entry, t *Table) string {
	if !v.guessed {
		return ""
	}
	words := spellings(entries)
	n, numbers, fractions, dates := len(words), 0, 0, 0
	for word := range words {
		if x, ok := vocabulary.ParseNumber(word); ok {
			numbers++
			if x != math.Trunc(x) {
				fractions++
			}
		} else if len(word) > 3 && unicode.IsDigit(rune(word[0])) && dateLike().MatchString(word) {
			dates++
		}
	}
	if n > 0 && dates == n {
		return "timestamps"
	}
	if n <= 2 {
		return ""
	}
	var cases int64
	for row := range t.rows {
		if v.entries[v.codes.get(row)].kind == word {
			cases += t.Count(row)
		}
	}
	unique := int64(n) == cases
	switch {
	case numbers == n && fractions > 0 && (n > manyVariants || unique || n > fewFractions && int64(n) > cases/4):
		return "measurements"
	case unique && (n >= fewestIDs || cases == t.cases && n > 3), namesID(v.name):
		return "ids"
	case numbers == n && n > manyVariants:
		return "measurements"
	case v.flooded, n > mostVariants, n > manyVariants && int64(n) > cases/2:
		return "ids"
	}
	return ""
}

// looksLikeCounts reports whether a column is named as R, pandas or SQL name the
// sizes of groups, and holds such numbers.
func (v *variable) looksLikeCounts(entries []entry) bool {
	if !v.guessed || !slices.Contains([]string{"n", "freq", "frequency", "0", "counts", "cases", "count(*)", "count(1)", "count_star()"}, vocabulary.Fold(v.name)) {
		return false
	}
	several := false
	for word := range spellings(entries) {
		x, ok := vocabulary.ParseNumber(word)
		if !ok || x < 0 || x != math.Trunc(x) {
			return false
		}
		several = several || x > 1
	}
	return several
}

func namesID(name string) bool {
	words := nameWords(name)
	return len(words) == 1 && slices.Contains([]string{"id", "uuid", "guid", "index", "unnamed"}, words[0])
}

func (b *Builder) warnOfLeftOut(byLooks map[string][]string) {
	remedies := map[string]string{
		"ids":          "name a column `case` if it identifies the cases, or `input` if it names their inputs",
		"timestamps":   "name one `time` to allow for changes over time",
		"measurements": "use --factor for one that describes the input",
	}
	for _, looks := range sortedKeys(byLooks) {
		b.Warn("left-out", fmt.Sprintf("left out %s, whose values look like %s; %s, or keep one with --component",
			suggest.List(byLooks[looks]), looks, remedies[looks]))
	}
}

// likelyVerdicts returns the columns that could hold verdicts, the likeliest first.
func likelyVerdicts(columns []*Column) []string {
	telling := []string{"verdict", "result", "outcome", "status", "test", "pass", "passed", "success", "ok", "held"}
	var likely, possible, binary []string
	for _, c := range columns {
		if c.role != Component || len(c.states) > 4 {
			continue
		}
		named := namesBadNews(c.name, false) || slices.ContainsFunc(nameWords(c.name), func(w string) bool { return slices.Contains(telling, w) })
		switch {
		case slices.ContainsFunc(c.states, func(s string) bool { return s != OK && s != Failed && vocabulary.Verdict(vocabulary.Fold(s)) != "" }),
			named && slices.Contains(c.states, Failed):
			likely = append(likely, c.name)
		case named, slices.Contains(c.states, Failed) && !slices.Contains(c.states, Skipped):
			possible = append(possible, c.name)
		case len(c.states) == 2:
			binary = append(binary, c.name)
		}
	}
	if likely = append(likely, possible...); len(likely) > 0 {
		return likely
	}
	return binary
}
