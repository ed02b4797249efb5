package analyze

import (
	"context"
	"maps"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/failures"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
)

// The codes of the warnings that one window of traces does not show what is normal.
const (
	NormalAssumed  = "normal-assumed"
	SlowThroughout = "slow-throughout"
)

// Ledgers reads the blame off a log's traces, for each invariant that they alone decide. It also
// returns the replay of the slow ones, or nil.
func Ledgers(ctx context.Context, log *derive.Result) (ledgers []*ledger.Ledger, replay *latency.Analysis, err error) {
	isComponent := func(service string) bool {
		column := log.Table.Column(service)
		return column != nil && column.Role() == logs.Component
	}
	if TracesDecide(log, calltree.Status) {
		ledgers = append(ledgers, failures.Analyze(log.Traces, isComponent))
	}
	if TracesDecide(log, calltree.Latency) {
		if replay, err = latency.Analyze(ctx, log.Traces, isComponent); err != nil {
			return nil, nil, err
		}
		ledgers = append(ledgers, replay.Ledger)
	}
	return ledgers, replay, nil
}

// TracesDecide reports whether a log's verdicts on the status or on the latency are just those
// of its traces. Other files, attributes and flags can give verdicts of the same name.
func TracesDecide(log *derive.Result, invariant string) bool {
	column := log.Table.Column(invariant)
	if log.Traces == nil || column == nil || column.Role() != logs.Invariant {
		return false
	}
	traced := map[string]int64{}
	for i := range log.Traces.Traces {
		switch t := &log.Traces.Traces[i]; {
		case invariant == calltree.Status:
			traced[string(logs.Check(!t.Failed()))]++
		case t.Timed && log.Traces.Limit > 0:
			traced[string(logs.Check(t.Duration() <= log.Traces.Limit))]++
		}
	}
	return len(traced) > 0 && maps.Equal(CountVerdicts(log.Table, invariant), traced)
}

// CountVerdicts counts the cases that hold an invariant, and those that violate it.
func CountVerdicts(t *logs.Table, invariant string) map[string]int64 {
	column := t.Column(invariant)
	counts := map[string]int64{}
	for row := range t.Rows() {
		if state := column.State(row); state != logs.NotLogged {
			counts[column.States()[state]] += t.Count(row)
		}
	}
	return counts
}

// setLatency keeps a replay, which may be nil, and warns of what it had to take for normal.
func (r *Result) setLatency(replay *latency.Analysis) {
	if replay == nil {
		return
	}
	r.Replay = replay
	r.Latency = replay.Delays
	if replay.Violations == 0 {
		return
	}
	warn := func(code string, subjects []string, message string) {
		r.Warnings = append(r.Warnings, warning.Warning{
			Code: code, Invariant: calltree.Latency, Subjects: subjects,
			Message: calltree.Latency + ": " + message + " To measure against a normal window, use mtcause compare.",
		})
	}

	var assumed, heavy, times []string
	for i, s := range replay.Services {
		d := replay.Delays[i]
		leads := i == 0 && s.Status() == evidence.Suspect
		switch {
		case d.Assumed && s.Status() != evidence.Cleared && s.Violations > 0:
			assumed = append(assumed, s.Name)
		case s.Unrepaired && !leads:
			heavy = append(heavy, s.Name)
			times = append(times, s.Name+" ("+wording.Milliseconds(d.UsualMS)+")")
		}
	}
	if len(assumed) > 0 {
		warn(NormalAssumed, assumed, "No fast request shows the normal time of the slow operations of "+
			warning.Names(assumed)+", so nearly all of their time counts as delay.")
	}
	if len(heavy) > 0 {
		warn(SlowThroughout, heavy, "Even fast requests spend long in "+warning.Names(times)+", which is taken for normal.")
	}
}
