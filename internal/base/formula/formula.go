// Package formula evaluates the expr-lang expressions of an experiment.
package formula

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
)

// Side is the source or one follow-up of a case. Outputs has one output for
// each repeat, and Output is the first.
type Side struct {
	Input   value.Value `expr:"input" json:"input"`
	Output  value.Value `expr:"output" json:"output"`
	Outputs value.List  `expr:"outputs" json:"outputs"`
}

// Env is what an expression can see.
type Env struct {
	Input      value.Value  `expr:"input" json:"-"`
	Output     value.Value  `expr:"output" json:"-"`
	Source     Side         `expr:"source" json:"source"`
	FollowUp   Side         `expr:"follow_up" json:"-"`
	FollowUps  []Side       `expr:"follow_ups" json:"follow_ups"`
	Components value.Object `expr:"components" json:"components"`
	Factors    value.Object `expr:"factors" json:"factors"`
}

// The names of Env that exist at each stage of a case.
var (
	Setting   = []string{"components", "factors"}
	Drawn     = []string{"input", "components", "factors"}
	Executed  = []string{"input", "output", "source", "components", "factors"}
	Following = []string{"input", "source", "follow_ups", "components", "factors"}
	Followed  = []string{"input", "output", "source", "follow_up", "follow_ups", "components", "factors"}
)

// Formula is a compiled expression. It is safe for concurrent use.
type Formula struct {
	program *vm.Program
	names   map[string]bool
}

// Compile compiles the expression at a place, where the given names exist.
func Compile(at yamlfile.Place, text string, allowed []string) (*Formula, error) {
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, at.Errorf("in %q: %w", text, OneLine(err))
	}
	f := &Formula{names: map[string]bool{}}
	for _, name := range Variables(tree.Node) {
		if name != "close" && !slices.Contains(allowed, name) {
			return nil, at.Errorf("in %q: %q does not exist here%s", text, name, suggest.Hint(name, allowed))
		}
		f.names[name] = true
	}
	f.program, err = expr.Compile(text, expr.Env(Env{}), expr.DisableBuiltin("now"), expr.Patch(strictFields{}), WholeRemainder,
		expr.Function(fieldFunction, field, new(func(any, string) any)),
		expr.Function("close", closeTo, new(func(any, any, any) bool)))
	if err != nil {
		return nil, at.Errorf("in %q: %w", text, OneLine(err))
	}
	return f, nil
}

// Uses reports whether the expression mentions any of the names.
func (f *Formula) Uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.names[name] })
}

// Eval returns the expression's value.
func (f *Formula) Eval(env Env) (value.Value, error) {
	v, err := expr.Run(f.program, env)
	if err != nil {
		return nil, OneLine(err)
	}
	return value.From(v)
}

// Holds evaluates an expression that must be true or false.
func (f *Formula) Holds(env Env) (bool, error) {
	v, err := f.Eval(env)
	holds, ok := v.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("the expression gave %s, not true or false", value.Brief(v))
	}
	return holds, err
}

// OneLine drops the picture of the source from an error of expr-lang.
func OneLine(err error) error {
	e, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return err
	case strings.HasSuffix(e.Message, "EOF"):
		return errors.New(`the expression ends too soon: complete it, and quote it if it holds " #", which begins a comment in YAML`)
	}
	return errors.New(e.Message)
}

// Visitor adapts a function to ast.Walk.
type Visitor func(node *ast.Node)

// Visit calls the function.
func (v Visitor) Visit(node *ast.Node) { v(node) }

// Variables returns the sorted names that an expression takes from outside.
func Variables(root ast.Node) []string {
	used, declared := map[string]bool{}, map[string]bool{}
	ast.Walk(&root, Visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.IdentifierNode:
			used[n.Value] = true
		case *ast.VariableDeclaratorNode:
			declared[n.Name] = true
		}
	}))
	maps.DeleteFunc(used, func(name string, _ bool) bool { return declared[name] })
	return slices.Sorted(maps.Keys(used))
}

const fieldFunction = "$field"

// strictFields makes a missing field of a JSON object an error. In expr-lang it
// is nil, so a misspelt field would equal itself and every check would hold.
// The operator ?. still gives nil.
type strictFields struct{}

func (strictFields) Visit(node *ast.Node) {
	member, ok := (*node).(*ast.MemberNode)
	if !ok || member.Method || member.Node.Type().Kind() == reflect.Struct {
		return
	}
	_, named := member.Property.(*ast.StringNode)
	optional := ast.Find(member, func(n ast.Node) bool {
		m, ok := n.(*ast.MemberNode)
		return ok && m.Optional
	})
	if named && optional == nil {
		ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: fieldFunction}, Arguments: []ast.Node{member.Node, member.Property}})
	}
}

func field(args ...any) (any, error) {
	name := args[1].(string)
	var object value.Object
	switch v := args[0].(type) {
	case Side:
		object = value.Object{"input": v.Input, "output": v.Output, "outputs": v.Outputs}
	case value.Object:
		object = v
	default:
		return nil, fmt.Errorf("%s has no field %q", value.Brief(v), name)
	}
	v, found := object[name]
	if !found {
		return nil, fmt.Errorf("no field is called %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(object))))
	}
	return v, nil
}

// closeTo is close(a, b, tolerance).
func closeTo(args ...any) (_ any, err error) {
	values := make(value.List, len(args))
	for i, arg := range args {
		if values[i], err = value.From(arg); err != nil {
			return nil, err
		}
	}
	tolerance, ok := value.Number(values[2])
	if !ok {
		return nil, fmt.Errorf("the tolerance of close is %s, not a number", value.Brief(values[2]))
	}
	return value.Close(values[0], values[1], tolerance, 0), nil
}
