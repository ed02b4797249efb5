package traces

import (
	"cmp"
	"slices"
	"time"
)

// An interval is a time in which a parent waited for a child. It counts from the parent's start.
type interval struct{ start, length time.Duration }

func (iv interval) end() time.Duration { return iv.start + iv.length }

// endsAbout reports whether a span ends at about some time. Some tracers give times in
// whole milliseconds, and a span is closed a little after its work is done.
func (n *node) endsAbout(end int64) bool {
	return time.Duration(n.end()-end).Abs() <= max(time.Millisecond, n.duration/10)
}

// timeChildren finds when a span waited for each child, sorts them by that, and returns its
// own time: its duration less the union of the waits.
func (t *tree) timeChildren(p *node) time.Duration {
	var skewed []*node
	for _, i := range p.children {
		n := &t.nodes[i]
		var inPlace bool
		if n.wait, inPlace = t.waitFor(p, n); !inPlace {
			skewed = append(skewed, n)
		}
	}
	// Each search for a gap takes a pass over the children.
	const mostSearches = 100
	for k, n := range skewed {
		moved := interval{time.Duration(n.start - p.start), min(n.duration, p.duration)}
		gaps := []interval{{0, p.duration}}
		if k < mostSearches {
			gaps = append(t.gaps(p), gaps...)
		}
		n.wait = moveInto(gaps, moved)
	}
	t.separate(p)
	own := time.Duration(0)
	for _, gap := range t.gaps(p) {
		own += gap.length
	}
	return own
}

// waitFor returns the time in which a parent waited for a child. If the child's clock is
// wrong, so that only the length of the wait is known, inPlace is false.
func (t *tree) waitFor(p, n *node) (wait interval, inPlace bool) {
	wait = interval{time.Duration(n.start - p.start), n.duration}
	otherHost := n.service != p.service || n.kind == server
	outside := wait.start < 0 || wait.start >= p.duration
	// A consumer may run within the loop that polls for it.
	polled := n.kind == consumer && !otherHost
	switch {
	case n.follows && !polled || p.kind == producer || !n.timed:
		return interval{}, true
	case !outside && wait.end() <= p.duration:
		return wait, true
	case otherHost && p.client, otherHost && outside && (n.duration <= p.duration || p.failed):
		// A call lies within its caller's span, whatever the clocks say.
		return interval{}, false
	case otherHost && n.duration <= p.duration && t.found.awaits(p.storedSpan.site, n.storedSpan.site):
		// With no client span, only the other traces tell a clock that is ahead from background work.
		return interval{}, false
	case wait.start >= p.duration || wait.end() <= 0:
		return interval{}, true
	case wait.end() > p.duration && !p.failed && !n.endsAbout(p.end()):
		// It outlives a parent that did not give up on it, so it ran in the background.
		return interval{}, true
	}
	start := max(wait.start, 0)
	return interval{start, min(wait.end(), p.duration) - start}, true
}

func (t *tree) sortByWait(p *node) {
	slices.SortFunc(p.children, func(a, b int32) int {
		first, second := t.nodes[a].wait, t.nodes[b].wait
		return cmp.Or(cmp.Compare(first.start, second.start), cmp.Compare(first.length, second.length))
	})
}

// separate undoes the overlaps that rounded times give to calls made one after another. They
// would pass for parallel, and mending the first would seem to gain nothing.
func (t *tree) separate(p *node) {
	t.sortByWait(p)
	var last interval // the wait that ends latest so far
	for _, i := range p.children {
		wait := &t.nodes[i].wait
		overlap := last.end() - wait.start
		if overlap > 0 && overlap <= min(time.Millisecond, last.length/10) && overlap < wait.length {
			*wait = interval{last.end(), wait.length - overlap}
		}
		if wait.end() > last.end() {
			last = *wait
		}
	}
}

// gaps sorts a span's children by their waits, and returns the times in which it waited for none.
func (t *tree) gaps(p *node) []interval {
	t.sortByWait(p)
	t.free = t.free[:0]
	var busyUntil time.Duration
	for _, i := range p.children {
		wait := t.nodes[i].wait
		if wait.start > busyUntil {
			t.free = append(t.free, interval{busyUntil, wait.start - busyUntil})
		}
		busyUntil = max(busyUntil, wait.end())
	}
	t.free = append(t.free, interval{busyUntil, p.duration - busyUntil})
	return t.free
}

// moveInto moves a wait by the least amount that puts it within a gap. The last gap is the
// whole parent, which serves only if no other is long enough.
func moveInto(gaps []interval, wait interval) interval {
	best := interval{length: -1}
	for k, gap := range gaps {
		if gap.length < wait.length || k == len(gaps)-1 && best.length >= 0 {
			continue
		}
		start := min(max(wait.start, gap.start), gap.end()-wait.length)
		if best.length < 0 || (start-wait.start).Abs() < (best.start-wait.start).Abs() {
			best = interval{start, wait.length}
		}
	}
	return best
}
