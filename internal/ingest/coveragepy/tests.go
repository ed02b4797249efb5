package coveragepy

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// phase matches what pytest-cov puts after a test's node id.
var phase = regexp.MustCompile(`\|(setup|run|teardown)$`)

// test returns the lines of the test that a context belongs to, to add to. It names the
// test as a JUnit report does: a/b.py::C::test[x] is a.b.C.test[x].
func (r *Report) test(context string) map[string][]int {
	name, parameters := cutParameters(phase.ReplaceAllString(context, ""))
	name = strings.NewReplacer(".py::", ".", "::", ".", "/", ".").Replace(name)
	last := lastPart(name) + parameters
	if r.tests[last] == nil {
		r.tests[last] = map[string]map[string][]int{}
	}
	if r.tests[last][name] == nil {
		r.tests[last][name] = map[string][]int{}
	}
	return r.tests[last][name]
}

func cutParameters(test string) (name, parameters string) {
	if bracket := strings.IndexByte(test, '['); bracket >= 0 {
		return test[:bracket], test[bracket:]
	}
	return test, ""
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Covered returns the lines, by unit, of a test of a JUnit report, or nil if it ran none.
func (r *Report) Covered(class, test string) map[string][]int {
	test, parameters := cutParameters(test)
	name := class + "." + test
	candidates := r.tests[lastPart(name)+parameters]
	if candidates == nil {
		// coverage.py's own dynamic_context names only the function.
		candidates = r.tests[lastPart(name)]
	}
	if lines, found := candidates[name]; found {
		return lines
	}
	// One may have a prefix that the other lacks, as from --junit-prefix.
	var matches []map[string][]int
	for other, lines := range candidates {
		if strings.HasSuffix(name, "."+other) || strings.HasSuffix(other, "."+name) {
			matches = append(matches, lines)
		}
	}
	if len(matches) != 1 {
		return nil
	}
	return matches[0]
}

// A Frame is a line of a traceback.
type Frame struct {
	path string
	line int
}

// frameLine matches a frame as pytest writes it, and as Python does.
var frameLine = regexp.MustCompile(`(?m)^(?:([^\s>E].*\.py|E\S*\.py):(\d{1,9}):(?: |$)|\s*File "(.+\.py)", line (\d{1,9}))`)

// Frames lists the frames in the text of a failure, innermost first.
func Frames(text string) (frames []Frame) {
	if !strings.Contains(text, ".py") {
		return nil
	}
	// Of chained errors the cause comes first, and each has its innermost frame last.
	for part := range strings.SplitSeq(text, "was the direct cause of the following exception") {
		for _, match := range slices.Backward(frameLine.FindAllStringSubmatch(part, -1)) {
			line, _ := strconv.Atoi(cmp.Or(match[2], match[4]))
			frames = append(frames, Frame{slashed(cmp.Or(match[1], match[3])), line})
		}
	}
	return frames
}

// Stack names those of some frames that are in measured functions.
func (r *Report) Stack(frames []Frame) (stack []string) {
	for _, f := range frames {
		statements := r.statements[f.path]
		// A frame's path may be absolute, while the report's are relative.
		for rest, more := f.path, true; statements == nil && more; statements = r.statements[rest] {
			_, rest, more = strings.Cut(rest, "/")
		}
		// The frame may stand on a later line of its statement.
		after, _ := slices.BinarySearchFunc(statements, f.line+1, func(s statement, line int) int { return cmp.Compare(s.line, line) })
		if after > 0 && statements[after-1].unit != "" {
			stack = append(stack, statements[after-1].unit+":"+strconv.Itoa(f.line))
		}
	}
	return stack
}
