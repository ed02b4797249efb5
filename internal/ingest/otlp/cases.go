package otlp

import (
	"context"
	"fmt"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// The invariants that a trace has without attributes.
const (
	rootStatus = "root_status"
	latency    = "latency"
)

// AddCases adds a case for each trace that was read, and the arrows of their calls.
// Call it once, after the last Read.
func (r *Reader) AddCases(ctx context.Context) error {
	set := r.traces
	if len(set.traces) == 0 && (set.opts.BySpan || set.opts.MaxLatency > 0) {
		r.builder.Warn("no-traces",
			"--spans-by and --max-latency change nothing, since the log holds no OpenTelemetry trace; leave them out")
	}
	if err := r.addArrows(); err != nil {
		return err
	}
	rootless := 0
	for _, t := range set.traces {
		if err := ctx.Err(); err != nil {
			return err
		}
		c, parts := set.caseOf(t)
		if !t.hasRoot() && len(c.Invariants) > 0 {
			rootless++
		}
		if err := r.builder.AddAt(t.file, t.line, c, parts...); err != nil {
			return err
		}
		t.spans = nil // frees memory as the table grows
	}
	if rootless > 0 {
		r.builder.Warn("no-root-span", fmt.Sprintf("%d of %d traces have no root span, so their status and latency "+
			"are not checked; export the service that starts them too", rootless, len(set.traces)))
	}
	return nil
}

func (r *Reader) addArrows() error {
	arrows, cyclic := r.traces.arrows()
	for _, a := range arrows {
		if err := r.builder.AddArrow(a); err != nil {
			return err
		}
	}
	if len(cyclic) > 0 {
		r.builder.Warn("call-cycle", suggest.List(cyclic)+" call each other in a cycle, so no order is assumed "+
			"among them; use --spans-by name, or give the order with --graph")
	}
	return nil
}

// caseOf returns a trace's case, and a further part of it for each attribute.
func (set *traceSet) caseOf(t *trace) (c logs.Case, parts []logs.Case) {
	c = logs.Case{ID: t.id.String(), Components: set.states(t), Invariants: set.verdicts(t)}
	if t.start != 0 {
		c.Time = logs.Instant(t.start.AsTime())
	}
	for _, a := range t.attributes {
		parts = append(parts, reading.StateOf(a.key, a.value))
		// An attribute names the variant of a component that did not fail.
		if name, ok := strings.CutPrefix(a.key, reading.Components+"."); ok && c.Components[name] == logs.OK {
			delete(c.Components, name)
		}
	}
	return c, parts
}

// states returns the state of each component in a trace: failed if any of its spans did.
func (set *traceSet) states(t *trace) map[string]string {
	states := map[string]string{}
	for _, s := range t.spans {
		name := set.components[s.component]
		if s.failed {
			states[name] = logs.Failed
		} else if states[name] == "" {
			states[name] = logs.OK
		}
	}
	return states
}

// verdicts judges a trace by its root span: by the status, unless the traces log
// invariants of their own, and by the duration, if there is a limit.
func (set *traceSet) verdicts(t *trace) map[string]logs.Verdict {
	verdicts := map[string]logs.Verdict{}
	if !set.hasVerdicts {
		verdicts[rootStatus] = "ok"
		if t.rootFailed() {
			verdicts[rootStatus] = "failed"
		}
	}
	if set.opts.MaxLatency > 0 {
		verdicts[latency] = logs.Check(t.duration <= set.opts.MaxLatency)
	}
	if !t.hasRoot() {
		for name := range verdicts {
			verdicts[name] = logs.NotChecked
		}
	}
	return verdicts
}
