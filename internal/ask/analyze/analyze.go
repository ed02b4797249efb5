// Package analyze answers `mtcause analyze`: it turns what the user states into
// the options of rca.Analyze, gathers every warning about the result, and judges
// the --fail-on gate.
package analyze

import (
	"context"

	"github.com/mtcause/mtcause/internal/ask/check"
	"github.com/mtcause/mtcause/internal/ask/locations"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Result is the analysis of a log. Its JSON form is what
// `mtcause analyze --format json` prints.
type Result struct {
	*rca.Result
	// Warnings hides the embedded field, which has only the engine's warnings, and
	// those without their subjects.
	Warnings warning.List `json:"warnings"`
	// Composite is nil unless the config has parts.
	Composite *derive.Composite `json:"composite"`
	locations.Answer
	// Latency holds the services of Replay, which is nil unless traces are held to a limit.
	Latency []*latency.Delay  `json:"latency,omitempty"`
	Replay  *latency.Analysis `json:"-"`
	// Suite is nil unless the log comes from a test runner.
	Suite *Suite `json:"suite"`
	// Table is the log that was analysed.
	Table *logs.Table `json:"-"`
	// Traces holds its call trees, and is nil unless it comes from traces.
	Traces *calltree.Window `json:"-"`
}

// Run analyses a log, and tests the user's graph against it. The warnings that the
// caller already has about the log come first in the result.
func Run(ctx context.Context, log *derive.Result, settings Settings, known warning.List) (*Result, error) {
	opts, err := settings.Options(log, log.Table)
	if err != nil {
		return nil, err
	}
	ledgers, replay, err := Ledgers(ctx, log)
	if err != nil {
		return nil, err
	}
	analysis, err := rca.Analyze(ledger.With(ctx, ledgers), log.Table, opts)
	if err != nil {
		return nil, err
	}
	res := &Result{Result: analysis, Warnings: append(warning.List{}, known...), Composite: log.Composite, Table: log.Table}
	res.Traces = log.Traces
	res.setLatency(replay)
	res.Suite = res.sortTests()
	if opts.Graph != nil {
		if w, rejected := check.Warning(ctx, opts.Graph, log.Table); rejected {
			res.Warnings = append(res.Warnings, w)
		}
	}
	var aboutCode warning.List
	if res.Answer, aboutCode, err = locations.Find(ctx, log.Table, nil); err != nil {
		return nil, err
	}
	res.Warnings = append(res.Warnings, aboutCode...)
	for _, w := range analysis.Warnings {
		own := warning.Warning{Code: w.Code, Message: w.Message}
		own.Invariant, own.Subjects = analysis.Subjects(w)
		res.Warnings = append(res.Warnings, own)
	}
	return res, nil
}
