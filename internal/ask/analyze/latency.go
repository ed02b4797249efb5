package analyze

import (
	"cmp"
	"context"
	"slices"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
)

// The codes of the warnings that one window of traces does not show what is normal.
const (
	NormalAssumed  = "normal-assumed"
	SlowThroughout = "slow-throughout"
)

// Replay finds what slows a log's traces down. It returns nil unless the verdicts on latency
// are just those of traces that are held to a limit.
func Replay(ctx context.Context, log *derive.Result) (*latency.Analysis, error) {
	verdicts := log.Table.Column(calltree.Invariant)
	if log.Traces == nil || log.Traces.Limit == 0 || len(log.Traces.Traces) == 0 || verdicts == nil {
		return nil, nil
	}
	checked := 0
	for row := range log.Table.Rows() {
		if verdicts.State(row) != logs.NotLogged {
			checked += int(log.Table.Count(row))
		}
	}
	if checked != len(log.Traces.Traces) {
		return nil, nil
	}
	return latency.Analyze(ctx, log.Traces, func(service string) bool {
		column := log.Table.Column(service)
		return column != nil && column.Role() == logs.Component
	})
}

// setLatency keeps a replay, which may be nil, and warns of what it had to take for normal.
func (r *Result) setLatency(replay *latency.Analysis) {
	if replay == nil {
		return
	}
	r.Replay = replay
	r.Latency = replay.Services
	if replay.Slow == 0 {
		return
	}
	warn := func(code string, subjects []string, message string) {
		r.Warnings = append(r.Warnings, warning.Warning{
			Code: code, Invariant: calltree.Invariant, Subjects: subjects,
			Message: calltree.Invariant + ": " + message + " To measure against a normal window, use mtcause compare.",
		})
	}

	var assumed, heavy, times []string
	for _, s := range replay.Services {
		if s.Assumed && s.Status() != evidence.Cleared && s.Violations > 0 {
			assumed = append(assumed, s.Component)
		}
	}
	if len(assumed) > 0 {
		warn(NormalAssumed, assumed, "No fast request shows the normal time of the slow operations of "+
			warning.Names(assumed)+", so nearly all of their time counts as delay.")
	}
	byUsual := slices.SortedStableFunc(slices.Values(replay.Services), func(s, t *latency.Service) int {
		return cmp.Compare(t.UsualMS, s.UsualMS)
	})
	for _, s := range byUsual {
		leads := s == replay.Services[0] && s.Status() == evidence.Suspect
		if s.Unrepaired && !s.Assumed && !leads {
			heavy = append(heavy, s.Component)
			times = append(times, s.Component+" ("+wording.Milliseconds(s.UsualMS)+")")
		}
	}
	if len(heavy) > 0 {
		warn(SlowThroughout, heavy, "Even fast requests spend much of the limit in "+warning.Names(times)+
			", which is taken for normal.")
	}
}
