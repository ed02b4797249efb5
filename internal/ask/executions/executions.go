// Package executions ranks the executions that several cases share by the
// chance that they are wrong. A violated relation only says that one of its
// executions is.
package executions

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/logs"
)

// Result is the outcome of Rank. Its JSON form is what
// `mtcause explain --executions --format json` prints.
type Result struct {
	Version int `json:"version"`
	// Cases counts the checked cases that list their executions, and Violations
	// those of them that violate an invariant.
	Cases      int64 `json:"cases"`
	Violations int64 `json:"violations"`
	// Executions holds every execution, the most suspicious first.
	Executions []Execution  `json:"executions"`
	Warnings   warning.List `json:"warnings"`
}

// Execution is what the log shows about one execution.
type Execution struct {
	// Rank starts at 1, and ties share it.
	Rank      int    `json:"rank"`
	Execution string `json:"execution"`
	// Suspicion is the chance that it is wrong.
	Suspicion  float64 `json:"suspicion"`
	Cases      int64   `json:"cases"`
	Violations int64   `json:"violations"`

	logOdds float64
}

// group holds the cases that have the same executions.
type group struct {
	ids []string
	// members holds the places of the ids in Result.Executions.
	members        []int
	held, violated float64
}

// Rank orders a log's executions by suspicion. A case counts as violated if it
// violates any invariant.
func Rank(t *logs.Table) (*Result, error) {
	res := &Result{Version: 1, Warnings: warning.From(t.Warnings())}
	groups := res.count(t)
	if len(groups) == 0 {
		return nil, errors.New(`no checked case names its executions; list their ids under "executions" in a case line, or give "execution" in event lines`)
	}
	for i, odds := range infer(groups, len(res.Executions)) {
		e := &res.Executions[i]
		if res.Violations > 0 {
			// Rounding lets executions with the same evidence tie.
			e.logOdds = math.Round(odds*1e6) / 1e6
			e.Suspicion = logistic(e.logOdds)
		}
	}
	slices.SortStableFunc(res.Executions, func(a, b Execution) int { return cmp.Compare(b.logOdds, a.logOdds) })
	for i := range res.Executions {
		res.Executions[i].Rank = i + 1
		if i > 0 && res.Executions[i].logOdds == res.Executions[i-1].logOdds {
			res.Executions[i].Rank = res.Executions[i-1].Rank
		}
	}
	// With as many memberships as executions, each is in one group only.
	memberships := 0
	for _, g := range groups {
		memberships += len(g.members)
	}
	if memberships == len(res.Executions) && memberships > len(groups) {
		res.Warnings.Add("not-shared", nil,
			"no execution is compared with different partners, so the log cannot say "+
				"which of a violated case's executions is wrong; "+
				"reuse each execution in several cases, under an id that names that one run")
	}
	return res, nil
}

// count fills in the tallies, and returns the groups in an order that does not
// depend on that of the rows.
func (res *Result) count(t *logs.Table) []*group {
	const separator = "\x00"
	byKey := map[string]*group{}
	index := map[string]int{}
	for row, verdict := range verdicts(t) {
		ids := t.Executions(row)
		if verdict == logs.NotChecked || len(ids) == 0 {
			continue
		}
		key := strings.Join(ids, separator)
		if byKey[key] == nil {
			byKey[key] = &group{ids: ids}
			for _, id := range ids {
				index[id] = 0
			}
		}
		if verdict == logs.Violated {
			byKey[key].violated += float64(t.Count(row))
		} else {
			byKey[key].held += float64(t.Count(row))
		}
	}
	for i, id := range slices.Sorted(maps.Keys(index)) {
		index[id] = i
		res.Executions = append(res.Executions, Execution{Execution: id})
	}
	var groups []*group
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		g := byKey[key]
		res.Cases += int64(g.held + g.violated)
		res.Violations += int64(g.violated)
		for _, id := range g.ids {
			e := &res.Executions[index[id]]
			e.Cases += int64(g.held + g.violated)
			e.Violations += int64(g.violated)
			g.members = append(g.members, index[id])
		}
		groups = append(groups, g)
	}
	return groups
}

// verdicts gives each row's verdict over all invariants: violated if any is.
func verdicts(t *logs.Table) []logs.Verdict {
	out := make([]logs.Verdict, t.Rows())
	codes := make([]int32, t.Rows())
	for _, name := range t.Names(logs.Invariant) {
		col := t.Column(name)
		col.Codes(codes, 0)
		for row, code := range codes {
			if code != logs.NotLogged && out[row] != logs.Violated {
				out[row] = logs.Verdict(col.States()[code])
			}
		}
	}
	return out
}
