// Package failures finds where the failure of each trace began.
//
// The blame for a failed span passes down to the failed calls beneath it, as far as the window
// shows that such calls make such spans fail (spread.go). Where it can go no further is an
// origin (origins.go). [Analyze] adds those up for one window, and [Compare] for two.
package failures

import (
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
)

// A tally counts spans, and the failures among them.
type tally struct{ spans, failed float64 }

func (t *tally) add(failed bool) {
	t.spans++
	if failed {
		t.failed++
	}
}

func (t tally) rate() float64 { return t.failed / max(t.spans, 1) }

// hazard is −ln(1 − rate), which adds up over independent causes. One more span keeps it finite.
func (t tally) hazard() float64 { return -math.Log1p(-t.failed / (t.spans + 1)) }

// A link is an operation, and another that fails beneath it.
type link struct{ above, below int32 }

// A spread is what a window shows of how failures travel up.
type spread struct {
	// clean tallies, by operation, the spans with no failure beneath them.
	clean []tally
	// with tallies the spans above a failure, and only those above no other kind of failure.
	with, only map[link]tally
}

// beneath returns, by span, the nearest failures beneath it. Spans between the two need not
// have failed, since few libraries mark every span that an error passes through.
func beneath(t *calltree.Trace) map[int32][]calltree.Failure {
	if len(t.Failures) == 0 {
		return nil
	}
	parent := make([]int32, len(t.Spans))
	for i := range t.Spans {
		from, to := t.Children(i)
		for child := from; child < to; child++ {
			parent[child] = int32(i)
		}
	}
	failed := failedSpans(t)
	// The bound keeps a very deep trace from costing quadratic time.
	const mostLevels = 100
	below := map[int32][]calltree.Failure{}
	for _, f := range t.Failures {
		if f.Whose == calltree.Nobodys {
			continue
		}
		at := f.Span
		for level := 0; level < mostLevels && int(at) >= t.Roots && (level == 0 || !failed[at]); level++ {
			at = parent[at]
			below[at] = append(below[at], f)
		}
	}
	return below
}

func failedSpans(t *calltree.Trace) []bool {
	failed := make([]bool, len(t.Spans))
	for _, f := range t.Failures {
		failed[f.Span] = true
	}
	return failed
}

// operationsOf returns the distinct operations of some failures.
func operationsOf(t *calltree.Trace, failures []calltree.Failure) (operations []int32) {
	for _, f := range failures {
		operations = append(operations, t.Spans[f.Span].Operation)
	}
	slices.Sort(operations)
	return slices.Compact(operations)
}

func newSpread(w *calltree.Window) *spread {
	s := &spread{clean: make([]tally, len(w.Operations)), with: map[link]tally{}, only: map[link]tally{}}
	count := func(in map[link]tally, l link, failed bool) {
		sum := in[l]
		sum.add(failed)
		in[l] = sum
	}
	for i := range w.Traces {
		t := &w.Traces[i]
		below := beneath(t)
		failed := failedSpans(t)
		for j, span := range t.Spans {
			causes := operationsOf(t, below[int32(j)])
			if len(causes) == 0 {
				s.clean[span.Operation].add(failed[j])
			}
			for _, cause := range causes {
				count(s.with, link{span.Operation, cause}, failed[j])
			}
			if len(causes) == 1 {
				count(s.only, link{span.Operation, causes[0]}, failed[j])
			}
		}
	}
	return s
}

// An effect is what failures of one operation do to the spans above them.
type effect struct {
	// weight is in proportion to the chance that it was the cause, and p tests that it can be one.
	weight, p float64
	// entangled is set if it was never seen without other failures beside it.
	entangled bool
}

// level is the p-value above which a call is taken not to matter, if the span fails without it too.
const level = 0.05

// effectOf weighs a link as in a noisy-OR: by the hazard that it adds to that of a clean span.
// So a call whose failures are tolerated gets none of the blame. If no span is clean, as in an
// outage, the weight is the rate at which the span fails with it.
func (s *spread) effectOf(l link) effect {
	seen, alone := s.only[l]
	if !alone {
		seen = s.with[l]
	}
	clean := s.clean[l.above]
	e := effect{weight: max(seen.hazard()-clean.hazard(), 0), p: moreOften(seen, clean), entangled: !alone}
	switch {
	case clean.failed > 0 && e.p > level:
		e.weight = 0
	case clean.failed == 0 && seen.rate() > 0.5:
		e.p = 0 // it mostly fails with the call, and never without: the traces say so themselves
	}
	if clean.spans == 0 {
		e.weight = seen.rate()
	}
	return e
}

// ownWeight is that of an operation's failing by itself, beside calls whose largest weight is given.
func (s *spread) ownWeight(operation int32, largest float64) float64 {
	if clean := s.clean[operation]; clean.spans > 0 {
		return clean.hazard()
	}
	return 1 - largest
}

// moreOften is the p-value of Fisher's exact test that a fails more often than b.
func moreOften(a, b tally) (p float64) {
	table := stats.TwoByTwo(a.spans+b.spans, a.spans, a.failed+b.failed, a.failed)
	_, most := table.Support()
	for k := a.failed; k <= most; k++ {
		p += math.Exp(table.LogChance(k))
	}
	return min(p, 1)
}
