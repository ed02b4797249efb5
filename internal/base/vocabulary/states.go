package vocabulary

import (
	"slices"
	"strings"
)

// Spellings holds the words of one variable. It maps each folded word to the
// first of its spellings in sorted order, so the order of the cases does not matter.
type Spellings map[string]string

// Add notes a value that went through [Tidy].
func (s Spellings) Add(tidied string) {
	word := Fold(tidied)
	if old, ok := s[word]; !ok || tidied < old {
		s[word] = tidied
	}
}

// UseComponentStates replaces the spelling of each word for Skipped, OK or Failed
// by that state. The other words are variants. So are 0 and 1 beside any other
// number: a component with 0, 1 and 2 retries is not off and on. So is an
// [Spellings.Option].
func (s Spellings) UseComponentStates() {
	_, isOption := s.Option()
	counts, lettered := false, true
	for word := range s {
		lettered = lettered && (letters[word] != "" || word == "")
		if x, ok := ParseNumber(word); ok && x != 0 && x != 1 {
			counts = true
		}
	}
	for word := range s {
		isCount := counts && (word == "0" || word == "1")
		if state := Component(word); state != "" && !isCount && !(isOption && slices.Contains(optionWords, word)) {
			s[word] = state
		} else if lettered {
			s[word] = letters[word]
		}
	}
}

// optionWords say that a component failed, but also name a setting, as in
// handle_unknown="error" and if_exists="fail".
var optionWords = []string{"error", "fail"}

// Option returns such a word if the other words leave its meaning in doubt, and otherwise "".
// It is taken as an option if the component has variants and no word for OK.
func (s Spellings) Option() (word string, isOption bool) {
	var variants, works bool
	for other := range s {
		variants = variants || other != "" && Component(other) == ""
		works = works || Component(other) == OK
	}
	for _, word := range optionWords {
		if _, used := s[word]; used && (variants || !works) {
			return word, variants && !works
		}
	}
	return "", false
}

// ComponentStates returns the state that each value has in a log where one
// component takes just these values, or "" for a value that counts as not logged.
// It is an error if a log would refuse one of them.
func ComponentStates(values []string) ([]string, error) {
	states := make([]string, len(values))
	words := Spellings{}
	for i, value := range values {
		states[i] = Tidy(value)
		if err := CheckText(states[i], MaxText); err != nil {
			return nil, err
		}
		words.Add(states[i])
	}
	words.UseComponentStates()
	for i, tidied := range states {
		states[i] = words[Fold(tidied)]
	}
	return states, nil
}

// FactorStates is ComponentStates for a factor, whose words stand only for
// themselves. A number is given as [FormatNumber] writes it.
func FactorStates(values []string) ([]string, error) {
	states := make([]string, len(values))
	words := Spellings{}
	var wordsAt []int
	for i, value := range values {
		if x, ok := QuotedNumber(value); ok {
			states[i] = FormatNumber(x)
			continue
		}
		states[i] = Tidy(value)
		if err := CheckText(states[i], MaxText); err != nil {
			return nil, err
		}
		words.Add(states[i])
		wordsAt = append(wordsAt, i)
	}
	for _, i := range wordsAt {
		states[i] = words[Fold(states[i])]
	}
	return states, nil
}

// QuotedNumber reads a factor's string as a number if that loses nothing: "512"
// and "1e-3" are numbers, but "3.10" and "007" are words.
func QuotedNumber(text string) (float64, bool) {
	text = Tidy(text)
	x, ok := ParseNumber(text)
	if !ok {
		return 0, false
	}
	return x, FormatNumber(x) == text || strings.Contains(text, "e-") || strings.Contains(text, "E-")
}
