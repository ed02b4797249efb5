package change

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Hunk is one switch of a change: a hunk as `git diff` shows it, a change of a file's
// mode, or all of a file that is new, deleted, renamed or binary.
type Hunk struct {
	// Name is path:line, with the first line of the working tree that it changes. A whole
	// file has line 1, and its mode line 0.
	Name string
	// Header is the file's part of the patch, and Body the hunk's. Only a hunk proper has a
	// Body. Both are bytes, since JSON would lose those that are not UTF-8.
	Header, Body []byte

	path  string
	added bool
	// A hunk proper replaces old lines, from line start of the base, by new ones.
	start, old, new int
}

// Text returns the hunk as a patch for people, without the data of a binary file.
func (h Hunk) Text() string {
	text, _, binary := strings.Cut(string(h.Header)+string(h.Body), "\nGIT binary patch\n")
	if binary {
		text += "\nBinary files differ\n"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

var errUnreadable = errors.New("git printed a patch of an unknown form")

// split cuts a patch into switches. names is what --name-status -z prints for it.
func split(names, patch string) (all []Hunk, _ error) {
	_, sections := cutBefore(patch, "diff --git ")
	taken := map[string]bool{}
	for fields := strings.Split(names, "\x00"); len(fields) > 1; {
		// A rename has two paths. A file that changes its type has two sections.
		status, paths, parts := fields[0], 1, 1
		if strings.HasPrefix(status, "R") {
			paths = 2
		} else if status == "T" {
			parts = 2
		}
		if len(fields) <= paths || len(sections) < parts {
			return nil, errUnreadable
		}
		path := fields[paths]
		hunks, err := splitFile(status, strings.Join(sections[:parts], ""))
		if err != nil {
			return nil, err
		}
		for _, h := range hunks {
			h.path = path
			h.added = status == "A"
			// A log takes only UTF-8 without outer spaces, in which two paths could look alike.
			h.Name = strings.TrimSpace(strings.ToValidUTF8(path, "\uFFFD")) + ":" + h.Name
			for taken[h.Name] {
				h.Name += "'"
			}
			taken[h.Name] = true
			all = append(all, h)
		}
		fields, sections = fields[paths+1:], sections[parts:]
	}
	if len(sections) > 0 {
		return nil, errUnreadable
	}
	return all, nil
}

var (
	modeLines = regexp.MustCompile(`(?m)^old mode \d+\nnew mode \d+\n`)
	// indexLine names the file's mode too, which a mix need not have.
	indexLine = regexp.MustCompile(`(?m)^index .*\n`)
	hunkLine  = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)
)

// splitFile cuts one file's patch into switches, each named by its line alone.
func splitFile(status, patch string) (hunks []Hunk, _ error) {
	header, bodies := cutBefore(patch, "@@ -")
	if status != "M" || bodies == nil && indexLine.MatchString(header) {
		return []Hunk{{Name: "1", Header: []byte(patch)}}, nil
	}
	if mode := modeLines.FindStringIndex(header); mode != nil {
		hunks = append(hunks, Hunk{Name: "0", Header: []byte(header[:mode[1]])})
	}
	header = indexLine.ReplaceAllString(modeLines.ReplaceAllString(header, ""), "")
	for _, body := range bodies {
		numbers := hunkLine.FindStringSubmatch(body)
		if numbers == nil {
			return nil, errUnreadable
		}
		number := func(i int) int {
			if n, err := strconv.Atoi(numbers[i]); err == nil {
				return n
			}
			return 1 // a count that is left out
		}
		context := slices.IndexFunc(strings.Split(body, "\n")[1:], func(line string) bool { return !strings.HasPrefix(line, " ") })
		hunks = append(hunks, Hunk{
			Name: strconv.Itoa(max(1, number(3)+context)), Header: []byte(header), Body: []byte(body),
			start: number(1), old: number(2), new: number(4),
		})
	}
	return hunks, nil
}

// cutBefore cuts a text before each line that begins with a prefix. No line of a file's
// content is taken for one, since a patch begins those with a space or a sign.
func cutBefore(text, prefix string) (head string, parts []string) {
	starts := []int{0}
	offset := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, prefix) {
			starts = append(starts, offset)
		}
		offset += len(line)
	}
	starts = append(starts, len(text))
	for i := 2; i < len(starts); i++ {
		parts = append(parts, text[starts[i-1]:starts[i]])
	}
	return text[:starts[1]], parts
}

// patchOf joins some hunks, in their order. Git looks for a hunk's context from its new
// line number, so that is worked out again for this mix. Otherwise, in a file that repeats
// itself, a hunk could be applied in the wrong place.
func patchOf(hunks []Hunk) string {
	var patch strings.Builder
	shift := 0
	for i, h := range hunks {
		if i == 0 || string(h.Header) != string(hunks[i-1].Header) {
			patch.Write(h.Header)
			shift = 0
		}
		if h.Body != nil {
			_, lines, _ := strings.Cut(string(h.Body), "\n")
			fmt.Fprintf(&patch, "@@ -%d,%d +%d,%d @@\n%s", h.start, h.old, max(h.start+shift, min(h.new, 1)), h.new, lines)
			shift += h.new - h.old
		}
	}
	return patch.String()
}
