package mechanism

import (
	"context"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/structure"
)

// Verdict is the mechanism of one invariant's violations.
type Verdict struct {
	Fit *noisyor.Fit
	// Evidence holds the verdicts that it was fitted to, in which repeats count only as
	// far as they differ.
	Evidence *cases.Verdicts
	// Allowed marks the variables that it may name.
	Allowed []bool

	frame       *cases.Frame
	adjustments *structure.Adjustments
	// sharp is the best fit with a constant leak.
	sharp *noisyor.Fit
}

// Candidates marks the variables that may cause an invariant's violations: the factors,
// and the components of which an option varied, unless the user's graph forbids the arrow
// or they are among those that come too late.
func Candidates(frame *cases.Frame, graph *structure.Graph, verdicts *cases.Verdicts, late []int) []bool {
	allowed := make([]bool, len(frame.Vars))
	for v := range allowed {
		varies := frame.Vars[v].Factor
		for option := range frame.Vars[v].Options() {
			varies = varies || verdicts.Varied(v, option)
		}
		allowed[v] = varies && graph.MayCause(v, verdicts.Invariant) && !slices.Contains(late, v)
	}
	return allowed
}

// FitVerdict searches for the conditions of a violation among the allowed variables, and
// gives them a logistic leak where that fits better or holds their confounders.
func FitVerdict(
	ctx context.Context, frame *cases.Frame, adjustments *structure.Adjustments, verdicts *cases.Verdicts, allowed []bool,
) *Verdict {
	m := &Verdict{frame: frame, adjustments: adjustments, Allowed: allowed}
	m.fit(ctx, verdicts.Units)
	if weights := repeatWeights(frame, verdicts.Units, m.Fit); weights != nil {
		m.fit(ctx, verdicts.Units.Weighted(weights))
	}
	return m
}

// Like fits other verdicts on the same variables, starting from m's conditions.
func (m *Verdict) Like(ctx context.Context, evidence *cases.Verdicts) *Verdict {
	other := *m
	other.Evidence = evidence
	other.sharp = noisyor.Refit(ctx, m.problem(evidence), m.sharp.Model)
	other.sharp.Improve()
	other.Fit = m.smooth(other.sharp)
	return &other
}

func (m *Verdict) fit(ctx context.Context, evidence *cases.Verdicts) {
	m.Evidence = evidence
	m.sharp, m.Fit = noisyor.SearchSmooth(ctx, m.problem(evidence), m.smooth)
}

func (m *Verdict) problem(evidence *cases.Verdicts) noisyor.Problem {
	return noisyor.Problem{Data: m.frame.Data, Events: evidence.Violated, Quiet: evidence.Held, Allowed: m.Allowed}
}

// smooth offers a fit a logistic leak on the allowed factors, and on those that adjust
// for its components, which may be no causes themselves.
func (m *Verdict) smooth(fit *noisyor.Fit) *noisyor.Fit {
	confounders := func(v int) []int {
		if m.frame.Vars[v].Factor {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(m.adjustments.Of(v).Set), func(u int) bool { return !m.frame.Vars[u].Factor })
	}
	factors := m.Factors()
	for _, v := range coded.Variables(fit.Conditions) {
		factors = append(factors, confounders(v)...)
	}
	slices.Sort(factors)
	return fit.Smooth(slices.Compact(factors), func(v int) bool { return len(confounders(v)) > 0 })
}

// Factors returns the factors that vary, and may cause the violations.
func (m *Verdict) Factors() (factors []int) {
	for v, variable := range m.frame.Vars {
		if variable.Factor && m.Allowed[v] && m.frame.Seen(v).Len() > 1 {
			factors = append(factors, v)
		}
	}
	return factors
}

// Rivals returns conditions that the fit lacks, but the data do not rule out.
func (m *Verdict) Rivals() []coded.Condition {
	rivals := m.sharp.Rivals()
	if m.Fit.Leak == nil {
		return rivals
	}
	// Those that the leak took the place of come first.
	sharp := m.Fit.Conditions[len(m.Fit.Leak.Weights):]
	return slices.DeleteFunc(slices.Concat(m.sharp.Conditions[1:], rivals), func(c coded.Condition) bool {
		inFit := slices.ContainsFunc(sharp, func(d coded.Condition) bool { return slices.Equal(c, d) })
		return inFit || m.frame.Components(c) == nil
	})
}
