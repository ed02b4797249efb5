package logs

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A verdictReader knows what verdicts mean under the options, and notes what it read.
type verdictReader struct {
	meaning  map[string]string // folded word → Held, Violated or NotChecked
	violated []string          // the folded words of Options.Violated
	explicit bool
	directed bool                       // the options say what true, false, 1 or 0 means
	read     map[string]map[string]bool // meaning → how it was written
	guessed  bool                       // see Table.VerdictsInDoubt
}

// opposites are the verdicts that turn round together.
var opposites = [...][2][]string{
	{{"true", "t", "1"}, {"false", "f", "0"}},
	{{"pass", "passed", "ok", "success", "held"}, {"fail", "failed", "ko", "failure", "violated"}},
}

func newVerdictReader(opts *Options) *verdictReader {
	r := &verdictReader{
		meaning:  vocabulary.Verdicts(),
		explicit: len(opts.Violated)+len(opts.Held) > 0,
		read:     map[string]map[string]bool{Held: {}, Violated: {}, NotChecked: {}},
	}
	for side, values := range [...][]string{opts.Violated, opts.Held} {
		r.directed = r.directed || slices.ContainsFunc(values, isTruthValue)
		for _, pair := range opposites {
			if slices.ContainsFunc(values, func(v string) bool { return slices.Contains(pair[side], vocabulary.Fold(v)) }) {
				r.define(pair[0], Violated)
				r.define(pair[1], Held)
			}
		}
	}
	r.define(opts.Held, Held)
	r.define(opts.Violated, Violated)
	for _, value := range opts.Violated {
		r.violated = append(r.violated, vocabulary.Fold(value))
	}
	return r
}

func isTruthValue(value string) bool {
	return slices.Contains([]string{"true", "false", "t", "f", "1", "0"}, vocabulary.Fold(value))
}

func (r *verdictReader) define(values []string, meaning string) {
	for _, value := range values {
		r.meaning[vocabulary.Fold(value)] = meaning
	}
}

// vet rejects a verdict that can have no meaning, whatever else the log holds.
func (r *verdictReader) vet(invariant, text string) error {
	if _, known := r.meaning[vocabulary.Fold(text)]; known || len(r.violated) > 0 {
		return nil
	}
	return unknownVerdict(invariant, text)
}

func unknownVerdict(invariant, text string) error {
	remedy := "write pass or fail, or say what it means with --violated or --held"
	if x, ok := vocabulary.ParseNumber(text); ok && x != float64(int64(x)) {
		remedy = fmt.Sprintf(`write a degree of violation as {"degree":%s}, or in a column named invariants.NAME.degree`, vocabulary.FormatNumber(x))
	}
	return fmt.Errorf("unknown verdict %s on %s; %s", quote(text), quote(invariant), remedy)
}

// labels returns the state of each of an invariant's codes.
//
// Beside a word of Options.Violated, the only other value of a column is taken
// to mean held, be it an unknown word or a blank, but not a number.
func (r *verdictReader) labels(v *variable, entries []entry) ([]string, error) {
	words := spellings(entries)
	if err := r.checkDirection(v, words); err != nil {
		return nil, err
	}
	named := 0
	for word := range words {
		if slices.Contains(r.violated, word) {
			named++
		}
	}
	checked := 0
	for word := range words {
		if meaning, known := r.meaning[word]; !known || meaning != NotChecked {
			checked++
		}
	}
	labelOf := map[entryKey]string{}
	for _, e := range entries {
		label, how := NotChecked, ""
		switch e.kind {
		case within:
			label, how = Held, "a degree within the tolerance"
		case beyond:
			label, how = Violated, "a degree above the tolerance"
		case blank:
			if named > 0 && checked == named {
				label, how = Held, "a blank"
				r.guessed = true
			}
		case word:
			var known bool
			if label, known = r.meaning[vocabulary.Fold(e.text)]; !known {
				// Beside the exit code 1, a 2 is no good news.
				if _, numeric := vocabulary.ParseNumber(e.text); numeric || named == 0 || checked > named+1 {
					return nil, e.at.wrap(unknownVerdict(v.name, e.text))
				}
				label = Held
			}
			r.guessed = r.guessed || !known || r.isGuess(v, vocabulary.Fold(e.text), label)
			how = quote(vocabulary.Fold(e.text))
		}
		if labelOf[e.entryKey] = label; how != "" {
			r.read[label][how] = true
		}
	}
	return v.labels(labelOf), nil
}

// isGuess reports whether a known word may well mean something else: a true or a 1 in a
// column whose name does not say which way it points, or an "error" that counts for nothing.
func (r *verdictReader) isGuess(v *variable, word, label string) bool {
	if isTruthValue(word) {
		return !r.directed && !v.own && !namesGoodNews(v.name)
	}
	return label == NotChecked && word != vocabulary.Skipped
}

// namesGoodNews reports whether a name is like "passed" or "is_ok".
func namesGoodNews(name string) bool {
	words := nameWords(name)
	has := func(some ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(some, w) })
	}
	return has("pass", "passed", "passes", "ok", "success", "succeeded", "held", "holds") && !has("no", "not", "non", "never")
}

// checkDirection refuses to guess whether `failed: true` is good news.
func (r *verdictReader) checkDirection(v *variable, words map[string]string) error {
	if r.directed || !namesBadNews(v.name, v.own) {
		return nil
	}
	for _, pair := range [...][2]string{{"true", "false"}, {"t", "f"}, {"1", "0"}} {
		if words[pair[0]] != "" || words[pair[1]] != "" {
			return v.at.wrap(fmt.Errorf("the verdict %s holds %s or %s, and its name suggests that %[2]s is a violation; say which is with --violated %[2]s or --violated %[3]s",
				quote(v.name), pair[0], pair[1]))
		}
	}
	return nil
}

// reversesGoodNews reports whether the options make `passed: true` a violation,
// as those meant for a column `failed` beside it would.
func (r *verdictReader) reversesGoodNews(v *variable) bool {
	return r.meaning["true"] == Violated && len(nameWords(v.name)) == 1 && namesGoodNews(v.name) &&
		slices.ContainsFunc(v.entries, func(e entry) bool { return e.kind == word && isTruthValue(e.text) })
}

// namesBadNews reports whether a name is like "failed" or "hasError". The name
// of a log's own invariant may describe a property ("rounding error"), so there
// the whole name must fit, and not only a word of it.
func namesBadNews(name string, whole bool) bool {
	words := nameWords(name)
	bad, other := slices.Equal(words, []string{"return", "code"}), false
	for _, w := range words {
		switch w {
		case "no", "not", "non", "never", "without", "free":
			return false
		case "fail", "fails", "failed", "failing", "failure", "failures", "violated", "violation", "violations",
			"error", "errors", "errored", "crash", "crashed", "broken", "bug", "buggy",
			"exception", "mismatch", "incorrect", "wrong", "exit", "exitcode", "returncode", "retcode", "rc":
			bad = true
		case "is", "has", "was", "did", "any", "test", "code", "return":
		default:
			other = true
		}
	}
	return bad && !(whole && other)
}

// nameWords splits snake_case, camelCase and spaced names into lower-case words.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range name {
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}

// sentence says how the verdicts were read.
func (r *verdictReader) sentence() string {
	var parts []string
	for _, meaning := range [...][2]string{{Violated, Violated}, {Held, Held}, {NotChecked, "not checked"}} {
		if read := r.read[meaning[0]]; len(read) > 0 {
			parts = append(parts, strings.Join(sortedKeys(read), " or ")+" as "+meaning[1])
		}
	}
	if len(parts) == 0 {
		return "The log holds no verdicts."
	}
	return "Verdicts: read " + strings.Join(parts, ", ") + "."
}
