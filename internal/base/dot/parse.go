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

// Handler receives the nodes and edges of a graph, in the order of the file.
type Handler struct {
	// Keys lists the attributes to pass on, in lower case.
	Keys []string
	// Node is called when a node is first mentioned, with the defaults then in
	// force, and again for each statement that gives it attributes.
	Node func(name string, attributes Attributes) error
	// Edge is called for each edge. The arrow is as written: "->", "<->", "--", ….
	Edge func(left, arrow, right string, attributes Attributes) error
}

// Parse reads one digraph { … } or dag { … }. Errors start with name and the
// line, and wrap those of the handler.
func Parse(r io.Reader, name string, h Handler) error {
	text, err := textio.ReadAll(r, name, maxFileMiB)
	if err != nil {
		return err
	}
	p := &parser{lexer: lexer{file: name, rest: text, line: 1}, Handler: h, seen: map[string]bool{}}
	p.next()
	p.header()
	p.block(defaults{}, 0)
	p.accept(";")
	if p.tok.kind != endOfFile {
		p.failf("found %v after the graph's closing brace; a file holds one graph", p.tok)
	}
	return p.err
}

type parser struct {
	lexer
	Handler
	tok    token
	seen   map[string]bool
	dot    bool
	arrows int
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
	switch t := p.next(); {
	case isKeyword(t, "digraph", "dag"):
		p.dot = isKeyword(t, "digraph")
	case isKeyword(t, "graph", "pdag", "mag", "pag"):
		p.failf("graphs of type %v are not supported, since their edges may lack a direction; use digraph or dag", t)
	default:
		p.failf("expected digraph { a -> b } or dag { a -> b }, but found %v", t)
	}
	if p.tok.isName() {
		p.name()
	}
}

// block reads { statements } and returns the variables that it mentions.
func (p *parser) block(inherited defaults, depth int) []string {
	open := p.tok
	if !p.accept("{") {
		p.failf("expected { but found %v", p.tok)
	}
	if depth > maxNesting {
		p.fail(open.line, fmt.Errorf("braces nest more than %d deep", maxNesting))
		return nil
	}
	var members []string
	for p.err == nil && !p.accept("}") {
		switch {
		case p.tok.kind == endOfFile:
			p.failf("this %v is never closed; add a }", open)
		case p.accept(";"), p.accept(","):
		default:
			members = append(members, p.statement(&inherited, depth)...)
		}
	}
	if depth == 0 {
		return nil
	}
	slices.Sort(members)
	return slices.Compact(members)
}

// statement reads a setting, a default, or a chain of groups joined by arrows.
func (p *parser) statement(d *defaults, depth int) []string {
	if p.setting(d) {
		return nil
	}
	groups := [][]string{p.group(*d, depth)}
	var joints []token
	for p.tok.kind == arrow {
		joints = append(joints, p.next())
		groups = append(groups, p.group(*d, depth))
	}
	if len(joints) == 0 {
		line, attributes := p.tok.line, p.attributes(nil)
		for _, name := range groups[0] {
			p.node(line, name, attributes)
		}
		return groups[0]
	}
	attributes := p.attributes(d.edge)
	for i, joint := range joints {
		if err := p.join(groups[i], groups[i+1], joint.text, attributes); err != nil {
			p.fail(joint.line, err)
			break
		}
	}
	return slices.Concat(groups...)
}

// setting reads key=value, or graph, node or edge [attributes], if one is next.
func (p *parser) setting(d *defaults) bool {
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
		d.edge = p.attributes(d.edge)
	case p.dot && isKeyword(p.tok, "node"):
		p.next()
		d.node = p.attributes(d.node)
	default:
		return false
	}
	return true
}

// group reads a block, or variables with commas between them.
func (p *parser) group(d defaults, depth int) []string {
	if p.dot && isKeyword(p.tok, "subgraph") {
		if p.next(); p.tok.isName() {
			p.name()
		}
		return p.block(d, depth+1)
	}
	if p.at("{") {
		return p.block(d, depth+1)
	}
	names := []string{p.variable(d)}
	for p.accept(",") && p.tok.isName() {
		names = append(names, p.variable(d))
	}
	return names
}

func (p *parser) variable(d defaults) string {
	line := p.tok.line
	name := p.name()
	if name == "" {
		p.fail(line, errors.New("a variable has an empty name"))
	}
	for p.accept(":") { // a port, which only places the arrow in a drawing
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
