// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// listed is the most names that Hint spells out.
const listed = 8

// Nearest returns the known name that is closest to name, ignoring letter case,
// outer spaces and the encoding of accents. It reports false if none is close:
// more than one edit in three characters away, and not containing name. Ties go
// to the first in sorted order.
func Nearest(name string, known []string) (string, bool) {
	want := fold(name)
	length := utf8.RuneCountInString(want)
	reach := (length + 2) / 3
	best, least := "", reach+2
	for _, candidate := range known {
		have := fold(candidate)
		distance := reach + 2
		if gap := utf8.RuneCountInString(have) - length; -reach <= gap && gap <= reach {
			distance = levenshtein.ComputeDistance(want, have)
			if distance == 2 && slices.Equal(letters(want), letters(have)) {
				distance = 1 // two letters swapped are one slip
			}
		}
		if distance > reach || distance >= length {
			if length < 3 || !strings.Contains(have, want) {
				continue
			}
			distance = reach + 1
		}
		if distance < least || distance == least && candidate < best {
			best, least = candidate, distance
		}
	}
	return best, least <= reach+1
}

// Hint returns the end of an error message about an unknown name:
// `; did you mean "style"?`, or `; choose from "a", "b"` if none is close,
// or "" if no name is known.
func Hint(name string, known []string) string {
	if near, ok := Nearest(name, known); ok {
		if near != name && norm.NFC.String(near) == norm.NFC.String(name) {
			return fmt.Sprintf("; it differs from %q only in how its accents are encoded, so copy that spelling", near)
		}
		return fmt.Sprintf("; did you mean %q?", near)
	}
	if len(known) == 0 {
		return ""
	}
	return "; choose from " + List(slices.Sorted(slices.Values(known)))
}

// List quotes the first few names and counts the others.
func List(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), listed)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > listed {
		list += fmt.Sprintf(" and %d more", len(names)-listed)
	}
	return list
}

func letters(s string) []rune {
	sorted := []rune(s)
	slices.Sort(sorted)
	return sorted
}

func fold(s string) string {
	return strings.ToLower(norm.NFC.String(strings.TrimSpace(s)))
}
