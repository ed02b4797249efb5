package calltree

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// A Replayer finds how long a trace would have taken with shorter own times. It reuses
// its memory, so it serves one goroutine.
//
// Children that overlap in time form a burst, and a span's own time is what lies between
// its bursts. So a span takes its own time plus the lengths of its bursts. Within a burst,
// a child is taken to need every sibling that ended before it began.
type Replayer struct {
	// waited holds the new Waited of each span.
	waited []time.Duration
	// byEnd orders a burst by the old ends, and latest[k] is the latest new end
	// among byEnd[:k+1].
	byEnd  []int
	latest []time.Duration
}

// Duration replays t with the own times that own gives for each span. None may be longer
// than it was. It takes O(n log n) time for n spans.
func (r *Replayer) Duration(t *Trace, own func(span int) time.Duration) time.Duration {
	r.waited = resize(r.waited, len(t.Spans))
	for i := len(t.Spans) - 1; i >= 0; i-- {
		duration := own(i)
		for from, to := t.Children(i); from < to; {
			next := from + burstSize(t.Spans[from:to])
			duration += r.burstLength(t.Spans[from:next], r.waited[from:next])
			from = next
		}
		r.waited[i] = min(duration, t.Spans[i].Waited)
	}
	return slices.Max(r.waited[:t.Roots])
}

// burstSize counts the siblings that belong to the burst of the first.
func burstSize(siblings []Span) int {
	end := siblings[0].End()
	n := 1
	for ; n < len(siblings) && siblings[n].Start < end; n++ {
		end = max(end, siblings[n].End())
	}
	return n
}

// burstLength gives each child its new wait, and starts it as long after the last sibling
// that it needs as it did before.
func (r *Replayer) burstLength(burst []Span, waited []time.Duration) time.Duration {
	if len(burst) == 1 {
		return waited[0]
	}
	r.byEnd = resize(r.byEnd, len(burst))
	r.latest = r.latest[:0]
	for i := range burst {
		r.byEnd[i] = i
	}
	slices.SortFunc(r.byEnd, func(a, b int) int { return cmp.Or(cmp.Compare(burst[a].End(), burst[b].End()), a-b) })

	var last time.Duration
	for _, i := range r.byEnd {
		start := burst[i].Start
		// All that it needs ended before it, and so have their new ends by now.
		needed := sort.Search(len(r.latest), func(k int) bool { return burst[r.byEnd[k]].End() > start })
		if needed > 0 {
			start = r.latest[needed-1] + start - burst[r.byEnd[needed-1]].End()
		}
		last = max(last, start+waited[i])
		r.latest = append(r.latest, last)
	}
	return last - burst[0].Start
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
