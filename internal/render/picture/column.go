package picture

import (
	"cmp"
	"slices"
)

// Lengths in points. A column fits a screen of 390 px, less the page's margins.
const (
	columnWidth = 336
	// lanesWidth is the most that the lanes take together, and laneGap the most between two.
	lanesWidth = 84
	laneGap    = 12
	// portHeight is the room that an arrow's end, or its number, takes on a node's side.
	portHeight = 20
	nodeGap    = 10
)

// placeInColumn stacks the nodes, causes above their effects. The arrows run in lanes at
// their left, as in a drawing of commits, and those into one node share a lane.
func placeInColumn(p *Picture) layout {
	order := causesFirst(p)
	lanes, count := assignLanes(p, order)
	gap := min(laneGap, lanesWidth/float64(max(1, count)))
	// Between the lanes and the nodes there is room for a head, or for a number.
	stub := 18.0
	for _, a := range p.Arrows {
		if a.blamed() {
			stub = max(stub, pillSize(a).x+14)
		}
	}
	left := stub + gap*float64(count)

	l := layout{size: point{columnWidth, 0}, centres: make([]point, len(p.Nodes)), routes: make([]route, len(p.Arrows))}
	l.sizes, l.names = nodeSizes(p, columnWidth-left)
	from, to, ports := assignPorts(p, lanes)
	for _, i := range order {
		l.sizes[i] = point{columnWidth - left, max(l.sizes[i].y, float64(ports[i]*portHeight+4))}
		l.centres[i] = point{left, l.size.y}.plus(l.sizes[i].times(0.5))
		l.size.y += l.sizes[i].y + nodeGap
	}
	l.size.y = max(0, l.size.y-nodeGap)

	portAt := func(node, port int) point {
		return point{left, l.centres[node].y + portHeight*(float64(port)-float64(ports[node]-1)/2)}
	}
	for i, a := range p.Arrows {
		start := portAt(a.From, from[i])
		l.routes[i].curve = bracket(start, portAt(a.To, to[i]), left-stub-gap*float64(lanes[i]+1)+gap/2)
		l.routes[i].label = start.minus(point{pillSize(a).x/2 + 4, 0})
	}
	return l
}

// causesFirst orders the nodes by a depth-first search against the arrows, so that a
// node's causes stand just above it. A cycle of calls is cut where the search meets it.
func causesFirst(p *Picture) (order []int) {
	seen := make([]bool, len(p.Nodes))
	var visit func(node int)
	visit = func(node int) {
		if seen[node] {
			return
		}
		seen[node] = true
		for _, a := range p.Arrows {
			if a.To == node && !a.TwoHeaded {
				visit(a.From)
			}
		}
		order = append(order, node)
	}
	for node := range p.Nodes {
		visit(node)
	}
	return order
}

// assignLanes gives each arrow a lane, counted from the nodes outwards. A bundle is the
// arrows into one node, or one with two heads. The shortest bundles choose first, each the
// nearest lane that is free along its rows.
func assignLanes(p *Picture, order []int) (lanes []int, count int) {
	type bundle struct {
		arrows            []int
		top, bottom, lane int
	}
	var bundles []*bundle
	into := map[int]*bundle{}
	for i, a := range p.Arrows {
		start, end := slices.Index(order, a.From), slices.Index(order, a.To)
		b := into[a.To]
		if b == nil || a.TwoHeaded {
			b = &bundle{top: end, bottom: end}
			bundles = append(bundles, b)
		}
		if !a.TwoHeaded {
			into[a.To] = b
		}
		b.arrows, b.top, b.bottom = append(b.arrows, i), min(b.top, start), max(b.bottom, start)
	}
	slices.SortStableFunc(bundles, func(a, b *bundle) int { return cmp.Compare(a.bottom-a.top, b.bottom-b.top) })
	lanes = make([]int, len(p.Arrows))
	for placed, b := range bundles {
		inTheWay := func(other *bundle) bool {
			return other.lane == b.lane && other.top <= b.bottom && b.top <= other.bottom
		}
		for slices.ContainsFunc(bundles[:placed], inTheWay) {
			b.lane++
		}
		for _, i := range b.arrows {
			lanes[i] = b.lane
		}
		count = max(count, b.lane+1)
	}
	return lanes, count
}

// assignPorts numbers, from the top of each node, the places at which arrows meet it: one
// for all that come in, one for each that has a number or two heads, and one for the others
// that go out. It returns each arrow's two ports, and each node's count.
func assignPorts(p *Picture, lanes []int) (from, to, ports []int) {
	from, to, ports = make([]int, len(p.Arrows)), make([]int, len(p.Arrows)), make([]int, len(p.Nodes))
	take := func(node int) int {
		ports[node]++
		return ports[node] - 1
	}
	// Arrows that reach farther out leave higher up, and so cross fewer lanes.
	arrows := make([]int, len(p.Arrows))
	for i, a := range p.Arrows {
		arrows[i] = i
		if !a.TwoHeaded {
			ports[a.To] = 1
		}
	}
	slices.SortStableFunc(arrows, func(i, j int) int { return lanes[j] - lanes[i] })
	plain := map[int]int{}
	for _, i := range arrows {
		switch a := p.Arrows[i]; {
		case a.TwoHeaded:
			from[i], to[i] = take(a.From), take(a.To)
		case a.blamed():
			from[i] = take(a.From)
		default:
			if _, taken := plain[a.From]; !taken {
				plain[a.From] = take(a.From)
			}
			from[i] = plain[a.From]
		}
	}
	return from, to, ports
}

// bracket is the curve that leaves start to the left, runs along x, and turns back to end.
func bracket(start, end point, x float64) []point {
	const radius = 7
	across, along := point{radius, 0}, point{0, radius}
	if end.y < start.y {
		along.y = -radius
	}
	first, second := point{x, start.y}, point{x, end.y}
	curve := polyline(start, first.plus(across))
	curve = append(curve, first, first, first.plus(along))
	curve = append(curve, polyline(first.plus(along), second.minus(along))[1:]...)
	curve = append(curve, second, second, second.plus(across))
	return append(curve, polyline(second.plus(across), end)[1:]...)
}
