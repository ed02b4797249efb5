package failures

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
)

// An origin is a service in which a trace's failure may have begun.
type origin struct {
	service string
	// share is the chance of that. p is the largest p-value of the links up to the entry.
	share, p float64
	// path leads from the service up to the entry's.
	path      []string
	operation string
}

// A tracer follows the failures of a window's traces to their origins.
type tracer struct {
	*spread
	window  *calltree.Window
	effects map[link]effect
}

func newTracer(w *calltree.Window) *tracer {
	tr := &tracer{spread: newSpread(w), window: w, effects: map[link]effect{}}
	for l := range tr.with {
		tr.effects[l] = tr.effectOf(l)
	}
	return tr
}

// A portion is the blame that has reached a failed span.
type portion struct {
	calltree.Failure
	share, p float64
	// above holds the services that it came through, the entry's first.
	above []string
}

// origins shares a failed trace among services. The shares add up to 1.
func (tr *tracer) origins(t *calltree.Trace) (found []origin) {
	var queue []portion
	for _, f := range t.Failures {
		if int(f.Span) < t.Entries {
			queue = append(queue, portion{Failure: f})
		}
	}
	for i := range queue {
		queue[i].share = 1 / float64(len(queue))
	}

	below := beneath(t)
	entangled := false
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		operation := tr.window.Operations[t.Spans[at.Span].Operation]
		path := through(at.above, operation, at.Whose)
		passed, kept, unsure := tr.passDown(t, at, below[at.Span], path)
		queue = append(queue, passed...)
		entangled = entangled || unsure
		if kept > 0 {
			found = addOrigin(found, origin{path[len(path)-1], kept, at.p, path, operation.Name})
		}
	}
	for i := range found {
		found[i].path = slices.Clone(found[i].path)
		slices.Reverse(found[i].path)
		if entangled && len(found) > 1 {
			found[i].p = 1
		}
	}
	return found
}

// through extends a path of services to the one whose failure a span shows.
func through(above []string, o calltree.Operation, whose calltree.Whose) []string {
	var last []string
	if o.Client {
		last = append(last, o.Caller)
	}
	if !o.Client || whose == calltree.Owners {
		last = append(last, o.Owner)
	}
	// Only the nearest are kept, so that a very deep trace costs linear time.
	const longest = 50
	return slices.Compact(slices.Concat(above[max(0, len(above)-longest):], last))
}

// passDown splits a portion between the failures beneath a span and the span itself. It is
// unsure if several of those were only ever seen together, so that any may be harmless.
func (tr *tracer) passDown(
	t *calltree.Trace, at portion, causes []calltree.Failure, path []string,
) (passed []portion, kept float64, unsure bool) {
	above := t.Spans[at.Span].Operation
	spans := map[int32]float64{}
	for _, f := range causes {
		spans[t.Spans[f.Span].Operation]++
	}
	var total, largest float64
	entangled := 0
	for _, below := range operationsOf(t, causes) {
		e := tr.effects[link{above, below}]
		total += e.weight
		largest = max(largest, e.weight)
		if e.entangled && e.weight > 0 {
			entangled++
		}
	}
	own := tr.ownWeight(above, largest)
	if total == 0 && own > 0 || len(causes) == 0 {
		return nil, at.share, false
	}

	for _, f := range causes {
		below := t.Spans[f.Span].Operation
		e := tr.effects[link{above, below}]
		part := e.weight / spans[below] / (total + own)
		if total == 0 {
			// None does harm alone, as with a call and its fallback.
			part = 1 / float64(len(causes))
			e.p = 0
		}
		if part > 0 {
			passed = append(passed, portion{f, at.share * part, max(at.p, e.p), path})
		}
	}
	if own > 0 {
		kept = at.share * own / (total + own)
	}
	return passed, kept, entangled > 1
}

// addOrigin merges the origins in one service, and keeps the way of the largest.
func addOrigin(found []origin, o origin) []origin {
	i := slices.IndexFunc(found, func(other origin) bool { return other.service == o.service })
	if i < 0 {
		return append(found, o)
	}
	share := found[i].share + o.share
	if o.share > found[i].share {
		found[i] = o
	}
	found[i].share = share
	return found
}
