package inputs

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"

	"github.com/mtcause/mtcause/internal/base/value"
)

// onNumbers applies f to every number inside a value.
func onNumbers(f func(value.Value) value.Value) change {
	return func(v value.Value) (value.Value, error) {
		numbers, others := 0, 0
		changed, err := value.Map(v, func(leaf value.Value) (value.Value, error) {
			if _, ok := value.Number(leaf); !ok {
				others++
				return leaf, nil
			}
			numbers++
			y := f(leaf)
			if math.IsInf(number(y), 0) {
				return nil, fmt.Errorf("%v becomes too large", leaf)
			}
			return y, nil
		})
		if numbers == 0 && others > 0 {
			return nil, fmt.Errorf("%s holds no number: name a numeric `field`", value.Brief(v))
		}
		return changed, err
	}
}

func number(v value.Value) float64 {
	x, _ := value.Number(v)
	return x
}

// exactly returns op(x, by) with every digit if both are whole, and else its
// rounded value. A float64 would lose the end of an id or of a time in nanoseconds.
func exactly(x value.Value, by float64, op func(z, x, y *big.Int) *big.Int, rounded float64) value.Value {
	const wholeFloats = 1 << 53 // a float64 holds every whole number up to this
	losesDigits := max(math.Abs(number(x)), math.Abs(rounded)) >= wholeFloats
	wholeAmount := by == math.Trunc(by) && math.Abs(by) <= math.MaxInt64
	if !losesDigits || !wholeAmount {
		return value.FromFloat(rounded)
	}
	n, whole := new(big.Int).SetString(fmt.Sprint(x), 10)
	if !whole {
		return value.FromFloat(rounded)
	}
	amount, _ := big.NewFloat(by).Int(nil)
	op(n, n, amount)
	if n.IsInt64() && int64(int(n.Int64())) == n.Int64() {
		return int(n.Int64())
	}
	return json.Number(n.String())
}
