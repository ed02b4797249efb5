// Package plans lays out what the planners return: a plan with what its planner has
// to say about it, and the report of a closed loop.
package plans

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/cover"
	"github.com/mtcause/mtcause/internal/plan/flow"
	"github.com/mtcause/mtcause/internal/plan/next"
	"github.com/mtcause/mtcause/internal/plan/reorder"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Covering lays out a covering array, and the combinations that it lacks.
func Covering(r *cover.Result) *page.Page {
	var sentences, excluded []string
	if r.Missed == 0 {
		sentences = append(sentences, "Every allowed "+r.Noun()+" is in some case.")
	}
	for _, picks := range r.Design.Excluded {
		var words []string
		for _, pick := range picks {
			v := r.Space.Variables[pick.Variable]
			words = append(words, v.Name+"="+v.States[pick.State])
		}
		excluded = append(excluded, strings.Join(words, " with "))
	}
	if excluded != nil {
		sentences = append(sentences, "No allowed case was found for "+wording.List(excluded, "or", 5)+".")
	}
	heading := wording.Counted(len(r.Cases), "case") + " to try " + wording.Counted(r.Covered, r.Noun()) + " of states"
	return layOut(r.Plan, heading, sentences...)
}

// Flow lays out paths through a flow graph, and how well they cover it.
func Flow(r *flow.Result) *page.Page {
	heading := countedBig(r.Paths, "path") + " " + r.Design.Span()
	element := strings.TrimSuffix(r.Request.Cover, "s")
	least := fmt.Sprintf("One case covers any given %s with a chance of at least %.4g", element, r.PMin)
	if r.PMinUniform < r.PMin {
		least += fmt.Sprintf(" (%.4g if no %s were favoured)", r.PMinUniform, element)
	}
	wanted := strconv.FormatFloat(r.Request.Quality, 'f', -1, 64)
	reached := fmt.Sprintf("%.6g", r.Quality)
	if reached == "1" && r.PMin < 1 {
		reached = "above 0.999999"
	}
	return layOut(r.Plan, heading, least+".", fmt.Sprintf("To raise that to %s takes %s. This plan has %s, which make it %s.",
		wanted, countedBig(r.Needed, "case"), wording.Count(len(r.Cases)), reached))
}

// countedBig is wording.Counted, with three digits for a number beyond about 10¹⁵.
func countedBig(n *big.Int, noun string) string {
	if n.BitLen() < 50 {
		return wording.Counted(n.Int64(), noun)
	}
	return "about " + new(big.Float).SetInt(n).Text('e', 2) + " " + noun + "s"
}

// Next lays out the cases that settle a log, or says why there are none.
func Next(r *next.Result) *page.Page {
	const withoutLog = "plan without a log: use --vary or --experiment."
	switch r.Status {
	case next.CannotSwitch:
		return layOut(r.Plan, "No case that can be run would settle more")
	case next.NeverViolated:
		return layOut(r.Plan, "The log has no violation to explain",
			"To look for one in combinations that it lacks, "+withoutLog)
	case next.AlwaysViolated:
		return layOut(r.Plan, "An invariant is violated in every case, so the log gives no lead",
			"Check the invariant. To look for a case in which it holds, "+withoutLog)
	case next.Settled:
		return layOut(r.Plan, "The log leaves nothing open", "Every component is a suspect or is cleared.")
	}
	return layOut(r.Plan, wording.Counted(len(r.Cases), "case")+" to answer what the log leaves open",
		"Run them, add them to the log, and analyse it again.")
}

// orderedBy completes "ordered by …" for each of reorder.Orders.
var orderedBy = map[string]string{
	reorder.Total:       "the components that each runs",
	reorder.Additional:  "the components that each adds",
	reorder.Uncertainty: "the uncertainty of their verdicts",
	reorder.Risk:        "their chance of a violation",
	reorder.Difference:  "the difference between their executions",
}

// Reordered lays out a log's cases in one of reorder.Orders.
func Reordered(p *plan.Plan, order string) *page.Page {
	return layOut(p, wording.Counted(len(p.Cases), "case")+", ordered by "+orderedBy[order])
}
