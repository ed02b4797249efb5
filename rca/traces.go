package rca

import (
	"slices"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/ledger"
	"github.com/mtcause/mtcause/logs"
)

// ledgersSuffice reports whether a log is plain traces, about which the user has stated
// nothing. A fitted model would then have nothing to add.
func ledgersSuffice(t *logs.Table, ledgers []*ledger.Ledger, opts Options) bool {
	if len(ledgers) != len(t.Names(logs.Invariant)) || opts.Graph != nil || len(opts.Baselines)+len(opts.Owned) > 0 {
		return false
	}
	return !slices.ContainsFunc(t.Names(logs.Factor, logs.Component), func(name string) bool {
		return name != "time" && ledgers[0].Service(name) == nil
	})
}

// fromLedgers is Analyze for a log for which they suffice.
func fromLedgers(t *logs.Table, ledgers []*ledger.Ledger) *Result {
	a := &analysis{table: t, ledgers: ledgers, warnings: warning.From(t.Warnings())}
	r := &Result{Version: 1, Cases: t.Cases(), Verdicts: t.Verdicts(), Graph: callGraph(t), Warnings: []Warning{}, analysis: a}
	for _, w := range a.warnings {
		r.Warnings = append(r.Warnings, Warning{w.Code, w.Message})
	}
	var parts []evidence.Part
	for _, name := range t.Names(logs.Invariant) {
		book := a.ledger(name)
		inv := Invariant{
			Name: name, Checked: int64(book.Checked), Violations: int64(book.Violations),
			Rate:     float64(book.Violations) / float64(book.Checked),
			FixOrder: []Step{}, Conditions: []Condition{}, Factors: []Factor{},
		}
		inv.describeServices(book)
		r.Invariants = append(r.Invariants, inv)
		parts = append(parts, evidence.MeasuredPart(book.Checked, book.Violations, book.Measures()))
	}
	for _, o := range evidence.RankOverall(t.Names(logs.Component), parts) {
		r.Ranking = append(r.Ranking, describeOverall(o))
	}
	return r
}

// ledger returns that of an invariant, or nil.
func (a *analysis) ledger(invariant string) *ledger.Ledger {
	if i := slices.IndexFunc(a.ledgers, func(l *ledger.Ledger) bool { return l.Invariant == invariant }); i >= 0 {
		return a.ledgers[i]
	}
	return nil
}

// callGraph has an arrow from each callee to its caller. A failure reaches the status through
// the services that nobody calls, and every service has a part in the latency.
func callGraph(t *logs.Table) *dag.Graph {
	g := dag.New()
	for _, name := range t.Names(logs.Component, logs.Invariant) {
		g.AddNode(name)
	}
	for _, a := range t.After() {
		if a.Call && g.AddEdge(a.From, a.To) != nil {
			_ = g.AddBidirected(a.From, a.To) // it closes a cycle of calls; the two ends differ
		}
	}
	for _, service := range t.Names(logs.Component) {
		entry := len(g.Children(service)) == 0
		for _, invariant := range t.Names(logs.Invariant) {
			if entry || invariant == calltree.Latency {
				_ = g.AddEdge(service, invariant) // no arrow leaves an invariant, so there is no cycle
			}
		}
	}
	return g
}
