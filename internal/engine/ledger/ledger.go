// Package ledger holds what traces show of each service's part in the violations of one
// invariant. A trace records who waited for whom and whose failure came first, so its blame
// is read off case by case, by packages latency and failures, and needs no fitted model.
package ledger

import (
	"cmp"
	"slices"

	"github.com/mtcause/mtcause/internal/base/stats"
	"github.com/mtcause/mtcause/internal/engine/evidence"
)

// A Ledger shares the violated traces among the services.
type Ledger struct {
	Invariant string
	// Checked counts the traces with a verdict.
	Checked, Violations int
	// State words what a service does wrong, as a state: "failed" or "slow".
	State string
	// Services holds the most to blame first.
	Services []*Service
	// FixOrder holds the suspects in the greedy order of repair.
	FixOrder []Step

	byName map[string]*Service
	shares map[string][]Share // by trace id
}

// A Service is one service's part in the violations.
type Service struct {
	Name string
	evidence.Measure
	// FixAlone is the number of violations that its repair would remove.
	FixAlone float64
	// Reason completes "blamed for …".
	Reason string
	// Cases counts the traces in which it is in the ledger's State, and Violated the
	// violations among them.
	Cases, Violated int
	// Examples has the ids of a few traces, those in which its share is largest.
	Examples []string
}

// A Step is a repair, with the violations that are left after it and those before it.
type Step struct {
	Service string
	Left    float64
}

// A Share is a service's part in one violation.
type Share struct {
	Service string
	Share   float64
	// Path, for a failure, leads from the service to the one that the request came in by.
	Path []string
}

// Enter lists the services, given their shares in each violated trace.
func (l *Ledger) Enter(services []*Service, shares map[string][]Share) {
	l.Services = services
	l.byName = map[string]*Service{}
	l.shares = shares
	slices.SortFunc(services, func(s, t *Service) int {
		return cmp.Or(cmp.Compare(t.Violations, s.Violations), cmp.Compare(t.Lead, s.Lead), cmp.Compare(s.Name, t.Name))
	})

	type example struct {
		id    string
		share float64
	}
	examples := map[string][]example{}
	for id, all := range shares {
		slices.SortFunc(all, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Service, b.Service)) })
		for _, s := range all {
			examples[s.Service] = append(examples[s.Service], example{id, s.Share})
		}
	}
	const mostExamples = 3
	for _, s := range services {
		l.byName[s.Name] = s
		all := examples[s.Name]
		slices.SortFunc(all, func(a, b example) int { return cmp.Or(cmp.Compare(b.share, a.share), cmp.Compare(a.id, b.id)) })
		s.Examples = []string{}
		for _, e := range all[:min(len(all), mostExamples)] {
			s.Examples = append(s.Examples, e.id)
		}
	}
}

// Measures returns the evidence about each service, or nil if there is no ledger.
func (l *Ledger) Measures() map[string]evidence.Measure {
	if l == nil {
		return nil
	}
	measures := map[string]evidence.Measure{}
	for _, s := range l.Services {
		measures[s.Name] = s.Measure
	}
	return measures
}

// Service returns the service of some name, or nil.
func (l *Ledger) Service(name string) *Service { return l.byName[name] }

// Shares returns those in a violated trace, the largest first. They add up to at most 1.
func (l *Ledger) Shares(traceID string) []Share { return l.shares[traceID] }

// Measure bounds the share of a service that has so much of the blame for some violations,
// and whose repair alone removes so many.
func Measure(share, alone float64, violations int) evidence.Measure {
	n := float64(max(violations, 1))
	return evidence.Measure{
		// As in Yates's correction, half a trace does not count.
		Least:      stats.Wilson(max(share-0.5, 0), n)[0],
		Most:       stats.Wilson(max(share, alone), n)[1],
		Violations: stats.Denoise(share),
	}
}

// OrderFixes repairs the suspects one by one, each time the one that leaves the fewest
// violations, and of equals the one with the most blame. For each of some candidates,
// removed gives the violations that go away if it is repaired after those that are mended.
func (l *Ledger) OrderFixes(removed func(mended map[string]bool, candidates []string) map[string]float64) {
	var waiting []string
	for _, s := range l.Services {
		if s.Status() == evidence.Suspect {
			waiting = append(waiting, s.Name)
		}
	}
	mended := map[string]bool{}
	for len(waiting) > 0 {
		gone := removed(mended, waiting)
		best := slices.MaxFunc(waiting, func(a, b string) int { return cmp.Compare(gone[a], gone[b]) })
		mended[best] = true
		waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == best })
		l.FixOrder = append(l.FixOrder, Step{best, stats.Denoise(float64(l.Violations) - gone[best])})
	}
}
