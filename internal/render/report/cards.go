package report

import (
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/rca"
)

// card gathers what the web page knows about one component.
type card struct {
	link
	Status rca.Status
	// detailed has a line for each invariant with something to say, and others
	// names the rest by the component's status in them.
	detailed []string
	others   map[rca.Status][]string
}

// Cards describes the components that the page has linked so far.
func (p *webPage) Cards() []*card {
	var cards []*card
	byName := map[string]*card{}
	for _, o := range p.Result.Ranking {
		if p.anchors[o.Component] != "" {
			byName[o.Component] = &card{link: p.link(o.Component), Status: o.Status, others: map[rca.Status][]string{}}
			cards = append(cards, byName[o.Component])
		}
	}
	for _, f := range p.Panels {
		for i := range f.Ranking {
			c := &f.Ranking[i]
			switch card := byName[c.Component]; {
			case card == nil:
			case c.Status == rca.Suspect && len(card.detailed) < short.rows,
				f.Remark(c) != "" && len(card.detailed) < shownAtOnce:
				card.detailed = append(card.detailed, f.Name+": "+f.verdictOn(c))
			default:
				card.others[c.Status] = append(card.others[c.Status], f.Name)
			}
		}
	}
	return cards
}

func (c *card) Lines() []string {
	lines := c.detailed
	for _, status := range []rca.Status{rca.Suspect, rca.Unclear, rca.Cleared, rca.Unassessable} {
		if list := c.others[status]; len(list) > 0 {
			lines = append(lines, wording.List(list, "and", short.leads)+": "+picture.StatusLabel(status)+".")
		}
	}
	return lines
}

// verdictOn says all that one invariant shows about a suspect, or a component
// with a remark.
func (f finding) verdictOn(c *rca.Component) string {
	if c.Status != rca.Suspect {
		return picture.StatusLabel(c.Status) + "; " + f.Remark(c) + "."
	}
	s := wholePercent(value(c.Share)) + " of the blame"
	if c.BlamedFor != "" {
		s += ", for " + c.BlamedFor
	}
	s += ". " + verb(c.Protective) + " it alone: " + gain(f.Invariant, c) + "."
	if c.BaselineBy != nil || isVariant(c.Baseline) {
		s += " It is best as " + bestState(c) + "."
	}
	if when := f.words.failsWhen(c); when != "" {
		s += " It fails by itself " + when + "."
	}
	if len(c.SameAs) > 0 {
		s += " The log cannot tell it from " + wording.List(c.SameAs, "and", long.names) + "."
	}
	return s
}
