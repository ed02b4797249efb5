package derive

import (
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/logs"
)

// truth is a value of Kleene's three-valued logic. With this order, "and" is the
// minimum, "or" the maximum and "not" the negation.
type truth int8

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) verdict() logs.Verdict {
	if t == unknown {
		return logs.NotChecked
	}
	return logs.Check(t == yes)
}

// predicate gives a truth value for each row of a table.
type predicate func(row int) truth

func always(t truth) predicate { return func(int) truth { return t } }

// heldIn is the predicate of an invariant's column.
func heldIn(c *logs.Column) predicate {
	held := c.Find(logs.Held)
	return func(row int) truth {
		if state := c.State(row); state != logs.NotLogged {
			return truthOf(state == held)
		}
		return unknown
	}
}

// logic compiles the connectives of an expression itself, since expr-lang has
// only two truth values, and leaves the rest to atom.
func (s *scope) logic(node ast.Node) predicate {
	switch n := node.(type) {
	case *ast.NilNode:
		return always(unknown)
	case *ast.UnaryNode:
		if n.Operator == "not" || n.Operator == "!" {
			p := s.logic(n.Node)
			return func(row int) truth { return -p(row) }
		}
	case *ast.ConditionalNode:
		return choose(s.logic(n.Cond), s.logic(n.Exp1), s.logic(n.Exp2))
	case *ast.BinaryNode:
		if connect := connectives[n.Operator]; connect != nil {
			p := s.logic(n.Left)
			q := s.logic(n.Right)
			return func(row int) truth { return connect(p(row), q(row)) }
		}
	}
	return s.atom(node)
}

func and(a, b truth) truth { return min(a, b) }
func or(a, b truth) truth  { return max(a, b) }

var connectives = map[string]func(a, b truth) truth{"and": and, "&&": and, "or": or, "||": or}

// choose is known without its condition where both branches agree.
func choose(condition, then, otherwise predicate) predicate {
	return func(row int) truth {
		switch condition(row) {
		case yes:
			return then(row)
		case no:
			return otherwise(row)
		}
		if t := then(row); t == otherwise(row) {
			return t
		}
		return unknown
	}
}

// atom compiles a comparison or the like. It is unknown in a row where any of its
// variables is.
func (s *scope) atom(node ast.Node) predicate {
	get := s.term(node, expr.AsBool())
	return func(row int) truth {
		if holds, ok := get(row).(bool); ok {
			return truthOf(holds)
		}
		return unknown
	}
}

// term has expr-lang compile a node of the wanted type. Its value is nil in a row
// where any of its variables is.
func (s *scope) term(node ast.Node, want expr.Option) func(row int) any {
	env := map[string]any{}
	var used []*variable
	for _, id := range formula.Variables(node) {
		if v := s.variables[id]; v != nil {
			env[id] = v.zero
			used = append(used, v)
		}
	}
	program, err := expr.Compile(node.String(), expr.Env(env), want, expr.DisableBuiltin("now"), formula.WholeRemainder)
	if err != nil {
		s.failf("%v; an invariant is true or false, a component is a state such as \"ok\", and a factor is text or a number",
			formula.OneLine(err))
		return func(int) any { return nil }
	}
	var machine vm.VM
	return func(row int) any {
		for _, v := range used {
			env[v.id] = v.get(row)
			if env[v.id] == nil {
				return nil
			}
		}
		result, err := machine.Run(program, env)
		if err != nil {
			s.failf("%v", formula.OneLine(err))
		}
		return result
	}
}
