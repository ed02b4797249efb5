package reading

import (
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/logs"
)

// The state keys are Input, and a name after one of the other words and a dot, as in
// "components.cache".
const (
	Input      = "input"
	Factors    = "factors"
	Components = "components"
	Invariants = "invariants"
)

// IsStateKey reports whether a test's property or a span's attribute is meant for mtcause.
func IsStateKey(key string) bool {
	switch prefix, _, dotted := strings.Cut(key, "."); prefix {
	case Factors, Components, Invariants:
		return dotted
	}
	return key == Input
}

// IsVerdictKey reports whether a key gives an invariant's verdict or degree.
func IsVerdictKey(key string) bool {
	return strings.HasPrefix(key, Invariants+".")
}

// StateOf returns the part of a case that a state key and its value give.
func StateOf(key, value string) logs.Case {
	switch prefix, name, _ := strings.Cut(key, "."); prefix {
	case Input:
		return logs.Case{Input: value}
	case Factors:
		return logs.Case{Factors: map[string]logs.Value{name: logs.Text(value)}}
	case Components:
		return logs.Case{Components: map[string]string{name: value}}
	case Invariants:
		if graded, ok := strings.CutSuffix(name, ".degree"); ok {
			if x, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
				return logs.Case{Degrees: map[string]float64{graded: x}}
			}
		}
		return logs.Case{Invariants: map[string]logs.Verdict{name: logs.Verdict(value)}}
	}
	return logs.Case{}
}
