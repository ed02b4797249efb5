package suite

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// A namer gives each test its case id and its invariant.
//
// Both start with the test's class, so that they are the same in any two runs of a suite.
// A suite with properties for mtcause is an experiment whose invariants a config may name:
// there, the class is left out unless several classes use the function's name.
type namer struct {
	// ambiguous holds such functions. It is nil for a suite without those properties.
	ambiguous map[string]bool
	// numbered holds the titles that several tests share but for their numbers.
	numbered map[string]bool
}

func (r *Reader) newNamer() namer {
	if !r.instrumented {
		return namer{}
	}
	n := namer{ambiguous: map[string]bool{}, numbered: map[string]bool{}}
	titleOf := map[string]string{}
	for _, t := range r.tests {
		if shape := withoutNumbers(t.name); strings.Contains(t.name, " ") {
			n.numbered[shape] = n.numbered[shape] || cmp.Or(titleOf[shape], t.name) != t.name
			titleOf[shape] = t.name
		}
	}
	classOf := map[string]string{}
	for _, t := range r.tests {
		class, function := n.function(t.testName)
		if other, seen := classOf[function]; seen && other != class && !t.breakage {
			n.ambiguous[function] = true
		}
		if !t.breakage {
			classOf[function] = class
		}
	}
	return n
}

func (n namer) of(t testName) (id, invariant string) {
	class, function := n.function(t)
	id, invariant = qualified(t.class, t.name), qualified(class, function)
	if n.ambiguous != nil && !n.ambiguous[function] && !t.breakage {
		invariant = function
		if class == t.class {
			id = t.name
		}
	}
	const nameless = "(no name)"
	return cmp.Or(id, nameless), cmp.Or(t.invariant, invariant, nameless)
}

// function returns a test's class and name without their parameters.
func (n namer) function(t testName) (class, function string) {
	class, function = t.class, functionName(t.name)
	switch {
	case class == t.name:
		// Jest's class is the title again.
		class = ""
	case function == "":
		return "", class
	case typeIndex.MatchString(class) && !strings.HasPrefix(t.name, "Test"):
		class = typeIndex.ReplaceAllString(class, "$1")
	}
	if shape := withoutNumbers(t.name); function == t.name && n.numbered[shape] {
		function = shape
	}
	return class, function
}

// qualified puts a class before a name, unless it is there already.
func qualified(class, name string) string {
	if class == "" || name == "" {
		return class + name
	}
	if strings.HasPrefix(name, class+".") || strings.HasPrefix(name, class+" ") || class == name {
		return name
	}
	return class + "." + name
}

var (
	// parametrised matches, with the function first, pytest's test[dark-2], JUnit's
	// test(int)[2], NUnit's Test(dark, 2), GoogleTest's Test/2, and PHPUnit's data sets.
	// A title, such as Jest's "adds (with carry)", has a space before any bracket.
	parametrised = regexp.MustCompile(`(?s)^([^ \[({/]+)(?:(?: ?[\[(]|\{).*[\])]|\(.*\)\[\d+\] .*|/[\w.]+| with data set .+)$`)
	// displayName matches JUnit 5's "[2] dark", which is all that Gradle writes.
	displayName = regexp.MustCompile(`^\[\d+[\]:]`)
	// typeIndex matches the class of GoogleTest's typed tests, as in Photo/2.
	typeIndex = regexp.MustCompile(`^([\w/]+)/\d+$`)
	number    = regexp.MustCompile(`\b\d+(?:\.\d+)?\b`)
)

// functionName strips the parameters from a name. That may leave nothing.
func functionName(name string) string {
	if function, isSubtest := testreport.GoFunction(name); isSubtest {
		return function
	}
	if match := parametrised.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	if displayName.MatchString(name) {
		return ""
	}
	return name
}

func withoutNumbers(title string) string { return number.ReplaceAllString(title, "#") }
