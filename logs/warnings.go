package logs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

func (b *Builder) warnOfMess() {
	if b.badLines > 0 {
		noun := "lines"
		if b.badLines == 1 {
			noun = "line"
		}
		b.Warn("bad-lines", fmt.Sprintf("skipped %d bad %s; the first is %v", b.badLines, noun, b.firstBad))
	}
	if keys := sortedKeys(b.unknown); len(keys) > 0 {
		hint := `; put what matters under "factors" or "components"`
		for _, key := range keys {
			if near, ok := suggest.Nearest(key, lineKeys); ok && near != key {
				hint = fmt.Sprintf("; for %s, did you mean %q?", quote(key), near)
			}
			if shape := codeShapes[key]; shape != "" && len(b.events.rowOf) == 0 {
				hint = fmt.Sprintf("; write %s like %s", quote(key), shape)
			}
		}
		b.Warn("unknown-keys", "ignored the keys "+suggest.List(keys)+hint)
	}
	b.warnOfSplitCases()
	b.warnOfSimilarNames()
	b.warnOfSimilarStates()
	b.warnOfUnprefixed()
	b.warnOfCopiedVerdicts()
	b.warnOfDurations()
}

func (b *Builder) warnOfSimilarNames() {
	groups := map[string][]string{}
	for _, c := range b.table.columns {
		key := strings.ToLower(strings.Join(strings.Fields(vocabulary.Tidy(c.name)), ""))
		groups[key] = append(groups[key], c.name)
	}
	var similar []string
	for _, names := range groups {
		if len(names) > 1 {
			similar = append(similar, suggest.List(names))
		}
	}
	if len(similar) == 0 {
		return
	}
	more := ""
	if len(similar) > 1 {
		more = fmt.Sprintf(" (as do %d more sets of names)", len(similar)-1)
	}
	b.Warn("similar-names", fmt.Sprintf("the names %s differ only in letter case or spaces%s, and are read as different variables; spell them alike if they are one", slices.Min(similar), more))
}

// warnOfSimilarStates warns of a state that is another but for a final full stop.
func (b *Builder) warnOfSimilarStates() {
	for _, c := range b.table.columns {
		for _, state := range c.states {
			bare := vocabulary.Fold(strings.TrimRight(state, ".,;:!"))
			if bare != vocabulary.Fold(state) && bare != "" && (c.Find(bare) != NotLogged || c.role == Component && vocabulary.Component(bare) != "") {
				b.Warn("similar-states", fmt.Sprintf("%s has the state %s, which is not read as %s; drop the punctuation if they are one", quote(c.name), quote(state), quote(bare)))
				return
			}
		}
	}
}

// warnOfUnprefixed warns of columns that became components by default, in a log
// that marks its other components.
func (b *Builder) warnOfUnprefixed() {
	var guessed []string
	marked := false
	for _, name := range b.table.Names(Component) {
		if marked = marked || b.variables[name].own; b.variables[name].guessed {
			guessed = append(guessed, name)
		}
	}
	if marked && len(guessed) > 0 {
		b.Warn("no-prefix", "read "+suggest.List(guessed)+" as components, for lack of a prefix; say what they are with --component, --factor or --ignore")
	}
}

func (b *Builder) warnOfUnknownAfter(names []string) {
	if len(names) > 0 {
		b.Warn("unknown-after", fmt.Sprintf("`after` names %s, which no case logs as a component%s",
			suggest.List(names), suggest.Hint(names[0], b.table.Names(Component))))
	}
}

// warnOfCopiedVerdicts warns of columns without a stated role that tell the
// verdict exactly. They are kept, since a culprit can look just so.
func (b *Builder) warnOfCopiedVerdicts() {
	t := b.table
	guessed := slices.DeleteFunc(slices.Clone(t.columns), func(c *Column) bool { return !b.variables[c.name].guessed })
	for _, invariant := range t.columns {
		if invariant.role != Invariant || len(invariant.states) < 2 {
			continue
		}
		var copies []string
		for _, c := range guessed {
			if tells(c, invariant) {
				copies = append(copies, c.name)
			}
		}
		if len(copies) > 0 {
			b.Warn("equals-verdict", fmt.Sprintf("the verdict %s can be read off %s in every case; if that is an outcome of the test and not a component, leave it out with --ignore",
				quote(invariant.name), suggest.List(copies)))
		}
	}
}

// tells reports whether one state of c, or its absence, occurs in exactly the
// cases that have one of the verdicts.
func tells(c, invariant *Column) bool {
	verdictOf := map[int]int{}
	var states [2]int
	for row := range invariant.Rows() {
		verdict, state := invariant.State(row), c.State(row)
		if verdict == NotLogged {
			continue
		}
		if old, seen := verdictOf[state]; !seen {
			verdictOf[state] = verdict
			states[verdict]++
		} else if old != verdict {
			return false
		}
	}
	return min(states[0], states[1]) == 1
}

// warnOfDurations warns of a `time` with small fractional values: it is neither
// a date nor a build number, and a test's duration is an outcome, not a cause.
func (b *Builder) warnOfDurations() {
	const day = 24 * 60 * 60
	c := b.table.Column("time")
	if c == nil || !c.numeric || c.clock || !b.variables["time"].timed {
		return
	}
	for row := range c.rows {
		if x, _ := c.Range(row); x < day && x != math.Trunc(x) {
			b.Warn("time-is-duration", "`time` is read as when a case ran, but holds fractions, as a duration would; if it is one, leave it out with --ignore time")
			return
		}
	}
}

// warnOfOption says how a word was read that may be a failure or a setting.
func (b *Builder) warnOfOption(component string, entries []entry) {
	switch word, isOption := spellings(entries).Option(); {
	case isOption:
		b.Warn("option-word", fmt.Sprintf(`read the state %q of %s as one of its options; if it means that it failed, write "failed"`, word, quote(component)))
	case word != "":
		b.Warn("option-word", fmt.Sprintf(`read the state %q of %s as a failure; if it is one of its options, rename it, as in "on-%[1]s"`, word, quote(component)))
	}
}
