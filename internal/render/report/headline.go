package report

import (
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

// A fix is a suspect's repair, as the answer or a step of the fix order names it.
type fix struct {
	component string
	// sameAs holds the components that the log cannot tell from it.
	sameAs     []string
	protective bool
}

func fixOf(c *rca.Component) fix { return fix{c.Component, c.SameAs, c.Protective} }

func (x fix) names() []string { return append([]string{x.component}, x.sameAs...) }

// subject gives "cache or zip", and spells out at most limit names.
func (x fix) subject(limit int) string { return wording.List(x.names(), "or", limit) }

// start gives "start with cache or zip".
func (x fix) start() string {
	if x.protective {
		return "start by turning on " + x.subject(inASentence)
	}
	return "start with " + x.subject(inASentence)
}

// inASentence is the most names that an answer spells out in one list.
const inASentence = 3

// A standing is a component's place in a ranking, for one invariant or for all.
type standing struct {
	component string
	rank      int
	status    rca.Status
}

// rivals keeps those of a ranking that are not cleared and stand above a fix, apart
// from the components that it names itself.
func (x fix) rivals(ranking []standing) []standing {
	own := ranking[slices.IndexFunc(ranking, func(s standing) bool { return s.component == x.component })]
	return slices.DeleteFunc(ranking, func(s standing) bool {
		return s.rank >= own.rank || s.status == rca.Cleared || slices.Contains(x.sameAs, s.component)
	})
}

// rivalsIn lists the rivals of c in an invariant's ranking, best first.
func rivalsIn(inv *rca.Invariant, c *rca.Component) []standing {
	ranking := make([]standing, len(inv.Ranking))
	for i, other := range inv.Ranking {
		ranking[i] = standing{other.Component, other.Rank, other.Status}
	}
	return fixOf(c).rivals(ranking)
}

// leadsAmong names the first rivals that are no suspects. They get a row beside the
// suspects, and are few enough to leave room for those.
func leadsAmong(rivals []standing) (leads []string) {
	for _, r := range rivals {
		if r.status != rca.Suspect && len(leads) < inASentence {
			leads = append(leads, r.component)
		}
	}
	return leads
}

// headline says what to repair, and to what effect. It is "Fix … first" only for a
// fix without rivals. Otherwise it opens with the top of the ranking, so that it
// agrees with the table as well as with the fix order.
func (v vocabulary) headline(x fix, effect string, rivals []standing) answer {
	var top []string
	for _, r := range rivals {
		if r.rank == rivals[0].rank && (r.status == rca.Suspect) == (rivals[0].status == rca.Suspect) {
			top = append(top, r.component)
		}
	}
	var a answer
	switch {
	case len(rivals) == 0:
		a.Lead = fmt.Sprintf("%s %s first: %s.", verb(x.protective), x.subject(inASentence), effect)
	case rivals[0].status == rca.Suspect:
		a.Lead = fmt.Sprintf("Most blame goes to %s, but %s: %s.", wording.List(top, "and", inASentence), x.start(), effect)
	default:
		a.Lead = fmt.Sprintf("%s Of the suspects, %s: %s.", v.bestLeads(top), x.start(), effect)
		a.add("A lead ranks higher, but the log cannot show that it is to blame.")
	}
	if len(x.sameAs) > 0 {
		whom := "them"
		if len(rivals) > 0 {
			whom = wording.List(x.names(), "and", inASentence)
		}
		a.add("The log cannot tell %s apart: run them separately to see which it is.", whom)
	}
	return a
}

// bestLeads names the leads that tie for the first place.
func (v vocabulary) bestLeads(best []string) string {
	opening, failing := "The best lead is ", ", which fails in every case"
	if len(best) > 1 {
		opening, failing = "The best leads are ", ", which fail in every case"
	}
	if !v.alwaysFail(best) {
		failing = ""
	}
	return opening + wording.List(best, "and", inASentence) + failing + "."
}

// noSuspect is the answer when some leads tie for the first place among so many.
func (v vocabulary) noSuspect(best []string, among int) answer {
	const unsure = "the log cannot tell which component is to blame."
	switch {
	case v.alwaysFail(best):
		return newAnswer("No suspect yet. "+v.bestLeads(best),
			"The log cannot measure a failure that is always there: mend it, or add cases without it.")
	case len(best) == 1:
		return newAnswer("No suspect yet. "+v.bestLeads(best), "That is only a lead: "+unsure)
	case len(best) < among && len(best) <= inASentence:
		return newAnswer("No suspect yet. "+v.bestLeads(best), "Each is only a lead: "+unsure)
	}
	return answer{Lead: "No suspect: " + unsure}
}

func verb(protective bool) string {
	if protective {
		return "Turn on"
	}
	return "Fix"
}
