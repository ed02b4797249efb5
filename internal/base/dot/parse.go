// Package dot reads the syntax of DOT and dagitty files. What the nodes and edges
// mean is left to its callers.
package dot

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
)

const (
	maxFileMiB = 64
	maxNesting = 100
	maxArrows  = 5_000_000
)

// types holds the headers of DOT and dagitty.
var types = []string{"digraph", "graph", "dag", "pdag", "mag", "pag"}

// Handler receives the nodes and edges of a graph, in the order of the file.
type Handler struct {
	// Keys lists the attributes to pass on, in lower case.
	Keys []string
	// Type, if not nil, is called with the keyword of the header, in lower case.
	Type func(keyword string) error
	// Node is called when a node is first mentioned, with the defaults then in
	// force, and again for each statement that gives it attributes.
	Node func(name string, attributes Attributes) error
	// Edge is called for each edge. The arrow is as written: "->", "<->", "--", ….
	Edge func(left, arrow, right string, attributes Attributes) error
}

// Parse reads one graph, such as digraph { … } or dag { … }, or like dagitty just the inside of one.
// Errors start with name and the line, and wrap those of the handler.
func Parse(r io.Reader, name string, h Handler) error {
	text, err := textio.ReadAll(r, name, maxFileMiB)
	if err != nil {
		return err
	}
	p := &parser{lexer: lexer{file: name, rest: text, line: 1}, Handler: h, seen: map[string]bool{}}
	p.next()
	if !isKeyword(p.tok, "strict") && !isKeyword(p.tok, types...) {
		return p.headless()
	}
	p.header()
	p.block(&subgraph{}, defaults{}, 0)
	p.accept(";")
	if p.tok.kind != endOfFile {
		p.failf("found %v after the graph's closing brace; a file holds one graph", p.tok)
	}
	return p.err
}

type parser struct {
	lexer
	Handler
	tok  token
	seen map[string]bool
	dot  bool
	// bare is set if the graph has no header and no braces.
	bare bool
	// arrows counts the edges, and recalled the members of subgraphs that were reopened.
	arrows, recalled int
}

// A subgraph is what the blocks of one name have said so far.
type subgraph struct {
	own     defaults
	members []string
	named   map[string]*subgraph
}

// child returns the subgraph of a name, which like Graphviz it looks for only in s itself.
func (s *subgraph) child(name string) *subgraph {
	if s.named == nil {
		s.named = map[string]*subgraph{}
	}
	if s.named[name] == nil {
		s.named[name] = &subgraph{}
	}
	return s.named[name]
}

// A scope is an open block, with the defaults in force.
type scope struct {
	*subgraph
	defaults
	depth int
}

const expectedGraph = "expected digraph { a -> b } or dag { a -> b }, but found %v"

// headless reads statements up to the end of the file. Any list of words would pass for
// them, so they must hold an arrow.
func (p *parser) headless() error {
	first := p.tok
	p.bare = true
	in := &scope{subgraph: &subgraph{}}
	for p.err == nil && p.tok.kind != endOfFile {
		if !p.accept(";") && !p.accept(",") {
			p.statement(in)
		}
		if p.arrows == 0 && p.at("{") {
			break // the words so far are a misspelt header
		}
	}
	if p.arrows == 0 && (p.err == nil || first.kind != endOfFile) { // keep an error about the first character
		p.err = nil
		p.failf(expectedGraph, first)
	}
	return p.err
}

// next returns the current token and moves on.
func (p *parser) next() token {
	t := p.tok
	p.tok = p.scan()
	return t
}

func (p *parser) failf(format string, t token) {
	p.fail(t.line, fmt.Errorf(format, t))
	p.tok = token{}
}

func (p *parser) at(text string) bool { return p.tok.kind == mark && p.tok.text == text }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func isKeyword(t token, words ...string) bool {
	return t.kind == bare && slices.Contains(words, strings.ToLower(t.text))
}

func (p *parser) header() {
	if isKeyword(p.tok, "strict") {
		p.next()
	}
	t := p.next()
	p.dot = isKeyword(t, "digraph", "graph")
	if !isKeyword(t, types...) {
		p.failf(expectedGraph, t)
	} else if p.Type != nil {
		if err := p.Type(strings.ToLower(t.text)); err != nil {
			p.fail(t.line, err)
		}
	}
	if p.tok.isName() {
		p.name()
	}
}

// block reads { statements } and returns the variables that its subgraph has so far.
func (p *parser) block(s *subgraph, inherited defaults, depth int) []string {
	open := p.tok
	if !p.accept("{") {
		p.failf("expected { but found %v", p.tok)
	}
	if depth > maxNesting {
		p.fail(open.line, fmt.Errorf("braces nest more than %d deep", maxNesting))
		return nil
	}
	if p.recalled += len(s.members); p.recalled > maxArrows {
		p.fail(open.line, fmt.Errorf("reopened subgraphs recall more than the limit of %d variables", maxArrows))
		return nil
	}
	in := &scope{s, defaults{inherited.node.with(s.own.node...), inherited.edge.with(s.own.edge...)}, depth}
	members := slices.Clone(s.members)
	for p.err == nil && !p.accept("}") {
		switch {
		case p.tok.kind == endOfFile:
			p.failf("this %v is never closed; add a }", open)
		case p.accept(";"), p.accept(","):
		default:
			members = append(members, p.statement(in)...)
		}
	}
	if depth == 0 {
		return nil
	}
	slices.Sort(members)
	s.members = slices.Compact(members)
	return s.members
}

// statement reads a setting, a default, or a chain of groups joined by arrows.
func (p *parser) statement(in *scope) []string {
	if p.setting(in) {
		return nil
	}
	groups := [][]string{p.group(in)}
	var joints []token
	for p.tok.kind == arrow {
		joints = append(joints, p.next())
		groups = append(groups, p.group(in))
	}
	if len(joints) == 0 {
		line, attributes := p.tok.line, p.attributes(nil)
		for _, name := range groups[0] {
			p.node(line, name, attributes)
		}
		return groups[0]
	}
	attributes := p.attributes(in.edge)
	for i, joint := range joints {
		if err := p.join(groups[i], groups[i+1], joint.text, attributes); err != nil {
			p.fail(joint.line, err)
			break
		}
	}
	return slices.Concat(groups...)
}

// setting reads key=value, or graph, node or edge [attributes], if one is next.
func (p *parser) setting(in *scope) bool {
	if !p.tok.isName() {
		return false
	}
	ahead := p.lexer
	switch after := ahead.scan(); {
	case after.kind != mark:
		return false
	case after.text == "=":
		p.next()
		p.next()
		p.name()
	case after.text != "[":
		return false
	case isKeyword(p.tok, "graph"):
		p.next()
		p.attributes(nil)
	case p.dot && isKeyword(p.tok, "edge"):
		p.next()
		given := p.attributes(nil)
		in.edge = in.edge.with(given...)
		in.own.edge = in.own.edge.with(given...)
	case p.dot && isKeyword(p.tok, "node"):
		p.next()
		given := p.attributes(nil)
		in.node = in.node.with(given...)
		in.own.node = in.own.node.with(given...)
	default:
		return false
	}
	return true
}

// group reads a block, or variables with commas between them.
func (p *parser) group(in *scope) []string {
	if p.dot && isKeyword(p.tok, "subgraph") {
		s := &subgraph{}
		if p.next(); p.tok.isName() {
			s = in.child(p.name())
		}
		return p.block(s, in.defaults, in.depth+1)
	}
	if p.at("{") {
		return p.block(&subgraph{}, in.defaults, in.depth+1)
	}
	names := []string{p.variable(in.defaults)}
	for p.accept(",") && p.tok.isName() {
		names = append(names, p.variable(in.defaults))
	}
	return names
}

func (p *parser) variable(d defaults) string {
	line := p.tok.line
	name := p.name()
	if name == "" {
		p.fail(line, errors.New("a variable has an empty name"))
	}
	for !p.bare && p.accept(":") { // a port, which only places the arrow in a drawing
		p.name()
	}
	if !p.seen[name] {
		p.seen[name] = true
		p.node(line, name, d.node)
	}
	return name
}

func (p *parser) name() string {
	if !p.tok.isName() {
		p.failf("expected a name but found %v", p.tok)
	}
	first := p.next()
	parts := []string{first.text}
	for first.kind == quoted && p.accept("+") {
		if p.tok.kind != quoted {
			p.failf("expected quoted text after + but found %v", p.tok)
		}
		parts = append(parts, p.next().text)
	}
	return strings.Join(parts, "")
}
