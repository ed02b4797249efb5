package derive

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/logs"
)

// scope binds the names of one expression to columns. It keeps the first error
// of compiling or evaluating.
type scope struct {
	deriver *deriver
	source  Expression
	// owner is the invariant that is being defined.
	owner     string
	variables map[string]*variable
	err       error
}

// variable stands for a column, a call of checked or a fallback, under an id that
// is a valid name in expr-lang whatever the column is called.
type variable struct {
	id     string
	column *logs.Column
	// zero has the variable's type, and get returns nil where it is unknown.
	zero any
	get  func(row int) any
}

var (
	// sections reach names that are no identifiers: components["gpu-cache"].
	sections  = map[string]logs.Role{"factors": logs.Factor, "components": logs.Component, "invariants": logs.Invariant}
	functions = map[string]int{"ran": 1, "failed": 1, "checked": 1, "implies": 2}
)

func (s *scope) failf(format string, args ...any) {
	if s.err == nil {
		s.err = s.source.At.Errorf("in %q: %s", s.source.Text, fmt.Sprintf(format, args...))
	}
}

func (s *scope) compile() predicate {
	tree, err := parser.Parse(s.source.Text)
	if err != nil {
		s.failf("%v", formula.OneLine(err))
		return nil
	}
	// Names of functions and sections are no variables.
	notVariable := map[ast.Node]bool{}
	ast.Walk(&tree.Node, formula.Visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.CallNode:
			notVariable[n.Callee] = true
		case *ast.MemberNode:
			_, notVariable[n.Node] = sections[n.Node.String()]
		case *ast.VariableDeclaratorNode:
			s.failf("there is no let: define another derived invariant")
		}
	}))
	ast.Walk(&tree.Node, formula.Visitor(func(node *ast.Node) {
		if s.err == nil && !notVariable[*node] {
			*node = s.rewrite(*node)
		}
	}))
	if s.err != nil {
		return nil
	}
	return s.logic(tree.Node)
}

// rewrite is called on a node after its children.
func (s *scope) rewrite(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return s.bind(n.Value)
	case *ast.MemberNode:
		role, isSection := sections[n.Node.String()]
		if name, ok := n.Property.(*ast.StringNode); ok && isSection {
			return s.bind(name.Value, role)
		}
	case *ast.CallNode:
		return s.call(n)
	case *ast.BinaryNode:
		switch n.Operator {
		case "==", "!=", "in":
			s.respell(n.Left, &n.Right)
			s.respell(n.Right, &n.Left)
		case "??":
			return s.fallback(n)
		}
	}
	return node
}

// fallback makes `a ?? b` a variable, which a comparison can use where a is unknown.
func (s *scope) fallback(n *ast.BinaryNode) ast.Node {
	v := s.variables[n.Left.String()]
	if v == nil || v.zero == false {
		p := s.logic(n.Left)
		q := s.logic(n.Right)
		return s.declare(&variable{zero: false, get: func(row int) any {
			// unknown is the zero value, which cmp.Or passes over.
			if t := cmp.Or(p(row), q(row)); t != unknown {
				return t == yes
			}
			return nil
		}})
	}
	s.respell(n.Left, &n.Right)
	want := expr.AsKind(reflect.String)
	if v.zero != "" {
		want = expr.AsFloat64()
	}
	otherwise := s.term(n.Right, want)
	return s.declare(&variable{column: v.column, zero: v.zero, get: func(row int) any {
		if known := v.get(row); known != nil {
			return known
		}
		return otherwise(row)
	}})
}

func (s *scope) declare(v *variable) ast.Node {
	v.id = fmt.Sprint("v", len(s.variables))
	s.variables[v.id] = v
	return &ast.IdentifierNode{Value: v.id}
}

// bind returns the variable for a column, which must have the role if one is given.
func (s *scope) bind(name string, role ...logs.Role) ast.Node {
	c, err := s.deriver.need(s.owner, name)
	switch {
	case err != nil:
		s.err = cmp.Or(s.err, err)
	case c == nil:
		s.failf("the log has no %q%s", name, s.deriver.hint(name))
	case len(role) > 0 && c.Role() != role[0]:
		s.failf("%q is not among the %ss", name, role[0])
	default:
		return s.declare(columnVariable(c))
	}
	return &ast.NilNode{}
}

// columnVariable gives a column its type in expressions: a number, a boolean for an
// invariant or a true/false factor, and otherwise text. A number that is known only
// by its range counts as unknown.
func columnVariable(c *logs.Column) *variable {
	if c.Numeric() {
		return &variable{column: c, zero: 0.0, get: func(row int) any {
			if low, high := c.Range(row); low == high {
				return low
			}
			return nil
		}}
	}
	notBoolean := func(s string) bool { return !strings.EqualFold(s, "true") && !strings.EqualFold(s, "false") }
	isFlag := c.Role() == logs.Factor && len(c.States()) > 0 && !slices.ContainsFunc(c.States(), notBoolean)
	v := &variable{column: c, zero: ""}
	values := []any{nil} // by state, starting with logs.NotLogged
	if isFlag || c.Role() == logs.Invariant {
		v.zero = false
	}
	for _, state := range c.States() {
		if v.zero == false {
			values = append(values, state == logs.Held || strings.EqualFold(state, "true"))
		} else {
			values = append(values, state)
		}
	}
	v.get = func(row int) any { return values[c.State(row)-logs.NotLogged] }
	return v
}

// call rewrites a call of one of the functions in terms of operators and variables.
func (s *scope) call(n *ast.CallNode) ast.Node {
	name := n.Callee.String()
	if arity, known := functions[name]; !known {
		s.failf("there is no function %s%s", name, suggest.Hint(name, sortedKeys(functions)))
		return n
	} else if len(n.Arguments) != arity {
		s.failf("%s takes %d in its brackets, not %d", name, arity, len(n.Arguments))
		return n
	}
	first := n.Arguments[0]
	v := s.variables[first.String()]
	switch {
	case name == "implies":
		negated := &ast.UnaryNode{Operator: "not", Node: first}
		return &ast.BinaryNode{Operator: "or", Left: negated, Right: n.Arguments[1]}
	case name == "checked" && v != nil:
		return s.declare(&variable{zero: false, get: func(row int) any { return v.get(row) != nil }})
	case name == "checked":
		p := s.logic(first)
		return s.declare(&variable{zero: false, get: func(row int) any { return p(row) != unknown }})
	case v == nil || v.column == nil || v.column.Role() != logs.Component:
		s.failf("%s takes the name of a component, without quotes", name)
		return n
	case name == "ran":
		return &ast.BinaryNode{Operator: "!=", Left: first, Right: &ast.StringNode{Value: logs.Skipped}}
	}
	return &ast.BinaryNode{Operator: "==", Left: first, Right: &ast.StringNode{Value: logs.Failed}}
}

// respell writes the states that a variable is compared with as its column does,
// so that "off" is "skipped". It notes a state that never occurs.
func (s *scope) respell(subject ast.Node, other *ast.Node) {
	id, isVariable := subject.(*ast.IdentifierNode)
	if !isVariable {
		return
	}
	v := s.variables[id.Value]
	switch n := (*other).(type) {
	case *ast.NilNode:
		s.failf("a comparison with nil is never checked: use checked(name)")
	case *ast.ArrayNode:
		for i := range n.Nodes {
			s.respell(subject, &n.Nodes[i])
		}
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		if v.zero == "" {
			*other = &ast.StringNode{Value: n.String()}
			s.respell(subject, other)
		}
	case *ast.StringNode:
		if v.zero != "" {
			return
		}
		// Any component may have these states, so their absence is no sign of a typo.
		usual := v.column.Role() == logs.Component &&
			slices.Contains([]string{logs.Skipped, logs.OK, logs.Failed}, n.Value)
		if state := v.column.Find(n.Value); state != logs.NotLogged {
			n.Value = v.column.States()[state]
		} else if !usual {
			s.deriver.note(s.source.At.Errorf("%q is never %q in this log%s",
				v.column.Name(), n.Value, suggest.Hint(n.Value, v.column.States())))
		}
	}
}
