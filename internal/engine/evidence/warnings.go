package evidence

import (
	"fmt"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

// someCases is the number of violations, or of cases that hold, below which the checks
// of the fit have no power.
const someCases = 20

// A checker collects one invariant's warnings.
type checker struct {
	Input
	findings *Findings
	fit      *noisyor.Fit
	warnings warning.List
	// blocked is set if the background may be a component's after all.
	blocked bool
}

// Warnings returns the doubts about one invariant's findings.
func Warnings(in Input, findings *Findings) warning.List {
	c := &checker{Input: in, findings: findings, fit: in.Mechanism.Fit}
	c.checkDoubts()
	if in.Verdicts.Violations == 0 {
		return c.warnings
	}
	c.checkRepeats()
	c.checkRepairs()
	c.checkFit()
	c.checkBackground()
	c.checkRelays()
	return c.warnings
}

// name returns the first of the twins that make up a player.
func (c *checker) name(p repair.Player) string { return c.Frame.Vars[p.Var].Twins(p.Option)[0] }

func (c *checker) checkDoubts() {
	names := map[doubt][]string{}
	with := map[doubt][]string{}
	for f := range c.findings.All() {
		for d, vars := range f.doubts {
			// A suspect has passed the test despite its doubts, but lost verdicts blur its figures.
			if f.Status == Unclear || f.Status == Suspect && d == unchecked {
				names[d] = append(names[d], c.Frame.Vars[f.Var].Twins(f.Option)...)
				with[d] = append(with[d], c.Frame.Names(vars)...)
			}
		}
	}
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	others := func(d doubt) string { return warning.Names(distinct(with[d])) }
	all := func(d doubt) []string { return distinct(slices.Concat(names[d], with[d])) }

	c.warnings.AddIfAny("look-alike", all(lookAlike), "too few cases tell %s apart to say which is the cause. "+
		"Run the cases that `mtcause plan` proposes.", warning.Names(all(lookAlike)))
	c.warnings.AddIfAny("confounded", all(confounded), "the log cannot tell the effect of %s from that of %s. "+
		"Run cases that vary them apart.", warning.Names(names[confounded]), others(confounded))
	c.warnings.AddIfAny("inputs-differ", names[inputsDiffer], "cases with %s violate more often, "+
		"but that may come from the inputs they got. Run the same inputs with each state.", warning.Names(names[inputsDiffer]))
	c.warnings.AddIfAny("confounded", all(unlogged), "the effect of %s shows only in cases that do not log %s, "+
		"where it may stand for something else. Log the state in every case.", warning.Names(names[unlogged]), others(unlogged))
	c.warnings.AddIfAny("unknown-order", all(unordered), "failures tie %s together, and their order is unknown, "+
		"so the root cause may be any of them. Log `after`, or give the order with --graph.", warning.Names(all(unordered)))
	c.warnings.AddIfAny("unidentifiable", names[hiddenCause], "the graph gives %s a hidden cause that also reaches "+
		"the invariant, so its influence cannot be identified. Log that cause, or switch the component at random.",
		warning.Names(names[hiddenCause]))
	c.warnings.AddIfAny("unchecked", names[unchecked], "whether a case is checked depends on %s, so the figures allow "+
		"for the unchecked cases all holding, or all violating. Give every case a verdict.", warning.Names(names[unchecked]))
	c.warnings.AddIfAny("always-fails", all(inherits), "%s fails in every case, so the failures of %s may all be "+
		"inherited. Mend what fails first, and run the cases again.", others(inherits), warning.Names(names[inherits]))
	c.blocked = names[confounded] != nil
}

// checkRepeats says why a long log leaves components unclear, if most of it is repeats.
func (c *checker) checkRepeats() {
	worth := c.Mechanism.Evidence.Checked
	open := slices.ContainsFunc(c.findings.Ranking, func(r Component) bool { return r.Finding.Status == Unclear })
	if open && worth < c.Verdicts.Units.Checked/2 {
		c.warnings.Add("repeats", nil, "repeats of one input with the same states mostly agree, so the %s weigh like about %s. "+
			"Run further inputs, or further mixes of states.", wording.Counted(int64(c.Verdicts.Checked), "case"), wording.Count(int64(math.Round(worth))))
	}
}

// checkRepairs warns of a suspect's repair that some cases cannot have, and of any other
// that many cannot.
func (c *checker) checkRepairs() {
	var names, described []string
	for _, p := range c.Model.Players {
		f := c.findings.Of(p)
		part := c.Model.Unshown(p.Var)
		many := part >= repair.Trifle
		open := p.Option == 0 && f.Status != Cleared
		noticeable := f.Status == Suspect && part >= 0.01
		if noticeable || open && many {
			c.blocked = c.blocked || many
			names = append(names, c.name(p))
			described = append(described, fmt.Sprintf("%s (%s of cases)", c.name(p), wording.Percent(part, 0)))
		}
	}
	c.warnings.AddIfAny("repair-unseen", names, "the log never shows the baseline of %s in some contexts, "+
		"so those cases were left as they are. If the combinations can exist, run some.", warning.Names(described))
}

// checkFit compares the model with the observed rate, and with held-out cases.
func (c *checker) checkFit() {
	y := c.Verdicts
	percent := func(x float64) string { return wording.Percent(x, 1) }
	rate := y.Rate()
	model := c.Model.Values.Rate
	if math.Abs(model-rate) > max(0.05*rate, math.Sqrt(rate*(1-rate)/y.Checked))+1e-9 {
		c.warnings.Add("rate-mismatch", nil, "the network predicts a violation rate of %s where the log has %s, "+
			"so its figures are rough. Check the graph for a missing arrow.", percent(model), percent(rate))
	}

	suspects := slices.ContainsFunc(c.Model.Players, func(p repair.Player) bool { return c.findings.Of(p).Status == Suspect })
	if units := c.Mechanism.Evidence; !suspects || min(units.Violations, units.Checked-units.Violations) < someCases {
		return
	}
	if h := c.holdout(); h.off {
		c.warnings.Add("held-out", nil, "for one group of held-out cases the network predicted %s violations and "+
			"the log has %s. Log any setting that is missing.",
			percent(h.predicted), percent(h.observed))
	}
}

// checkBackground warns if no component is blamed for most of the violations.
func (c *checker) checkBackground() {
	y := c.Verdicts
	background := c.findings.Background
	model := c.Model.Values.Rate
	mostly := background > model/2 && background <= model*(1+1e-9)
	switch {
	case !mostly || c.blocked || y.Violations < someCases:
	case c.Frame.Input == nil && c.diffuse() > 4:
		c.warnings.Add("diffuse", nil, "the more components run, the more cases violate, though no one of them "+
			"stands out. Many may each do a little harm, or they run on inputs that are harder in a way that is "+
			"not logged. Switch components at random, several at a time.")
	case c.Derived || y.Violations == y.Checked:
	case slices.ContainsFunc(c.findings.Ranking, func(r Component) bool { return r.Finding.Status == Unclear || !r.Finding.Varied }):
		c.warnings.Add("mostly-background", nil, "%s of the violations are not explained yet. Their cause may be a "+
			"component that is unclear or never varied, the inputs, or something that is not logged.", wording.Percent(background/model, 0))
	default:
		c.warnings.Add("mostly-background", nil, "%s of the violations would stay with every component repaired. "+
			"Their cause lies in the inputs, in a component that never varied, or in something that is not logged; "+
			"vary or log more.", wording.Percent(background/model, 0))
	}
}

// checkRelays warns of a suspect that is only where failures come to light.
func (c *checker) checkRelays() {
	for player, p := range c.Model.Players {
		if name := c.Frame.Vars[p.Var].Name(); c.findings.Of(p).Status == Suspect && c.Model.Relayed(player) != nil {
			c.warnings.Add("only-inherits", []string{name}, "%s mostly inherits its failures, and its figures are for "+
				"switching it off, which would only hide them. If it must run, mend what comes before it.", name)
		}
	}
}
