package picture

import (
	"math"
	"slices"
)

type point struct{ x, y float64 }

func (p point) plus(q point) point    { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) times(k float64) point { return point{k * p.x, k * p.y} }
func (p point) length() float64       { return math.Hypot(p.x, p.y) }
func (p point) apart(q point) float64 { return p.minus(q).length() }

// shape is a start and then three points for each cubic Bézier curve. It is
// closed if it has a fill.
type shape struct {
	curve        []point
	fill, stroke paint
	width        float64
	dashed       bool
	// box is set if the curve is its outline, which SVG can say more briefly.
	box *box
}

// box is a rectangle with round corners.
type box struct {
	centre, size point
	radius       float64
}

func boxShape(b box) shape { return shape{curve: roundedBox(b.centre, b.size, b.radius), box: &b} }

// polyline is the curve made of straight lines through points.
func polyline(points ...point) []point {
	curve := points[:1:1]
	for i, p := range points[1:] {
		curve = append(curve, points[i], p, p)
	}
	return curve
}

// straight reports whether the first piece of a curve has its handles on its ends, as
// polyline makes it.
func straight(curve []point) bool { return curve[1] == curve[0] && curve[2] == curve[3] }

// roundedBox is a rectangle with corners of radius r.
func roundedBox(centre, size point, r float64) []point {
	// A Bézier curve with its handles this far along is nearly a quarter circle:
	// 4(√2 − 1)/3.
	const handle = 0.5523
	w := size.x / 2
	h := size.y / 2
	k := r * (1 - handle)
	curve := []point{{r - w, -h},
		{r - w, -h}, {w - r, -h}, {w - r, -h}, {w - k, -h}, {w, k - h}, {w, r - h},
		{w, r - h}, {w, h - r}, {w, h - r}, {w, h - k}, {w - k, h}, {w - r, h},
		{w - r, h}, {r - w, h}, {r - w, h}, {k - w, h}, {-w, h - k}, {-w, h - r},
		{-w, h - r}, {-w, r - h}, {-w, r - h}, {-w, k - h}, {k - w, -h}, {r - w, -h}}
	return moved(curve, centre)
}

func moved(curve []point, by point) []point {
	out := make([]point, len(curve))
	for i, p := range curve {
		out[i] = p.plus(by)
	}
	return out
}

// bezier is the point at t, from 0 to 1, on the curve with four control points:
// (1−t)³·c₀ + 3(1−t)²t·c₁ + 3(1−t)t²·c₂ + t³·c₃.
func bezier(c []point, t float64) point {
	u := 1 - t
	return c[0].times(u * u * u).plus(c[1].times(3 * u * u * t)).
		plus(c[2].times(3 * u * t * t)).plus(c[3].times(t * t * t))
}

// nearest is the point on a chain of curves that is about the nearest to p.
func nearest(curve []point, p point) point {
	const steps = 32
	best := curve[0]
	for i := 0; i+3 < len(curve); i += 3 {
		for step := range steps {
			if q := bezier(curve[i:], float64(step)/steps); q.apart(p) < best.apart(p) {
				best = q
			}
		}
	}
	return best
}

// outline draws a node's border.
func outline(n Node, centre, size point) []shape {
	fill, _, _ := n.colours()
	border := func(size point, radius float64) shape {
		s := boxShape(box{centre, size, radius})
		s.fill, s.stroke, s.width, s.dashed = fill, muted, 1.2, n.Kind == Hidden
		return s
	}
	switch n.Kind {
	case Factor, Hidden:
		return []shape{border(size, min(size.y/2, 24))}
	case Invariant:
		return []shape{border(size, 3), border(size.minus(point{6, 6}), 1)}
	}
	return []shape{border(size, 3)}
}

// oriented returns curve so that it runs from one centre to the other.
func oriented(curve []point, from, to point) []point {
	if len(curve) < 4 {
		return polyline(from, to)
	}
	start, end := curve[0], curve[len(curve)-1]
	if start.apart(to)+end.apart(from) < start.apart(from)+end.apart(to) {
		slices.Reverse(curve)
	}
	return curve
}

// arrow draws a curve with a head at its end, or at both.
func arrow(curve []point, twoHeaded bool, colour paint, width float64) []shape {
	shapes := []shape{{curve: slices.Clone(curve), stroke: colour, width: width, dashed: twoHeaded}}
	shapes = append(shapes, head(shapes[0]))
	if twoHeaded {
		slices.Reverse(shapes[0].curve)
		shapes = append(shapes, head(shapes[0]))
	}
	return shapes
}

// head returns the head of line, and pulls the line's end back to make room.
func head(line shape) shape {
	last := len(line.curve) - 1
	tip := line.curve[last]
	length := 7 + 1.5*line.width
	// The head points along the line from the last control point that it does not cover.
	from := last - 1
	for from > 0 && line.curve[from].apart(tip) < length {
		from--
	}
	back := line.curve[from].minus(tip)
	back = back.times(length / max(back.length(), 1e-9))
	for i := from + 1; i <= last; i++ {
		line.curve[i] = tip.plus(back.times(0.9))
	}
	base := tip.plus(back)
	side := point{-back.y, back.x}.times(0.42)
	return shape{curve: polyline(tip, base.plus(side), base.minus(side)), fill: line.stroke}
}
