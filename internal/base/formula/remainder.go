package formula

import (
	"errors"
	"fmt"
	"math"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"

	"github.com/mtcause/mtcause/internal/base/value"
)

const remainderFunction = "$remainder"

// WholeRemainder lets % take any whole numbers. By itself expr-lang takes only Go's
// integers, which a log's numbers, 4.0 and the result of a division are not.
func WholeRemainder(c *conf.Config) {
	expr.Function(remainderFunction, remainder, new(func(any, any) int))(c)
	expr.Patch(Visitor(func(node *ast.Node) {
		if n, ok := (*node).(*ast.BinaryNode); ok && n.Operator == "%" {
			ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: remainderFunction}, Arguments: []ast.Node{n.Left, n.Right}})
		}
	}))(c)
}

func remainder(args ...any) (any, error) {
	a, err := whole(args[0])
	if err != nil {
		return nil, err
	}
	b, err := whole(args[1])
	if err != nil {
		return nil, err
	}
	if b == 0 {
		return nil, errors.New("% would divide by zero")
	}
	return a % b, nil
}

// mostExact is the size up to which a float64 holds every whole number.
const mostExact = 1 << 53

func whole(operand any) (int, error) {
	v, err := value.From(operand)
	if n, ok := v.(int); ok || err != nil {
		return n, err
	}
	x, ok := value.Number(v)
	switch {
	case !ok || x != math.Trunc(x):
		return 0, fmt.Errorf("%% takes whole numbers, and %s is none; round a fraction with floor()", value.Brief(v))
	case math.Abs(x) > mostExact:
		return 0, fmt.Errorf("%s is too large for %% to know its last digits", value.Brief(v))
	}
	return int(x), nil
}
