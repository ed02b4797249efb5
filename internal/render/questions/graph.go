package questions

import (
	"strings"

	"github.com/mtcause/mtcause/internal/ask/graph"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Separation lays out the answer of dsep.
func Separation(s *graph.Separation) *page.Page {
	var p page.Page
	pair := nameOrSet(s.X) + " and " + nameOrSet(s.Y)
	given := ""
	if len(s.Given) > 0 {
		given = " given " + nameOrSet(s.Given)
	}
	if s.Separated {
		p.Line("%s are separated%s: the graph makes them independent.", pair, given)
	} else {
		p.Line("%s are not separated%s: the graph lets them be related.", pair, given)
		p.Line("Open path: %s", s.Path)
	}
	switch {
	case s.MinimalSeparator == nil:
		p.Line("No set of observed variables separates them.")
	case len(s.MinimalSeparator) == 0:
		p.Line("Minimal separator: {} (they are separated when nothing is given)")
	default:
		p.Line("Minimal separator: %s (given this they are independent, and no part of it can be left out)", nameSet(s.MinimalSeparator))
	}
	if len(s.SmallestSeparator) < len(s.MinimalSeparator) {
		p.Line("Smallest separator: %s", nameSet(s.SmallestSeparator))
	}
	if len(s.Selected) > 0 {
		p.Line("The graph marks %s as selected, so every answer takes that as given too.", nameOrSet(s.Selected))
	}
	return &p
}

// Adjustments lays out the answer of adjust.
func Adjustments(a *graph.Adjustments) *page.Page {
	var p page.Page
	x, y := nameOrSet(a.X), nameOrSet(a.Y)
	effect := "effect of " + x + " on " + y
	if a.FrontDoor != nil && len(a.FrontDoor) == 0 {
		p.Line("No directed path leads from %s to %s, so the graph says that there is no effect.", x, y)
	}
	switch {
	case !a.Identifiable:
		p.Line("The %s cannot be identified: no adjustment set or other formula works.", effect)
		p.Line("Log the hidden causes, or set %s at random in an experiment.", x)
	case len(a.MinimalSets) == 0 && len(a.Adjusted) > 0:
		p.Line("No adjustment set for the %s holds %s, which the graph marks as adjusted.", effect, nameOrSet(a.Adjusted))
		p.Line("Remove the mark to see whether another set works.")
	case len(a.MinimalSets) == 0 && a.FrontDoor == nil:
		p.Line("No adjustment set or front-door set works for the %s.", effect)
		p.Line("It can be identified, but only by a longer formula of the do-calculus.")
	case len(a.MinimalSets) == 0 && len(a.FrontDoor) == 0:
		p.Line("No adjustment set would show that, since no observed variables separate them.")
	case len(a.MinimalSets) == 0:
		p.Line("No adjustment set works for the %s.", effect)
	case len(a.MinimalSets[0]) == 0:
		p.Line("No adjustment needed for the %s.", effect)
	case len(a.MinimalSets) == 1 && !a.Truncated:
		p.Line("To measure the %s, adjust for %s.", effect, nameSet(a.MinimalSets[0]))
	default:
		p.Line("To measure the %s, adjust for any one of these sets:", effect)
		for _, set := range a.MinimalSets {
			p.Line("  %s", nameSet(set))
		}
	}
	if len(a.MinimalSets) > 0 && len(a.Adjusted) > 0 {
		p.Line("The graph marks %s as adjusted, so every set holds that.", nameOrSet(a.Adjusted))
	}
	if a.Truncated {
		p.Line("The list stops at %s; raise --max-sets for more.", wording.Counted(len(a.MinimalSets), "set"))
	}
	if len(a.Optimal) > 0 {
		p.Line("Lowest variance: %s (adjusting for this gives the most precise estimate)", nameSet(a.Optimal))
	}
	if len(a.FrontDoor) > 0 {
		p.Line("Front-door set: %s (the effect can be measured through these, in two steps)", nameSet(a.FrontDoor))
	}
	return &p
}

func nameSet(names []string) string { return "{" + strings.Join(names, ", ") + "}" }

func nameOrSet(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return nameSet(names)
}
