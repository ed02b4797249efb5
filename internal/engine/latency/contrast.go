// Package latency finds the services that slow traces down, and what mending them is worth.
//
// It sets some traces against normal ones, operation by operation (contrast.go), so that
// a change of routes is no change of speed. A repair returns a service's own times to
// normal, and replays the trace (replay.go). [Compare] does that for two windows, and
// [Analyze] for the slow and the fast traces of one.
package latency

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mtcause/mtcause/internal/base/calltree"
)

// A sample is some traces of a window.
type sample struct {
	operations []calltree.Operation
	traces     []*calltree.Trace
	// own holds the sorted own times of each operation.
	own [][]time.Duration
	// failed adds up each operation's failed spans, and unanswered those of them with no child.
	failed, unanswered []total
}

// A total counts some spans, and their own time.
type total struct{ spans, own float64 }

func (t *total) add(span calltree.Span) {
	t.spans++
	t.own += float64(span.Own)
}

func (t total) mean() float64 { return t.own / max(t.spans, 1) }

// without returns the total of an operation's spans, less a part of them.
func (s *sample) without(operation int, part total) total {
	return total{float64(len(s.own[operation])) - part.spans, sum(s.own[operation]) - part.own}
}

func newSample(w *calltree.Window, keep func(*calltree.Trace) bool) *sample {
	s := &sample{operations: w.Operations, own: make([][]time.Duration, len(w.Operations))}
	s.failed = make([]total, len(w.Operations))
	s.unanswered = make([]total, len(w.Operations))
	for i := range w.Traces {
		if t := &w.Traces[i]; t.Timed && keep(t) {
			s.traces = append(s.traces, t)
			for _, span := range t.Spans {
				s.own[span.Operation] = append(s.own[span.Operation], span.Own)
			}
			for _, f := range t.Failures {
				span := t.Spans[f.Span]
				s.failed[span.Operation].add(span)
				if from, to := t.Children(int(f.Span)); from == to {
					s.unanswered[span.Operation].add(span)
				}
			}
		}
	}
	for _, times := range s.own {
		slices.Sort(times)
	}
	return s
}

// A norm is what an operation's own time should be.
type norm struct {
	// own holds sorted own times. With none, the norm is no time at all. sources holds
	// the operations of the normal sample that they come from.
	sources        []int
	own            []time.Duration
	mean, variance float64
	// assumed is set if it does not come from the operation's own spans.
	assumed bool
}

// fewest is the number of spans from which a norm can be taken: one shows no spread.
const fewest = 2

// norms pools the operations that have the same key.
func (s *sample) norms(key func(calltree.Operation) calltree.Operation) map[calltree.Operation]*norm {
	all := map[calltree.Operation]*norm{}
	for i, operation := range s.operations {
		n := all[key(operation)]
		if n == nil {
			n = &norm{}
			all[key(operation)] = n
		}
		n.sources = append(n.sources, i)
		n.own = append(n.own, s.own[i]...)
	}
	maps.DeleteFunc(all, func(_ calltree.Operation, n *norm) bool { return len(n.own) < fewest })
	for _, n := range all {
		n.summarise()
	}
	return all
}

func (n *norm) summarise() {
	slices.Sort(n.own)
	n.mean = sum(n.own) / float64(len(n.own))
	for _, own := range n.own {
		deviation := float64(own) - n.mean
		n.variance += deviation * deviation / float64(len(n.own)-1)
	}
}

func itself(o calltree.Operation) calltree.Operation { return o }

// A contrast sets the traces in question against normal ones.
type contrast struct {
	normal, target *sample
	// norms has an entry for each of the target's operations, nil if it is not judged.
	norms []*norm
	// services is sorted by name. serviceOf has the index of each target operation's owner.
	services  []*estimate
	serviceOf []int
}

// An estimate is the rise of one service's own time, in nanoseconds for each trace that holds it:
//
//	change = (1/N) Σ_spans (own − mean of the operation's norm)
//
// Traces are the independent units, on both sides, and the two errors combine as in
// Welch's test.
type estimate struct {
	name   string
	traces int
	change float64
	// ofTarget and ofNorms are the two parts of its variance.
	ofTarget, ofNorms variance
	// tested and ofTested stand for change and ofTarget in the test.
	tested   float64
	ofTested variance
	// duration is the mean of the traces that hold it, and usual its own time in them by the norms.
	duration, usual float64
}

// A variance is a sum of parts v, each with ν degrees of freedom.
type variance struct {
	// sum is Σ v, and doubt is Σ v²/ν.
	sum, doubt float64
}

func (v *variance) add(part, freedom float64) {
	v.sum += part
	v.doubt += part * part / freedom
}

// newContrast takes the norm and the owner of each of the target's operations.
func newContrast(normal, target *sample, norms []*norm, owners []string) *contrast {
	c := &contrast{normal: normal, target: target, norms: norms}
	names := slices.Clone(owners)
	for _, operation := range slices.Concat(normal.operations, target.operations) {
		names = append(names, operation.Owner)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names {
		c.services = append(c.services, &estimate{name: name})
	}
	for _, owner := range owners {
		service, _ := slices.BinarySearch(names, owner)
		c.serviceOf = append(c.serviceOf, service)
	}
	c.estimateChanges()
	c.addErrorOfNorms()
	return c
}

// eachService calls visit for each service in a trace, with the sum of a value of its spans.
// totals is memory that it leaves empty.
func eachService[S comparable](
	t *calltree.Trace, totals map[S]float64, value func(calltree.Span) (S, float64), visit func(S, float64),
) {
	for _, span := range t.Spans {
		service, x := value(span)
		totals[service] += x
	}
	for service, total := range totals {
		visit(service, total)
	}
	clear(totals)
}

func (c *contrast) excess(span calltree.Span) (service int, excess float64) {
	if n := c.norms[span.Operation]; n != nil {
		excess = float64(span.Own) - n.mean
	}
	return c.serviceOf[span.Operation], excess
}

func (c *contrast) estimateChanges() {
	totals := map[int]float64{}
	excesses := make([][]float64, len(c.services))
	for _, t := range c.target.traces {
		eachService(t, totals, c.excess, func(service int, excess float64) {
			excesses[service] = append(excesses[service], excess)
			c.services[service].duration += float64(t.Duration())
		})
	}
	for service, e := range c.services {
		e.traces = len(excesses[service])
		if e.traces == 0 {
			continue
		}
		n := float64(e.traces)
		e.change = sum(excesses[service]) / n
		e.duration /= n
		if e.traces >= fewest {
			e.ofTarget.add(stat.Variance(excesses[service], nil)/n, n-1)
		}
		e.tested, e.ofTested = winsorised(excesses[service])
	}
}

// winsorised returns the mean of some values, and its variance, with the largest lowered to
// the next (Dixon and Tukey 1968). Among a few slow traces, one that is far slower still
// would otherwise widen the error so much as to hide them all. It only lowers the mean, so
// it cannot make a rise of none.
func winsorised(values []float64) (mean float64, v variance) {
	n := float64(len(values))
	free := n - 1
	if len(values) > 2*fewest {
		largest := floats.MaxIdx(values)
		values[largest] = math.Inf(-1)
		values[largest] = floats.Max(values)
		free--
	}
	mean, spread := stat.MeanVariance(values, nil)
	if free > 0 {
		v.add(spread/n*(n-1)*(n-1)/(free*free), free)
	}
	return mean, v
}

// addErrorOfNorms counts what each normal trace contributes through the norms' means.
func (c *contrast) addErrorOfNorms() {
	type part struct {
		service      int
		weight, bias float64 // a span contributes weight·own − bias
	}
	parts := make([]part, len(c.normal.operations))
	for operation, n := range c.norms {
		service := c.serviceOf[operation]
		if n == nil || len(n.own) == 0 || len(c.target.own[operation]) == 0 {
			continue
		}
		e := c.services[service]
		size := float64(len(n.own))
		perTrace := float64(len(c.target.own[operation])) / float64(e.traces)
		e.usual += perTrace * n.mean
		e.ofNorms.add(perTrace*perTrace*n.variance/size, size-1)
		weight := perTrace / math.Sqrt(size*(size-1))
		for _, source := range n.sources {
			parts[source] = part{service, parts[source].weight + weight, parts[source].bias + weight*n.mean}
		}
	}
	contribution := func(span calltree.Span) (int, float64) {
		p := parts[span.Operation]
		return p.service, p.weight*float64(span.Own) - p.bias
	}
	totals := map[int]float64{}
	byTrace := make([]float64, len(c.services))
	for _, t := range c.normal.traces {
		eachService(t, totals, contribution, func(service int, e float64) { byTrace[service] += e * e })
	}
	// The spans of a trace vary together, which scales the variance but not its freedom.
	for service, e := range c.services {
		if e.ofNorms.sum > 0 {
			scale := max(byTrace[service]/e.ofNorms.sum, 1)
			e.ofNorms = variance{e.ofNorms.sum * scale, e.ofNorms.doubt * scale * scale}
		}
	}
}

// spread is the distribution of a mean over the target, given that mean's own variance. It is
// nil if the traces are too few to show one.
func (e *estimate) spread(mean float64, total variance) *distuv.StudentsT {
	if e.traces < fewest {
		return nil
	}
	total.add(1, float64(e.traces-1)) // a nanosecond, for times that never vary
	total.sum += e.ofNorms.sum
	total.doubt += e.ofNorms.doubt
	return &distuv.StudentsT{Mu: mean, Sigma: math.Sqrt(total.sum), Nu: total.sum * total.sum / total.doubt}
}

// p is the one-sided p-value of a rise beyond some margin.
func (e *estimate) p(margin float64) float64 {
	if spread := e.spread(e.tested, e.ofTested); spread != nil {
		return spread.CDF(margin)
	}
	return 1
}

// A Change is the rise of a service's own time.
type Change struct {
	Component string `json:"component"`
	// ChangeMS is for each trace that holds the service, and Traces counts those.
	ChangeMS float64 `json:"change_ms"`
	// IntervalMS is a 95% interval, and nil if the traces are too few.
	IntervalMS *[2]float64 `json:"interval_ms"`
	Traces     int         `json:"traces"`
	// Operation names the spans with the largest part of a rise, and is otherwise nil.
	Operation *string `json:"operation"`
	// CalledBy is set if those are the client spans of that service: the time went by
	// outside any span of the callee.
	CalledBy *string `json:"called_by"`
	// InItsCalls is set if they are its own client spans, since its calls to several
	// services slowed alike.
	InItsCalls bool `json:"in_its_calls"`
}

// Place words where most of a rise is, and is "" without one.
func (c Change) Place() string {
	switch {
	case c.Operation == nil:
		return ""
	case c.InItsCalls:
		return "its calls, such as " + *c.Operation
	case c.CalledBy != nil:
		return *c.CalledBy + "'s call " + *c.Operation
	}
	return cmp.Or(*c.Operation, "spans with no name")
}

// changes describes each service.
func (c *contrast) changes() []Change {
	all := make([]Change, len(c.services))
	for i, e := range c.services {
		all[i] = Change{Component: e.name, ChangeMS: milliseconds(e.change), Traces: e.traces}
		if spread := e.spread(e.change, e.ofTarget); spread != nil {
			all[i].IntervalMS = &[2]float64{milliseconds(spread.Quantile(0.025)), milliseconds(spread.Quantile(0.975))}
		}
	}

	// The routes of an operation count together here, and so do the callers of a server.
	rises := make([]map[calltree.Operation]float64, len(c.services))
	for i, operation := range c.target.operations {
		service := c.serviceOf[i]
		if rises[service] == nil {
			rises[service] = map[calltree.Operation]float64{}
		}
		rises[service][anywhere(operation)] += c.totalExcess(i)
	}
	for i, rise := range rises {
		if all[i].ChangeMS <= 0 {
			continue
		}
		most := slices.MaxFunc(slices.Collect(maps.Keys(rise)), func(a, b calltree.Operation) int {
			return cmp.Or(cmp.Compare(rise[a], rise[b]), cmp.Compare(b.Name, a.Name), cmp.Compare(b.Caller, a.Caller), cmp.Compare(b.Owner, a.Owner))
		})
		all[i].Operation = &most.Name
		if most.Client && most.Owner != all[i].Component {
			all[i].InItsCalls = true
		} else if most.Client {
			all[i].CalledBy = &most.Caller
		}
	}
	return all
}

// anywhere takes an operation out of its context. A client's span stays its caller's.
func anywhere(o calltree.Operation) calltree.Operation {
	o.Route = ""
	if !o.Client {
		o.Caller = ""
	}
	return o
}

// totalExcess adds up the time that the spans of a target operation took beyond its norm.
func (c *contrast) totalExcess(operation int) float64 {
	if c.norms[operation] == nil {
		return 0
	}
	own := c.target.own[operation]
	return sum(own) - float64(len(own))*c.norms[operation].mean
}

// tests counts the services that can be tested, for Bonferroni's correction.
func (c *contrast) tests() (n float64) {
	for _, e := range c.services {
		if e.traces >= fewest {
			n++
		}
	}
	return max(n, 1)
}

func sum[T time.Duration | float64](values []T) (total float64) {
	for _, x := range values {
		total += float64(x)
	}
	return total
}

// milliseconds rounds nanoseconds to a whole microsecond. Adding 0 turns −0 into 0.
func milliseconds(ns float64) float64 { return math.Round(ns/1e3)/1e3 + 0 }
