package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/ingest/suite"
)

// A pathPattern is the value of --path, such as test-{os}-{go}.
type pathPattern struct {
	text  string
	names []string
	// between holds the text that follows each name.
	between []string
	// readings has an expression for each name, in which that one takes all the text that
	// could belong to several, as the "latest" of test-ubuntu-latest-1.22 could.
	readings []*regexp.Regexp
}

var placeholder = regexp.MustCompile(`\{([^{}/]*)\}`)

// parsePathPattern returns nil for an empty text.
func parsePathPattern(text string) (*pathPattern, error) {
	if text == "" {
		return nil, nil
	}
	p := &pathPattern{text: text}
	text = strings.Trim(strings.TrimPrefix(strings.ReplaceAll(text, `\`, "/"), "./"), "/")
	literals := placeholder.Split(text, -1)
	for i, match := range placeholder.FindAllStringSubmatch(text, -1) {
		name := strings.TrimSpace(match[1])
		switch {
		case name == "" || slices.Contains(p.names, name):
			return nil, fmt.Errorf("--path %q: give each {…} a name of its own, and write * for a part to skip", p.text)
		case i > 0 && literals[i] == "":
			return nil, fmt.Errorf("--path %q: nothing shows where {%s} starts; write the text before it too", p.text, name)
		}
		p.names = append(p.names, name)
	}
	if len(p.names) == 0 || strings.ContainsAny(strings.Join(literals, ""), "{}") {
		return nil, fmt.Errorf("--path %q: put each name in braces, as in 'test-{os}-{go}'", p.text)
	}

	p.between = literals[1:]
	wildcards := strings.NewReplacer(`\*\*/`, `(?:[^/]*/)*`, `\*`, `[^/]*`, `\?`, `[^/]`)
	for greedy := range p.names {
		expression := `(?:^|/)`
		for i, literal := range literals {
			expression += wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(literal, "?")))
			switch {
			case i == greedy:
				expression += `([^/]+)`
			case i < len(p.names):
				expression += `([^/]+?)`
			}
		}
		p.readings = append(p.readings, regexp.MustCompile(expression+`(?:/|$)`))
	}
	return p, nil
}

// knownExtensions are no part of a state.
var knownExtensions = regexp.MustCompile(`(?i)\.zip(/)|(?:\.(?:xml|jsonl?|ndjson|[ct]sv|log|txt|out))?(?:\.(?:gz|zst))?$`)

// fit returns the states that one reading finds in a file's path, and the path up to their
// end. It tries the part below the user's own folder first. The states are nil if it does not fit.
func fit(reading *regexp.Regexp, f *file) (states []string, job string) {
	whole := filepath.ToSlash(f.path)
	for _, tried := range []string{f.below, whole} {
		for _, path := range []string{knownExtensions.ReplaceAllString(tried, "$1"), tried} {
			if match := reading.FindStringSubmatch(path); match != nil {
				end := strings.Index(path, match[0]) + len(match[0])
				return match[1:], strings.TrimSuffix(whole, tried) + path[:end]
			}
		}
	}
	return nil, ""
}

// joinedVersion matches a state such as 1.22-ubuntu, which is rarely meant as one.
var joinedVersion = regexp.MustCompile(`^\d[\d.]*[-_]`)

// best returns the reading with the fewest distinct states, since a matrix uses each many times.
func (p *pathPattern) best(files []*file) *regexp.Regexp {
	type state struct {
		name int
		text string
	}
	distinct, odd := map[*regexp.Regexp]int{}, map[*regexp.Regexp]int{}
	for _, reading := range p.readings {
		seen := map[state]bool{}
		for _, f := range files {
			states, _ := fit(reading, f)
			for name, text := range states {
				seen[state{name, text}] = true
				if joinedVersion.MatchString(text) {
					odd[reading]++
				}
			}
		}
		distinct[reading] = len(seen)
	}
	return slices.MinFunc(p.readings, func(a, b *regexp.Regexp) int { return cmp.Or(distinct[a]-distinct[b], odd[a]-odd[b]) })
}

// resplit moves the border between two neighbouring states, file by file, if that leaves fewer
// distinct ones. No reading suits a matrix in which both hold the separator, as ubuntu-latest
// and pypy-3.9 do. Each text is cut where its two parts are in the most other texts.
func resplit(files []*file, left, separator, right string) {
	if strings.ContainsAny(separator, "/*?") {
		return
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.fits })
	now := map[string][2]string{}
	for _, f := range files {
		now[f.source.States[left]+separator+f.source.States[right]] = [2]string{f.source.States[left], f.source.States[right]}
	}
	cuts := map[string][][2]string{}
	lefts, rights := map[string]int{}, map[string]int{}
	for text := range now {
		for at := 1; at+len(separator) < len(text); at++ {
			if rest, found := strings.CutPrefix(text[at:], separator); found {
				cuts[text] = append(cuts[text], [2]string{text[:at], rest})
				lefts[text[:at]]++
				rights[rest]++
			}
		}
	}
	moved := maps.Clone(now)
	for text := range now {
		for _, cut := range cuts[text] {
			if best := moved[text]; lefts[cut[0]]*rights[cut[1]] > lefts[best[0]]*rights[best[1]] {
				moved[text] = cut
			}
		}
	}

	distinct := func(splits map[string][2]string) int {
		states := [2]map[string]bool{{}, {}}
		for _, split := range splits {
			states[0][split[0]], states[1][split[1]] = true, true
		}
		return len(states[0]) + len(states[1])
	}
	if distinct(moved) < distinct(now) {
		for _, f := range files {
			split := moved[f.source.States[left]+separator+f.source.States[right]]
			f.source.States[left], f.source.States[right] = split[0], split[1]
		}
	}
}

// locate gives each file the states in its path. One that only other files have is not logged.
func locate(files []*file, p *pathPattern) error {
	for _, f := range files {
		f.source = partitions(f)
	}
	placeRuns(files)
	if p != nil {
		reading := p.best(files)
		for _, f := range files {
			states, job := fit(reading, f)
			for i, state := range states {
				f.source.States[p.names[i]] = state
			}
			f.fits = states != nil
			if len(job) > len(f.source.Job) {
				f.source.Job = job
			}
		}
		if !slices.ContainsFunc(files, func(f *file) bool { return f.fits }) {
			return fmt.Errorf("--path %q fits no file; it tried %s, for one. Spell out a whole name of a folder or file, "+
				"with {NAME} for each part that varies", p.text, files[0].path)
		}
		for i := range len(p.names) - 1 {
			resplit(files, p.names[i], p.between[i], p.names[i+1])
		}
	}

	names := map[string]bool{}
	for _, f := range files {
		for name := range f.source.States {
			names[name] = true
		}
	}
	for _, f := range files {
		for name := range names {
			f.source.States[name] += ""
		}
	}
	return nil
}

// runNumber matches the number of a run in a path, as in run3/, report-3.xml and 3.xml.
var runNumber = regexp.MustCompile(`(?i)(^|/|run|attempt|try|repeat|build|report|results?|junit)[-_ ]?\d+\b`)

// noVersion matches those of its matches that cannot be a version, as that of results-18 can:
// they follow a word for a repeat, start a count, or are longer than a year.
var noVersion = regexp.MustCompile(`(?i)^(?:run|attempt|try|repeat)|(?:^|\D)0*[01]$|\d{5}`)

// placeRuns gives one place to the files whose paths differ only in the number of a run.
func placeRuns(files []*file) {
	type numbered struct {
		place string
		nth   int
	}
	counts := map[numbered]bool{}
	for _, f := range files {
		f.source.Place = runNumber.ReplaceAllString(f.below, "$1")
		for nth, number := range runNumber.FindAllString(f.below, -1) {
			if noVersion.MatchString(number) {
				counts[numbered{f.source.Place, nth}] = true
			}
		}
	}
	for _, f := range files {
		place := f.source.Place
		for nth, number := range runNumber.FindAllString(f.below, -1) {
			if !counts[numbered{place, nth}] {
				f.source.Place += "\n" + number
			}
		}
	}
}

// partitions reads the folders named key=value, as Hive, Spark and DuckDB write them.
func partitions(f *file) suite.Source {
	source := suite.Source{File: f.path, States: map[string]string{}}
	folders := strings.Split(f.below, "/")
	for i, folder := range folders[:len(folders)-1] {
		key, value, found := strings.Cut(strings.TrimSuffix(folder, ".zip"), "=")
		if !found || strings.TrimSpace(key) == "" {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		if value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" {
			value = ""
		}
		source.States[key] = value
		source.Job = strings.Join(folders[:i+1], "/")
	}
	return source
}

// warnOfUnfit names the files that were read without the states of --path.
func (l *loader) warnOfUnfit(files []*file) {
	var unfit []string
	for _, f := range files {
		if l.opts.Path != "" && !f.fits && !f.leftOut {
			unfit = append(unfit, f.path)
		}
	}
	if len(unfit) > 0 {
		l.builder.Warn("path-unfit", fmt.Sprintf("--path %q does not fit %s, whose cases were read without its states",
			l.opts.Path, suggest.List(unfit)))
	}
}
