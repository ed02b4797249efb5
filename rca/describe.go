package rca

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair"
	"github.com/mtcause/mtcause/logs"
)

func describeOverall(o evidence.Overall) Overall {
	out := Overall{
		Rank: o.Rank, Component: o.Name, Status: Status(o.Status), Baseline: o.Baseline, Protective: o.Protective,
	}
	if out.Status != Unassessable {
		out.Violations = new(math.Round(o.Violations*1e6) / 1e6)
	}
	return out
}

// describe puts what the engine found about an invariant in the user's terms.
func describe(t *logs.Table, inv *engine.Invariant) Invariant {
	frame := inv.Stages.Frame
	y := inv.Stages.Verdicts
	fit := inv.Stages.Mechanism.Fit
	violated := sync.OnceValue(func() []int32 { return violatedPlaces(t, inv) })
	examplesIn := func(rows []int32) []string { return examples(t, inv, violated(), rows) }
	out := Invariant{
		Name: y.Invariant, Checked: int64(y.Checked), Violations: int64(y.Violations), Rate: y.Rate(),
		ModelRate:  stats.Denoise(inv.Stages.Model.Values.Rate),
		Background: stats.Denoise(inv.Findings.Background),
		Leak:       stats.Denoise(noisyor.Chance(fit.Hazards[0])),
		MeanDegree: inv.MeanDegree,
		Ranking:    make([]Component, len(inv.Findings.Ranking)),
		FixOrder:   []Step{},
		Factors:    []Factor{},
		Flaky:      inv.Flaky,
		Lead:       describeLead(inv, examplesIn),
	}
	counts := func(row int32) (float64, float64) { return y.Violated[row], y.Held[row] }
	out.Conditions = conditions(frame, fit, func(k int) bool { return k > 0 }, counts, examplesIn)
	alike := map[*evidence.Finding][]string{}
	for i, c := range inv.Findings.Ranking {
		if alike[c.Finding] == nil {
			alike[c.Finding] = lookAlikes(frame, c.Finding)
		}
		out.Ranking[i] = describeComponent(t, inv, c, inv.CrossChecks[i])
		itself := func(name string) bool { return name == c.Member.Name }
		out.Ranking[i].SameAs = slices.DeleteFunc(slices.Clone(alike[c.Finding]), itself)
	}

	for _, fix := range inv.FixOrder {
		// Of twins, the one to fix is the first that comes after none of the others.
		twins := frame.Vars[fix.Player.Var].Twins(fix.Player.Option)
		first := slices.IndexFunc(twins, func(name string) bool { return !inv.Stages.Graph.Order.Follows(name, twins) })
		out.FixOrder = append(out.FixOrder, Step{twins[first], fix.Left})
	}
	for _, e := range inv.Factors {
		factor := &frame.Vars[e.Var]
		best := clause(factor, factor.Members[0], e.Best)
		out.Factors = append(out.Factors, Factor{factor.Name(), stats.Denoise(e.Effect), best})
	}
	slices.SortStableFunc(out.Factors, func(a, b Factor) int { return cmp.Compare(b.Effect, a.Effect) })
	if inv.Ledger != nil {
		out.describeServices(inv.Ledger)
	}
	return out
}

// lookAlikes names a finding's twins, and the others that the log cannot tell from them.
func lookAlikes(frame *cases.Frame, f *evidence.Finding) []string {
	names := slices.Concat(frame.Vars[f.Var].Twins(f.Option), frame.Names(f.Alike))
	slices.Sort(names)
	return names[:min(len(names), engine.MaxTwins+1)]
}

// describeComponent describes one of the twins that share a finding.
func describeComponent(t *logs.Table, inv *engine.Invariant, c evidence.Component, check evidence.CrossCheck) Component {
	f := c.Finding
	frame := inv.Stages.Frame
	out := Component{
		Rank: c.Rank, Component: c.Member.Name, Status: Status(f.Status),
		AdjustmentSet: check.AdjustmentSet, FailsWhen: []Condition{},
	}
	if !f.Varied {
		return out
	}

	// Twins split the influence, but repairing either does all.
	part := 1 / float64(c.Twins)
	out.Influence = new(f.Influence * part)
	out.Interval = &Interval{stats.Denoise(f.Interval[0] * part), stats.Denoise(f.Interval[1] * part)}
	if out.Status == Unclear {
		out.Interval[1] = stats.Denoise(f.Interval[1]) // all of it may be this twin's
	}
	out.FixAlone = new(f.Alone)
	out.FixAloneInterval = &Interval{stats.Denoise(f.AloneInterval[0]), stats.Denoise(f.AloneInterval[1])}
	if y := inv.Stages.Verdicts; y.Violations > 0 {
		out.Share = new(*out.Influence / y.Rate())
	}
	if inv.MeanDegree != nil && f.Own == 0 {
		source := repair.Player{Var: f.Source.Var, Option: f.Source.Option}
		out.DegreeInfluence = new(inv.Degrees[source] * f.Portion / float64(c.Twins))
	}
	if f.MoreCases != nil {
		out.MoreCases = new(*f.MoreCases)
	}

	out.Baseline = new(c.Member.States[f.Baseline.State])
	out.BaselineBy = baselineBy(frame, c.Member, f.Baseline)
	out.Protective = f.Protective
	if f.Influence > 0 {
		out.BlamedFor = blamedFor(t, inv.Stages, f, c.Member)
	}
	variable := &frame.Vars[f.Var]
	// A twin that comes after another only inherits its failures.
	if m := inv.Failing(f); m != nil && !inv.Stages.Graph.Order.Follows(c.Member.Name, variable.Twins(f.Option)) {
		own := func(k int) bool { return !m.Inherited[k] && m.Failure.Hazards[k] > 0 }
		counts := func(row int32) (float64, float64) {
			return mechanism.FailureCounts(variable, frame.Code(f.Var, row), frame.Listed[row])
		}
		out.FailsWhen = conditions(frame, m.Failure, own, counts, nil)
	}
	if check.Raw != nil {
		out.Difference = &Difference{
			States: clause(variable, c.Member, check.States).labels(t, c.Member),
			Raw:    stats.Denoise(*check.Raw), Confounder: check.Confounder,
		}
		if check.Adjusted != nil {
			out.Difference.Adjusted = new(stats.Denoise(*check.Adjusted))
		}
	}
	return out
}

func baselineBy(frame *cases.Frame, m cases.Member, b repair.Baseline) *BaselineBy {
	if b.Per == nil {
		return nil
	}
	factor := &frame.Vars[b.By]
	by := &BaselineBy{factor.Name(), map[string]string{}}
	for from := 0; from < len(b.Per); {
		// Neighbouring ranges of a number with the same baseline make one range.
		to := from + 1
		for to < frame.Data.Vars[b.By].Ordered && b.Per[to] == b.Per[from] {
			to++
		}
		by.Baselines[clause(factor, factor.Members[0], coded.Span(from, to)).String()] = m.States[b.Per[from]]
		from = to
	}
	return by
}
