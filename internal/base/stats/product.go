package stats

import "math"

// Product is a product of positive numbers that may leave the range of a float64. It takes
// a logarithm only when it is about to. Start from One.
type Product struct{ rest, logged float64 } // rest · e^logged

// One is the empty product.
var One = Product{rest: 1}

// Times multiplies by x, which is between 10⁻²⁰⁰ and 10²⁰⁰.
func (p *Product) Times(x float64) {
	p.rest *= x
	if p.rest > 1e100 || p.rest < 1e-100 {
		p.fold()
	}
}

//go:noinline
func (p *Product) fold() { *p = Product{1, p.Log()} }

// Log returns the product's logarithm.
func (p Product) Log() float64 { return p.logged + math.Log(p.rest) }

// Within returns the product, kept between e^−limit and e^limit. The limit is at least 231.
func (p Product) Within(limit float64) float64 {
	if p.logged == 0 {
		return p.rest
	}
	return math.Exp(min(max(p.Log(), -limit), limit))
}
