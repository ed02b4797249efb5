package ingest

import (
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/logs"
)

// isStateKey reports whether a JUnit property or a span attribute is meant for mtcause.
func isStateKey(key string) bool {
	prefix, _, dotted := strings.Cut(key, ".")
	return key == "input" || dotted && (prefix == "factors" || prefix == "components" || prefix == "invariants")
}

// stateOf returns the part of a case that a state key and its value give.
func stateOf(key, value string) logs.Case {
	switch prefix, name, _ := strings.Cut(key, "."); prefix {
	case "input":
		return logs.Case{Input: value}
	case "factors":
		return logs.Case{Factors: map[string]logs.Value{name: logs.Text(value)}}
	case "components":
		return logs.Case{Components: map[string]string{name: value}}
	case "invariants":
		if graded, ok := strings.CutSuffix(name, ".degree"); ok {
			if x, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
				return logs.Case{Degrees: map[string]float64{graded: x}}
			}
		}
		return logs.Case{Invariants: map[string]logs.Verdict{name: logs.Verdict(value)}}
	}
	return logs.Case{}
}
