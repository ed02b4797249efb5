// Package services writes the traces of made-up requests, in each export that mtcause reads.
package services

import (
	"maps"
	"slices"
	"time"
)

// A Span works for Own milliseconds, and then makes its calls: one after another, or all at once.
type Span struct {
	Service, Name string
	// Kind is "server" unless it is set.
	Kind       string
	Own        float64
	Calls      []Span
	Parallel   bool
	Failed     bool
	Attributes map[string]string
	// Background is set if its parent does not wait for it.
	Background bool
	// Skew is how many milliseconds its clock, and that of its calls, is ahead of its parent's.
	Skew float64
}

// Call is a client span with a millisecond of transit. It fails if its callee does.
func Call(caller string, callee Span) Span {
	return Span{
		Service: caller, Name: "POST", Kind: "client", Own: 1, Calls: []Span{callee}, Failed: callee.Failed,
		Attributes: map[string]string{"server.address": callee.Service + ".example", "server.port": "8080"},
	}
}

// Duration is in milliseconds.
func (s Span) Duration() float64 {
	waited := 0.0
	for _, call := range s.Calls {
		switch {
		case call.Background:
		case s.Parallel:
			waited = max(waited, call.Duration())
		default:
			waited += call.Duration()
		}
	}
	return s.Own + waited
}

// A record is a span with its place in a trace. Its times are in microseconds.
type record struct {
	*Span
	trace, id, parent int
	start, duration   int64
}

func (r record) kind() string {
	if r.Kind == "" {
		return "server"
	}
	return r.Kind
}

func (r record) keys() []string { return slices.Sorted(maps.Keys(r.Attributes)) }

func microseconds(ms float64) int64 { return int64(ms*1000 + 0.5) }

// records lists the spans of the trace with some number, from 0.
func records(root Span, trace int) (all []record) {
	var visit func(s *Span, parent int, start int64)
	visit = func(s *Span, parent int, start int64) {
		start += int64(s.Skew * 1000)
		id := len(all) + 1
		all = append(all, record{s, trace + 1, id, parent, start, microseconds(s.Duration())})
		elapsed := s.Own
		for i := range s.Calls {
			call := &s.Calls[i]
			if call.Background {
				visit(call, id, start+microseconds(s.Own/2))
				continue
			}
			visit(call, id, start+microseconds(elapsed))
			if !s.Parallel {
				elapsed += call.Duration()
			}
		}
	}
	first := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	visit(&root, 0, first.Add(time.Duration(trace)*10*time.Millisecond).UnixMicro())
	return all
}
