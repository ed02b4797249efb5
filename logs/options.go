package logs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
)

// Options say how to read a log. The zero value suits mtcause's own format.
//
// Invariants, Factors, Components, Ignore and Covered hold names, or patterns in which *
// stands for any text and ? for one character. A whole name beats a pattern;
// otherwise Ignore wins, then Invariants, Factors and Components.
type Options struct {
	// Invariants names the columns that hold verdicts. If it names any of the
	// log's own invariants, the others are left out.
	Invariants []string
	// Factors names the variables that explain violations but are never blamed.
	Factors []string
	// Components names columns to keep as components, whatever they look like.
	Components []string
	// Ignore names the variables to leave out.
	Ignore []string
	// Covered names the components to read as units of code; see [Case.Covered].
	Covered []string

	// Violated and Held list verdicts to read that way, whatever they usually mean.
	Violated, Held []string
	// Tolerances gives invariants the degree above which they are violated,
	// in place of 0.
	Tolerances map[string]float64

	// Decimal is the decimal mark in CSV, '.' or ','. If it is 0, a number that
	// could be read both ways, such as 1,234, is an error.
	Decimal rune
	// SeparateFiles keeps event lines of different files from being merged.
	SeparateFiles bool
	// SkipBadLines counts bad lines in a warning, where they would be errors.
	SkipBadLines bool

	// Unmatched, if not nil, is called with each name or pattern above that the
	// log lacks, and with the error that this would be. If it returns nil, the
	// reading goes on. Invariants of which none matches are an error all the same.
	Unmatched func(name string, err error) error
}

// A rule is one of the lists of names in Options.
type rule struct {
	flag     string
	patterns []string
	role     Role
	ignore   bool
}

func (o *Options) rules() [4]rule {
	return [...]rule{
		{flag: "--ignore", patterns: o.Ignore, ignore: true},
		{flag: "--invariant", patterns: o.Invariants, role: Invariant},
		{flag: "--factor", patterns: o.Factors, role: Factor},
		{flag: "--component", patterns: o.Components, role: Component},
	}
}

// ruleFor finds the rule that applies to a variable. Its heading is its name
// with the prefix of its role, if the log gave it one.
func (o *Options) ruleFor(name, heading string) (rule, bool) {
	if r, ok := o.ruleNaming(name, heading); ok {
		return r, true
	}
	for _, r := range o.rules() {
		if matchesAny(r.patterns, name, heading) {
			return r, true
		}
	}
	return rule{}, false
}

// ruleNaming finds a rule that spells out the whole name.
func (o *Options) ruleNaming(name, heading string) (rule, bool) {
	for _, r := range o.rules() {
		if slices.Contains(r.patterns, name) || slices.Contains(r.patterns, heading) {
			return r, true
		}
	}
	return rule{}, false
}

// checkNames reports a pattern that matches none of the log's headings, which
// map to their names.
func (o *Options) checkNames(headings map[string]string) error {
	for _, r := range o.rules() {
		errs := make([]error, len(r.patterns))
		for i, pattern := range r.patterns {
			errs[i] = checkPattern(r.flag, pattern, headings)
		}
		for i, err := range errs {
			if err != nil && (r.role != Invariant || slices.Contains(errs, nil)) {
				err = o.unmatched(r.patterns[i], err)
			}
			if err != nil {
				return err
			}
		}
	}
	for _, pattern := range o.Covered {
		if err := checkPattern("--covered", pattern, headings); err != nil {
			if err = o.unmatched(pattern, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPattern(flag, pattern string, headings map[string]string) error {
	var names []string
	for heading, name := range headings {
		if matchesAny([]string{pattern}, name, heading) {
			return nil
		}
		names = append(names, name)
	}
	return fmt.Errorf("%s %s matches no variable%s", flag, quote(pattern), suggest.Hint(pattern, names))
}

// checkTolerances reports a tolerance for something that is no invariant.
func (o *Options) checkTolerances(invariants []string) error {
	for _, name := range sortedKeys(o.Tolerances) {
		if slices.Contains(invariants, name) {
			continue
		}
		err := fmt.Errorf("a tolerance is set for %s, which is no invariant of the log%s", quote(name), suggest.Hint(name, invariants))
		if err = o.unmatched(name, err); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) unmatched(name string, err error) error {
	if o.Unmatched == nil {
		return err
	}
	return o.Unmatched(name, err)
}

func matchesAny(patterns []string, name, heading string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool {
		return matches(p, name) || heading != name && strings.Contains(p, ".") && matches(p, heading)
	})
}

// matches reports whether name fits a pattern of * and ?, in O(len(pattern) ×
// len(name)). path.Match will not do: names hold slashes and brackets.
func matches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == name
	}
	p, n := []rune(pattern), []rune(name)
	star, resume := -1, 0
	i := 0
	for j := 0; j < len(n); {
		switch {
		case i < len(p) && p[i] == '*':
			star, resume = i, j
			i++
		case i < len(p) && (p[i] == '?' || p[i] == n[j]):
			i, j = i+1, j+1
		case star >= 0:
			resume++
			i, j = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(string(p[i:]), "*") == ""
}
