package mechanism

import (
	"context"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/structure"
)

// Verdict is the mechanism of one invariant's violations.
type Verdict struct {
	Fit *noisyor.Fit
	// Screenings holds what the checks of the fit's components found, by variable.
	Screenings []Screening

	frame    *cases.Frame
	graph    *structure.Graph
	verdicts *cases.Verdicts
}

// FitVerdict searches for the conditions of a violation among the allowed variables.
// A component that enters them is then screened, and if its effect is an artefact of
// nulls or of inputs, the search begins again without it.
func FitVerdict(
	ctx context.Context, frame *cases.Frame, graph *structure.Graph, verdicts *cases.Verdicts, allowed []bool,
) *Verdict {
	m := &Verdict{frame: frame, graph: graph, verdicts: verdicts, Screenings: make([]Screening, len(frame.Vars))}
	allowed = slices.Clone(allowed)
	problem := noisyor.Problem{Data: frame.Data, Events: verdicts.Violated, Quiet: verdicts.Held, Allowed: allowed}
	for {
		m.Fit = noisyor.Search(ctx, problem)
		if ctx.Err() != nil {
			return m
		}
		excluded := m.screenByNulls()
		if excluded == nil && frame.Input != nil {
			excluded = m.screenByInput()
		}
		if excluded == nil {
			return m
		}
		for _, v := range excluded {
			allowed[v] = false
		}
	}
}

// Shows is the z-score at which an effect counts as showing within strata.
const Shows = 2

// WithinStrata is a Mantel–Haenszel test of v's effect. For each condition on v it takes
// those of the rows that meet the rest of the condition, and compares those that meet
// v's literal with those that do not, by the residuals of a fit without v. It returns
// the z-score, and the one to expect if the verdict's own fit is right.
func (m *Verdict) WithinStrata(v int, without *noisyor.Fit, rows, stratum []int32, strata int) (z, expected float64) {
	var found, fitted stats.Score
	for _, c := range m.Fit.Conditions {
		states, named := c.On(v)
		if !named {
			continue
		}
		residuals := make([]stats.Stratum, strata)
		predictions := make([]stats.Stratum, strata)
		for _, row := range m.frame.Data.Meeting(rows, c.Without(v)) {
			exposed := states.Indicator(m.frame.Code(v, row))
			risk := without.RowRisk(row)
			residuals[stratum[row]].Add(m.verdicts.Violated[row], exposed, 1-risk)
			residuals[stratum[row]].Add(m.verdicts.Held[row], exposed, -risk)
			predictions[stratum[row]].Add(m.verdicts.Cases(row), exposed, m.Fit.RowRisk(row)-risk)
		}

		// A condition on the milder of two harmful states predicts a deficit.
		observed := stats.MantelHaenszel(residuals)
		predicted := stats.MantelHaenszel(predictions).Surplus
		if predicted < 0 {
			observed.Surplus = -observed.Surplus
		}
		found.Surplus += observed.Surplus
		found.Variance += observed.Variance
		fitted.Surplus += math.Abs(predicted)
	}
	fitted.Variance = found.Variance
	return found.Z(), fitted.Z()
}

// Candidates marks the variables that may cause an invariant's violations: the factors,
// and the components of which an option varied, unless the user's graph forbids the arrow
// or they are among those that come too late.
func Candidates(
	frame *cases.Frame, graph *structure.Graph, invariant string, late []int, varied func(v, option int) bool,
) []bool {
	allowed := make([]bool, len(frame.Vars))
	for v := range allowed {
		varies := frame.Vars[v].Factor
		for option := range frame.Vars[v].Options() {
			varies = varies || varied(v, option)
		}
		allowed[v] = varies && graph.MayCause(v, invariant) && !slices.Contains(late, v)
	}
	return allowed
}
