package junit

import "strings"

// qualified puts a class before a name, unless it is there already.
func qualified(class, name string) string {
	if class == "" || strings.HasPrefix(name, class+".") || class == name {
		return name
	}
	return class + "." + name
}

// className strips what tells one run of a class from another, as in the
// Class(suffix) of Surefire's reportNameSuffix.
func className(class string) string {
	name, _, _ := strings.Cut(class, "(")
	if strings.HasSuffix(class, ")") && isOneWord(name) {
		return name
	}
	return class
}

// functionName strips the parameters from the name of a parametrisation: pytest's
// and JUnit's test[dark-2], NUnit's and xUnit's Test(dark, 2), Go's Test/dark.
func functionName(name string) string {
	name = strings.TrimSpace(name)
	if function, isSubtest := goFunction(name); isSubtest {
		return function
	}
	opening := strings.IndexAny(name, "[(")
	closed := strings.HasSuffix(name, "]") || strings.HasSuffix(name, ")")
	if opening < 0 || !closed {
		return name
	}
	if function := strings.TrimSpace(name[:opening]); isOneWord(function) {
		return function
	}
	return name
}

// isOneWord tells an identifier from a description, such as Jest's "adds (with carry)",
// in which brackets hold no parameters.
func isOneWord(name string) bool {
	return name != "" && !strings.Contains(name, " ")
}

// goFunction returns the Go test function of a subtest's name, such as TestMirror/dark.
func goFunction(name string) (function string, isSubtest bool) {
	function, _, found := strings.Cut(name, "/")
	return function, found && isGoTest(name) && !strings.ContainsAny(function, " [(")
}

func isGoTest(name string) bool {
	return strings.HasPrefix(name, "Test")
}
