package gosuite

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/cover"
)

// A module is one of the user's own.
type module struct{ Path, Dir string }

// source turns the places in profiles and stacks into units. It is safe for concurrent use.
type source struct {
	// modules has the inner ones first.
	modules []module
	here    string

	mu    sync.Mutex
	files map[string]*file
}

// A file knows where its functions and statements are.
type file struct {
	// functions and statements are in the order of the text.
	functions  []function
	statements []token.Position
}

// A function is a declaration, with the function literals in it.
type function struct {
	unit        string
	first, last int
}

func newSource(modules []module) (*source, error) {
	here, err := os.Getwd()
	slices.SortFunc(modules, func(a, b module) int { return cmp.Compare(len(b.Path), len(a.Path)) })
	return &source{modules: modules, here: here, files: map[string]*file{}}, err
}

// importPath names a folder or a file of the modules as Go does. Any other keeps its name.
func (s *source) importPath(name string) string {
	for _, m := range s.modules {
		if inner, err := filepath.Rel(m.Dir, name); err == nil && filepath.IsLocal(inner) {
			return path.Join(m.Path, filepath.ToSlash(inner))
		}
	}
	return name
}

// file returns what is known of a file, given as in a profile. It is empty for a
// test, and for a file outside the modules.
func (s *source) file(importPath string) *file {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[importPath] == nil {
		s.files[importPath] = &file{}
		for _, m := range s.modules {
			inner, found := strings.CutPrefix(importPath, m.Path+"/")
			if found && !strings.HasSuffix(inner, "_test.go") && !strings.HasPrefix(inner, "vendor/") {
				s.files[importPath] = s.parse(filepath.Join(m.Dir, inner))
				break
			}
		}
	}
	return s.files[importPath]
}

func (s *source) parse(name string) *file {
	f := &file{}
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
	if err != nil {
		return f // such as a file that the build made
	}
	if relative, err := filepath.Rel(s.here, name); err == nil {
		name = relative
	}
	at := func(p token.Pos) token.Position { return positions.PositionFor(p, false) }
	add := func(n ast.Node, title string) {
		f.functions = append(f.functions, function{filepath.ToSlash(name) + "#" + title, at(n.Pos()).Line, at(n.End()).Line})
	}
	for _, declaration := range tree.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			add(d, receiverOf(d)+d.Name.Name)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if variable, ok := spec.(*ast.ValueSpec); ok {
					add(variable, variable.Names[0].Name)
				}
			}
		}
	}
	ast.Inspect(tree, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.BlockStmt, *ast.EmptyStmt, *ast.CaseClause, *ast.CommClause:
		case ast.Stmt:
			f.statements = append(f.statements, at(n.Pos()))
		}
		return true
	})
	slices.SortFunc(f.statements, comparePositions)
	return f
}

// receiverOf gives "Type." for a method, and "" for a function.
func receiverOf(d *ast.FuncDecl) string {
	if d.Recv.NumFields() == 0 {
		return ""
	}
	name, _, _ := strings.Cut(strings.Trim(types.ExprString(d.Recv.List[0].Type), "(*)"), "[")
	return name + "."
}

func comparePositions(a, b token.Position) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// unitAt returns the unit that holds a line, or "".
func (f *file) unitAt(line int) string {
	i, _ := slices.BinarySearchFunc(f.functions, line, func(f function, line int) int { return cmp.Compare(f.last, line) })
	if i == len(f.functions) || f.functions[i].first > line {
		return ""
	}
	return f.functions[i].unit
}

// covered reads a cover profile. A line counts if a statement that ran starts on it,
// since the blocks of a profile also take in braces, comments and the end of an `if`.
func (s *source) covered(profile []byte) (map[string][]int, error) {
	// Most of a module does not run in one test, and need not be parsed.
	var ran []byte
	for line := range bytes.Lines(profile) {
		if !bytes.HasSuffix(line, []byte(" 0\n")) && bytes.HasSuffix(line, []byte("\n")) {
			ran = append(ran, line...)
		}
	}
	profiles, err := cover.ParseProfilesFromReader(bytes.NewReader(ran))
	if err != nil {
		return nil, fmt.Errorf("cannot read a test's cover profile: %w", err)
	}
	covered := map[string][]int{}
	for _, p := range profiles {
		f := s.file(p.FileName)
		for _, b := range p.Blocks {
			from, _ := slices.BinarySearchFunc(f.statements, token.Position{Line: b.StartLine, Column: b.StartCol}, comparePositions)
			to, _ := slices.BinarySearchFunc(f.statements, token.Position{Line: b.EndLine, Column: b.EndCol}, comparePositions)
			for _, statement := range f.statements[from:max(from, to)] {
				if unit := f.unitAt(statement.Line); unit != "" {
					covered[unit] = append(covered[unit], statement.Line)
				}
			}
		}
	}
	for unit, lines := range covered {
		covered[unit] = slices.Compact(lines)
	}
	return covered, nil
}

var (
	goroutineStart = regexp.MustCompile(`(?m)^goroutine \d+ .*:$`)
	frameLine      = regexp.MustCompile(`(?m)^\t(.+\.go):(\d+)(?: |$)`)
)

// stack finds the frames of a panic in a test's output, innermost first. A timeout
// prints every goroutine; then it takes the first that is in the modules' code.
func (s *source) stack(output string) []string {
	for _, goroutine := range goroutineStart.Split(output, -1)[1:] {
		var frames []string
		for _, match := range frameLine.FindAllStringSubmatch(goroutine, -1) {
			line, _ := strconv.Atoi(match[2])
			if unit := s.file(s.importPath(filepath.FromSlash(match[1]))).unitAt(line); unit != "" {
				frames = append(frames, unit+":"+match[2])
			}
		}
		if len(frames) > 0 {
			return frames
		}
	}
	return nil
}
