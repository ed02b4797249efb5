package traces

import (
	"cmp"
	"slices"
	"time"
)

// A spanSet holds the spans of all files, in as little memory as it can.
type spanSet struct {
	spans []storedSpan
	// traces is in the order of their first spans.
	traces []trace
	states []traceAttribute
	sites  []site

	traceIndex map[traceID]int32
	siteIndex  map[site]int32
}

type trace struct {
	id   traceID
	file string // where its first span was read
	line int
	// The set's sort fills these in.
	spans  []storedSpan
	states []attribute
}

type traceAttribute struct {
	trace int32
	attribute
}

// A site is a place in a program that starts spans: what they all have in common.
type site struct {
	service, name, route, table string
	kind                        kind
	peer                        peer
}

type storedSpan struct {
	id, parentID uint64
	start        int64
	duration     time.Duration
	trace, site  int32
	// parent is an index into the trace's spans, or none. link sets it.
	parent                 int32
	timed, failed, follows bool
	refusal                refusal
}

const none = -1

func (s *storedSpan) end() int64 { return s.start + int64(s.duration) }

func newSpanSet() *spanSet {
	return &spanSet{traceIndex: map[traceID]int32{}, siteIndex: map[site]int32{}}
}

// intern returns the index of a value in a list, to which it adds the value if it is new.
func intern[T comparable](list *[]T, index map[T]int32, value T) int32 {
	i, known := index[value]
	if !known {
		i = int32(len(*list))
		index[value] = i
		*list = append(*list, value)
	}
	return i
}

// indexOf returns the index of a trace, which it adds if its id is new.
func (set *spanSet) indexOf(t trace) int32 {
	i, known := set.traceIndex[t.id]
	if !known {
		i = int32(len(set.traces))
		set.traceIndex[t.id] = i
		set.traces = append(set.traces, t)
	}
	return i
}

// merge adds all that another set holds.
func (set *spanSet) merge(other *spanSet) {
	var traces, sites []int32
	for _, t := range other.traces {
		traces = append(traces, set.indexOf(t))
	}
	for _, s := range other.sites {
		sites = append(sites, intern(&set.sites, set.siteIndex, s))
	}
	for _, s := range other.spans {
		s.trace = traces[s.trace]
		s.site = sites[s.site]
		set.spans = append(set.spans, s)
	}
	for _, a := range other.states {
		set.addStates(traces[a.trace], []attribute{a.attribute})
	}
}

func (set *spanSet) add(s *span, from *resource, file string, line int) {
	t := set.indexOf(trace{id: s.trace, file: file, line: line})
	at := site{service: from.service(), name: s.name, route: s.values[route], table: s.table(), kind: s.role()}
	if at.kind != server && at.kind != consumer {
		at.peer = s.peer()
	}
	stored := storedSpan{
		id: s.id, parentID: s.parent, start: s.start, trace: t, site: intern(&set.sites, set.siteIndex, at),
		failed: s.failed(), refusal: s.refusal(), follows: s.follows || at.kind == consumer,
	}
	// A span that seems to last for years has lost its start.
	const year = 365 * 24 * time.Hour
	if duration := time.Duration(s.end - s.start); s.end > 0 && duration >= 0 && duration < year {
		stored.duration = duration
		stored.timed = true
	}
	set.spans = append(set.spans, stored)
	set.addStates(t, s.states)
	set.addStates(t, from.states)
}

// addStates drops recent repeats, since a resource gives its attributes to each of
// its spans. Looking no further back keeps the cost of a span constant.
func (set *spanSet) addStates(trace int32, states []attribute) {
	const lookBack = 64
	for _, a := range states {
		added := traceAttribute{trace, a}
		if !slices.Contains(set.states[max(0, len(set.states)-lookBack):], added) {
			set.states = append(set.states, added)
		}
	}
}

// A mark is the size of the set at some point.
type mark struct{ spans, traces, states int }

func (set *spanSet) mark() mark { return mark{len(set.spans), len(set.traces), len(set.states)} }

// rollBack forgets what was added since a mark.
func (set *spanSet) rollBack(to mark) {
	for _, t := range set.traces[to.traces:] {
		delete(set.traceIndex, t.id)
	}
	set.spans = set.spans[:to.spans]
	set.traces = set.traces[:to.traces]
	set.states = set.states[:to.states]
}

// sort gives each trace its attributes and its spans. Those are in the order of their ids,
// and of two with the same id a server's is last.
func (set *spanSet) sort() {
	slices.SortFunc(set.spans, func(a, b storedSpan) int {
		if a.trace != b.trace {
			return cmp.Compare(a.trace, b.trace)
		}
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(set.side(&a), set.side(&b)), cmp.Compare(b.duration, a.duration))
	})
	for from := 0; from < len(set.spans); {
		to := from + 1
		for to < len(set.spans) && set.spans[to].trace == set.spans[from].trace {
			to++
		}
		set.traces[set.spans[from].trace].spans = set.spans[from:to]
		from = to
	}
	for _, a := range set.states {
		t := &set.traces[a.trace]
		t.states = append(t.states, a.attribute)
	}
}

// side is 1 for a server's span, and otherwise 0.
func (set *spanSet) side(s *storedSpan) int {
	if set.sites[s.site].kind == server {
		return 1
	}
	return 0
}
