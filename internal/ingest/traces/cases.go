package traces

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// AddCases adds a case for each trace that was read, and the arrows of their calls. It
// returns their call trees, or nil if there is no trace. Call it once, after the last Read.
func (r *Reader) AddCases(ctx context.Context) (*calltree.Window, error) {
	set := r.set
	r.set = nil
	if len(set.traces) == 0 {
		if r.opts.BySpan || r.opts.MaxLatency > 0 {
			r.builder.Warn("no-traces",
				"--spans-by and --max-latency change nothing, since the log holds no OpenTelemetry trace; leave them out")
		}
		return nil, nil
	}
	set.sort()
	found := set.link(r.opts.Directory)
	w := &caseWriter{
		windowBuilder: newWindowBuilder(set.sites, r.opts),
		hasVerdicts:   slices.ContainsFunc(set.states, func(a traceAttribute) bool { return reading.IsVerdictKey(a.key) }),
	}
	shaped := &tree{sites: set.sites, found: found}
	for i := range set.traces {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t := &set.traces[i]
		shaped.grow(t.spans)
		shaped.assignOwners(r.opts.Directory, r.opts.BySpan)
		c, parts := w.caseOf(t, shaped)
		if err := r.builder.AddAt(t.file, t.line, c, parts...); err != nil {
			return nil, err
		}
	}
	window := w.finish()
	if err := r.addArrows(window.Calls); err != nil {
		return nil, err
	}
	w.warn(r.builder, len(set.traces), found.duplicates)
	return window, nil
}

func (r *Reader) addArrows(calls []calltree.Call) error {
	arrows, cyclic := arrowsOf(calls)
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

// A caseWriter turns trees into cases, and counts the traces with each flaw.
type caseWriter struct {
	*windowBuilder
	hasVerdicts bool // some span logs an invariant

	rootless, untracedParent, gapped, cyclic, untimed int
}

// caseOf returns a trace's case, and a further part of it for each attribute.
func (w *caseWriter) caseOf(t *trace, shaped *tree) (c logs.Case, parts []logs.Case) {
	c = logs.Case{ID: hex.EncodeToString(t.id[:]), Components: w.states(shaped)}
	w.addCalls(shaped)
	c.Invariants = w.verdicts(c.ID, shaped)
	w.countFlaws(shaped)
	var start int64
	for _, s := range t.spans {
		if s.start != 0 && (start == 0 || s.start < start) {
			start = s.start
		}
	}
	if start != 0 {
		c.Time = logs.Instant(time.Unix(0, start).UTC())
	}
	for _, a := range t.states {
		parts = append(parts, reading.StateOf(a.key, a.value))
		// An attribute names the variant of a component that did not fail.
		if name, ok := strings.CutPrefix(a.key, reading.Components+"."); ok && c.Components[name] == logs.OK {
			delete(c.Components, name)
		}
	}
	return c, parts
}

// states returns the state of each component in a trace.
func (w *caseWriter) states(t *tree) map[string]string {
	states := map[string]string{}
	for i := range t.nodes {
		n := &t.nodes[i]
		states[w.componentOf(n)] = logs.OK
		states[n.owner] = logs.OK
	}
	for i := range t.nodes {
		if n := &t.nodes[i]; n.failed && n.whose == calltree.Owners {
			states[n.owner] = logs.Failed
		}
	}
	return states
}

// verdicts judges a trace by its entry spans: by the status, unless the traces log
// invariants of their own, and by the duration, if there is a limit. It adds the trace to
// the window if it has an entry.
func (w *caseWriter) verdicts(id string, t *tree) map[string]logs.Verdict {
	status := logs.Verdict(logs.NotChecked)
	speed := status
	if len(t.entries) > 0 {
		added := w.addTrace(id, t)
		status = "ok"
		if added.Failed() {
			status = "failed"
		}
		if added.Timed {
			speed = logs.Check(added.Duration() <= w.window.Limit)
		}
	}
	verdicts := map[string]logs.Verdict{}
	if !w.hasVerdicts {
		verdicts[calltree.Status] = status
	}
	if w.window.Limit > 0 {
		verdicts[calltree.Latency] = speed
	}
	return verdicts
}

func (t *tree) timed() bool {
	return slices.ContainsFunc(t.entries, func(i int32) bool { return t.nodes[i].timed })
}

func (w *caseWriter) countFlaws(t *tree) {
	count := func(n *int, flawed bool) {
		if flawed {
			*n++
		}
	}
	entered := len(t.entries) > 0
	count(&w.rootless, !entered && (!w.hasVerdicts || w.window.Limit > 0))
	count(&w.untracedParent, entered && t.nodes[t.entries[0]].parentID != 0)
	count(&w.untimed, entered && !t.timed() && w.window.Limit > 0)
	count(&w.gapped, t.gapped)
	count(&w.cyclic, t.cyclic)
}

func (w *caseWriter) warn(builder *logs.Builder, traces, duplicates int) {
	warn := func(code string, n int, flaw string) {
		if n > 0 {
			builder.Warn(code, fmt.Sprintf("%s of %s %s", wording.Count(n), wording.Counted(traces, "trace"), flaw))
		}
	}
	warn("no-root-span", w.rootless,
		"have no root span, so their status and latency are not checked; export the service that starts them too")
	warn("untraced-parent", w.untracedParent,
		"have no root span, and are judged by their entry span; to judge the whole request, export its caller too")
	warn("missing-spans", w.gapped,
		"lack the parent of some span, which was placed by its time; see whether the collector drops spans")
	warn("parent-cycle", w.cyclic,
		"have spans that are their own ancestors, and delay no request; see whether span ids are reused")
	warn("no-duration", w.untimed,
		"have an entry span without a sound start and end, so their latency is not checked; export finished spans")
	if duplicates > 0 {
		builder.Warn("duplicate-spans", "dropped "+wording.Counted(duplicates, "repeated span")+
			", since each span id counts once in its trace; see whether the exports overlap")
	}
}
