package failures

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/logs"
)

// An account is what a window shows of one service.
type account struct {
	share, alone, p float64
	// operations splits the share by the names of the spans.
	operations map[string]float64
	// held counts the traces that hold it, failing those in which it fails, and violated
	// those of them that fail.
	held, failing, violated int
}

// Analyze shares the failed traces of a window among the services where they began. Only those
// that mayBlame accepts are listed.
func Analyze(w *calltree.Window, mayBlame func(service string) bool) *ledger.Ledger {
	accounts := map[string]*account{}
	for _, o := range w.Operations {
		for _, name := range o.Services() {
			accounts[name] = &account{p: 1, operations: map[string]float64{}}
		}
	}
	tr := newTracer(w)
	shares := map[string][]ledger.Share{}
	violations := 0
	for i := range w.Traces {
		t := &w.Traces[i]
		countStates(w, t, accounts)
		if !t.Failed() {
			continue
		}
		violations++
		for _, o := range tr.origins(t) {
			a := accounts[o.service]
			a.share += o.share
			a.alone += removed(o.share)
			a.p = min(a.p, o.p)
			a.operations[o.operation] += o.share
			if mayBlame(o.service) {
				shares[t.ID] = append(shares[t.ID], ledger.Share{Service: o.service, Share: stats.Denoise(o.share), Path: o.path})
			}
		}
	}

	var services []*ledger.Service
	for name, a := range accounts {
		if mayBlame(name) {
			services = append(services, a.describe(name, violations, len(accounts)))
		}
	}
	book := &ledger.Ledger{Invariant: calltree.Status, State: logs.Failed, Checked: len(w.Traces), Violations: violations}
	book.Enter(services, shares)
	ids := slices.Sorted(maps.Keys(shares))
	book.OrderFixes(func(mended map[string]bool, candidates []string) map[string]float64 {
		gone := map[string]float64{}
		for _, id := range ids {
			for _, next := range candidates {
				gone[next] += removed(shareOf(shares[id], func(name string) bool { return mended[name] || name == next }))
			}
		}
		return gone
	})
	return book
}

// removed is the chance that a repair removes a failure, given the share of the repaired
// services in it. With half of it or less, another cause is there to do the same.
func removed(share float64) float64 {
	if stats.Denoise(share) <= 0.5 {
		return 0
	}
	return share
}

func shareOf(shares []ledger.Share, counts func(service string) bool) (total float64) {
	for _, s := range shares {
		if counts(s.Service) {
			total += s.Share
		}
	}
	return total
}

// servicesIn names those that a trace holds.
func servicesIn(w *calltree.Window, t *calltree.Trace) (names []string) {
	for _, span := range t.Spans {
		names = append(names, w.Operations[span.Operation].Services()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func countStates(w *calltree.Window, t *calltree.Trace, accounts map[string]*account) {
	for _, name := range servicesIn(w, t) {
		accounts[name].held++
	}
	failing := map[string]bool{}
	for _, f := range t.Failures {
		if f.Whose != calltree.Nobodys {
			path := through(nil, w.Operations[t.Spans[f.Span].Operation], f.Whose)
			failing[path[len(path)-1]] = true
		}
	}
	for name := range failing {
		accounts[name].failing++
		if t.Failed() {
			accounts[name].violated++
		}
	}
}

func (a *account) describe(name string, violations, tests int) *ledger.Service {
	s := &ledger.Service{
		Name: name, Measure: ledger.Measure(a.share, a.alone, violations),
		FixAlone: stats.Denoise(a.alone), Cases: a.failing, Violated: a.violated,
	}
	s.P = a.p * float64(tests)
	s.Lead = math.Log1p(float64(a.violated))
	// One that only ever fails with its callee may have failures of its own behind those.
	s.Unrepaired = a.violated == a.held
	if a.share > 0 {
		most := slices.MaxFunc(slices.Sorted(maps.Keys(a.operations)), func(x, y string) int {
			return cmp.Compare(a.operations[x], a.operations[y])
		})
		s.Reason = "failing"
		if most != "" {
			s.Reason += ", most in " + most
		}
	}
	return s
}
