package latency

import (
	"slices"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
)

// Where a callee is traced, the own time of a client span is the call's transit: the time
// in the network, and in the queues at either end. Unlike work, it can be compared from one
// callee to the next. The ratios in this file are chosen by hand.

func callOf(o calltree.Operation) calltree.Call {
	return calltree.Call{Caller: o.Caller, Callee: o.Owner}
}

// transits lists the operations of each call to a traced service.
func (s *sample) transits() map[calltree.Call][]int {
	traced := map[string]bool{}
	for _, o := range s.operations {
		traced[o.Owner] = traced[o.Owner] || !o.Client
	}
	calls := map[calltree.Call][]int{}
	for i, o := range s.operations {
		if o.Client && traced[o.Owner] && len(s.own[i]) > 0 {
			calls[callOf(o)] = append(calls[callOf(o)], i)
		}
	}
	return calls
}

// setAgainst makes the contrast of two samples. A call's transit belongs to the callee,
// unless the caller stalls.
func setAgainst(normal, target *sample, normOf func(calltree.Operation) *norm) *contrast {
	var norms []*norm
	var owners []string
	for _, o := range target.operations {
		norms = append(norms, normOf(o))
		owners = append(owners, o.Owner)
	}
	for _, operation := range stalled(target, norms) {
		owners[operation] = target.operations[operation].Caller
	}
	return newContrast(normal, target, norms, owners)
}

// A load is the own time of some spans: what they take by their norms, and beyond.
type load struct {
	operations         []int
	spans, usual, rise float64
}

func (l *load) add(target *sample, operation int, n *norm) {
	if n != nil && len(n.own) > 0 {
		var unanswered total // the wait for a callee that hangs is no transit
		if target.operations[operation].Client {
			unanswered = target.unanswered[operation]
		}
		counted := target.without(operation, unanswered)
		l.operations = append(l.operations, operation)
		l.spans += counted.spans
		l.usual += counted.spans * n.mean
		l.rise += counted.own - counted.spans*n.mean
	}
}

// lateAs reports whether it takes twice its usual time, and its spans have at least a quarter
// of the delay of a call's.
func (l *load) lateAs(call *load) bool {
	return l.rise > l.usual && l.rise/l.spans > call.rise/call.spans/4
}

// stalled returns the client operations whose delay is their caller's.
//
// A service that is short of processor time, or whose network is slow, is late with every
// call that it makes. So a call's delay is the caller's if at least half of the caller's
// other callees are as late. It is also the caller's if its own work is as late, while
// the callee is on time for its other callers.
func stalled(target *sample, norms []*norm) (operations []int) {
	from := map[string][]*load{}
	to := map[string][]*load{}
	calls := map[calltree.Call]*load{}
	for call, transit := range target.transits() {
		l := &load{}
		for _, operation := range transit {
			l.add(target, operation, norms[operation])
		}
		if l.spans >= fewest {
			calls[call] = l
			from[call.Caller] = append(from[call.Caller], l)
			to[call.Callee] = append(to[call.Callee], l)
		}
	}
	work := map[string]load{}
	for operation, o := range target.operations {
		if l := work[o.Owner]; !o.Client {
			l.add(target, operation, norms[operation])
			work[o.Owner] = l
		}
	}

	for call, l := range calls {
		lateCallees, callees := othersLate(from[call.Caller], l)
		lateCallers, callers := othersLate(to[call.Callee], l)
		own := work[call.Caller]
		own.spans = l.spans // for each call
		withOthers := lateCallees > 0 && 2*lateCallees >= callees
		withItsWork := own.lateAs(l) && callers > 0 && lateCallers == 0
		if l.rise > 0 && (withOthers || withItsWork) {
			operations = append(operations, l.operations...)
		}
	}
	return operations
}

// othersLate counts the calls besides one, and those of them that are as late.
func othersLate(calls []*load, one *load) (late, others int) {
	for _, other := range calls {
		if other != one && other.lateAs(one) {
			late++
		}
	}
	return late, len(calls) - 1
}

// usualTransit returns the norm of transit in general, or nil if there is none, and the calls
// whose median transit is over ten times that of the median call. Such a delay is not normal,
// even if the traces that have it are within the limit.
func (s *sample) usualTransit() (usual *norm, far map[calltree.Call]bool) {
	own := map[calltree.Call][]time.Duration{}
	var medians []time.Duration
	for call, operations := range s.transits() {
		for _, operation := range operations {
			own[call] = append(own[call], s.own[operation]...)
		}
		medians = append(medians, median(own[call]))
	}
	if len(medians) == 0 {
		return nil, nil
	}
	// Less than a millisecond may be a clock's rounding.
	typical := max(median(medians), time.Millisecond)
	usual = &norm{assumed: true}
	far = map[calltree.Call]bool{}
	for call, times := range own {
		if far[call] = median(times) > 10*typical; !far[call] {
			usual.own = append(usual.own, times...)
		}
	}
	if len(usual.own) < fewest {
		return nil, nil
	}
	usual.summarise()
	return usual, far
}

// median returns the lower median of some times, which it sorts.
func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)/2]
}
