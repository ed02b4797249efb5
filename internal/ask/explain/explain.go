// Package explain answers `mtcause explain --case`: which conditions one case met,
// and how the blame for its violations is shared.
package explain

import (
	"context"
	"fmt"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Result explains one case. Its JSON form is what
// `mtcause explain --case ID --format json` prints.
type Result struct {
	Version int    `json:"version"`
	Case    string `json:"case"`
	// Explanations has one entry for each invariant that the case violated.
	Explanations []rca.Explanation `json:"explanations"`
	// FirstBroken names the parts of the composite invariant that broke first.
	FirstBroken []string     `json:"first_broken"`
	Warnings    warning.List `json:"warnings"`

	// Table is the whole log, and Analysis its analysis.
	Table    *logs.Table `json:"-"`
	Analysis *rca.Result `json:"-"`
}

// Case analyses a log, and explains the first violated case that has an id.
func Case(ctx context.Context, log *derive.Result, settings analyze.Settings, id string) (*Result, error) {
	opts, err := settings.Options(log, log.Table)
	if err != nil {
		return nil, err
	}
	rows, err := findCase(log.Table, id)
	if err != nil {
		return nil, err
	}
	res := &Result{
		Version: 1, Case: id, Table: log.Table,
		Explanations: []rca.Explanation{}, FirstBroken: []string{}, Warnings: warning.List{},
	}
	ledgers, _, err := analyze.Ledgers(ctx, log)
	if err != nil {
		return nil, err
	}
	res.Analysis, err = rca.Analyze(ledger.With(ctx, ledgers), log.Table, opts)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		explanations, err := res.Analysis.Explain(row)
		if err != nil {
			return nil, err
		}
		if len(explanations) > 0 {
			res.Explanations = explanations
			res.FirstBroken = append(res.FirstBroken, log.Composite.FirstBroken(row)...)
			break
		}
	}
	if len(rows) > 1 {
		res.Warnings.Add("ambiguous-case", []string{id},
			"%d cases have the id %q, and the first violated one is explained; give each case an id of its own", len(rows), id)
	}
	res.Warnings = append(res.Warnings, warning.From(res.Analysis.Warnings)...)
	return res, nil
}

// findCase returns the rows that have an id.
func findCase(table *logs.Table, id string) ([]int, error) {
	// Near misses are looked for among this many ids, which bounds the time.
	const mostHints = 10_000
	var rows []int
	var others []string
	for row := range table.Rows() {
		if has := table.CaseID(row); has == id {
			rows = append(rows, row)
		} else if has != "" && len(others) < mostHints {
			others = append(others, has)
		}
	}
	switch {
	case len(rows) > 0:
		return rows, nil
	case len(others) == 0:
		return nil, fmt.Errorf(`no case %q: the log's cases have no ids; give each one a "case" key or column`, id)
	}
	return nil, fmt.Errorf("no case %q in the log%s", id, suggest.Hint(id, others))
}
