package calltree

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// A tree is a span with its children, for the obvious replay.
type tree struct {
	Span
	index    int
	children []*tree
}

// grow draws a span whose children overlap at random, and some of which it gave up on.
func grow(t *rapid.T, depth int) *tree {
	draw := func(most int) time.Duration { return time.Duration(rapid.IntRange(0, most).Draw(t, "time")) }
	n := &tree{}
	duration := draw(5)
	for range rapid.IntRange(0, depth*2).Draw(t, "children") {
		child := grow(t, depth-1)
		child.Start = draw(30)
		child.Waited = max(child.Waited-draw(1)*draw(5), 0)
		duration = max(duration, child.End()+draw(3))
		n.children = append(n.children, child)
	}
	slices.SortFunc(n.children, func(a, b *tree) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Waited, b.Waited)) })
	for tick := range duration {
		if !n.waitsAt(tick) {
			n.Own++
		}
	}
	n.Waited = duration
	return n
}

func (n *tree) waitsAt(tick time.Duration) bool {
	return slices.ContainsFunc(n.children, func(c *tree) bool { return c.Start <= tick && tick < c.End() })
}

// replayed starts each child after all that ended before it, and counts no idle tick but the new own time.
func (n *tree) replayed(own []time.Duration) time.Duration {
	ends := make([]time.Duration, len(n.children))
	var last time.Duration
	for i, c := range n.children {
		var ready, wasReady time.Duration
		for j, earlier := range n.children[:i] {
			if earlier.End() <= c.Start {
				ready = max(ready, ends[j])
				wasReady = max(wasReady, earlier.End())
			}
		}
		for tick := wasReady; tick < c.Start; tick++ {
			if n.waitsAt(tick) {
				ready++
			}
		}
		ends[i] = ready + c.replayed(own)
		last = max(last, ends[i])
	}
	return min(last+own[n.index], n.Waited)
}

func TestReplayAgreesWithTheObviousOne(t *testing.T) {
	var r Replayer
	rapid.Check(t, func(t *rapid.T) {
		root := grow(t, 3)
		trace := &Trace{Roots: 1, Entries: 1}
		var own []time.Duration
		for queue := []*tree{root}; len(trace.Spans) < len(queue); {
			n := queue[len(trace.Spans)]
			n.index = len(trace.Spans)
			n.FirstChild = int32(len(queue))
			trace.Spans = append(trace.Spans, n.Span)
			own = append(own, time.Duration(rapid.Int64Range(0, int64(n.Own)).Draw(t, "own")))
			queue = append(queue, n.children...)
		}
		if got := r.Duration(trace, func(i int) time.Duration { return trace.Spans[i].Own }); got != trace.Duration() {
			t.Fatalf("unchanged, it takes %v instead of %v", got, trace.Duration())
		}
		if got, want := r.Duration(trace, func(i int) time.Duration { return own[i] }), root.replayed(own); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
