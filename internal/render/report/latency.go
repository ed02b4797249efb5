package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/engine/latency"
	"github.com/mtcause/mtcause/internal/render/picture"
	"github.com/mtcause/mtcause/rca"
)

// replayed reports whether an invariant's services are judged by replaying slow traces.
func replayed(res *analyze.Result, inv *rca.Invariant) bool {
	return res.Replay != nil && inv.Name == calltree.Latency
}

// leadWords is the vocabulary for the leads of some invariants. If slow traces are among
// them, it knows no states: a service leads there by its time, whether or not it fails.
func leadWords(res *analyze.Result, invariants ...*rca.Invariant) vocabulary {
	if slices.ContainsFunc(invariants, func(inv *rca.Invariant) bool { return replayed(res, inv) }) {
		return nil
	}
	return wordsOf(res)
}

// addReplay says by how much a service is slow, where, and what its repair is worth.
func (a *answer) addReplay(res *analyze.Result, inv *rca.Invariant, name string) {
	if !replayed(res, inv) || res.Replay.Delay(name) == nil {
		return
	}
	s := res.Replay.Delay(name)
	how := name + " is " + wording.Milliseconds(s.ChangeMS) + " slower in the slow requests"
	if s.Assumed {
		how = name + " takes " + wording.Milliseconds(s.ChangeMS) + " of the slow requests"
	}
	a.add("%s%s; %s.", how, mostlyIn(s.Change), mending(s.FixAlone, res.Replay.Violations, res.Replay.Window.Limit))
}

func mostlyIn(c latency.Change) string {
	if c.Operation == nil {
		return ""
	}
	return ", most of all in " + c.Place()
}

func mending(gain, slow int, limit time.Duration) string {
	return fmt.Sprintf("mending it would bring %s of %s under %s", wording.Count(gain),
		wording.Counted(slow, "slow request"), wording.Milliseconds(limit.Seconds()*1000))
}

// slowWithoutSuspect is the answer when no service is shown to be behind the slow traces.
func slowWithoutSuspect(res *analyze.Result, inv *rca.Invariant) answer {
	best := slices.DeleteFunc(analyze.Having(inv, rca.Unclear), func(c *rca.Component) bool {
		return c.Rank > 1 || value(c.Influence) == 0
	})
	if len(best) == 0 {
		return answer{"No suspect: with every service as fast as in the other requests, most of these would still be slow.",
			append(factorHint(res, inv), sentence{Text: "Look at how many calls they make."})}
	}
	a := leadWords(res, inv).noSuspect(names(best), len(inv.Ranking))
	a.addReplay(res, inv, best[0].Component)
	a.caution(res.Warnings, best[0].Component, inv.Name)
	return a
}

// pictureOf draws the locations, or the call graph if traces are slow, or else the causal
// graph. That also serves where the blame goes to a component that is no service.
func pictureOf(res *analyze.Result, title string) *picture.Picture {
	if len(res.Locations) > 0 {
		return codePicture(res.Locations, title)
	}
	if calls := slowCalls(res, title); calls != nil {
		return calls
	}
	return picture.New(res, title, headlined(res), false)
}

// slowCalls is the call graph with each service's delay, or nil where that does not serve.
func slowCalls(res *analyze.Result, title string) *picture.Picture {
	if res.Replay == nil || res.Replay.Violations == 0 {
		return nil
	}
	where := analyze.SuspectIn(res.Violated())
	var services []picture.Node
	for _, o := range res.Ranking {
		s := res.Replay.Delay(o.Component)
		if s == nil && len(where[o.Component]) > 0 {
			return nil
		} else if s == nil {
			continue
		}
		n := picture.Node{Name: o.Component, Suspect: len(where[o.Component]) > 0}
		n.Share = value(o.Violations) / float64(res.Violations())
		var details []string
		for _, invariant := range where[o.Component] {
			if invariant == calltree.Latency {
				invariant = signed(s.ChangeMS)
			}
			details = append(details, invariant)
		}
		if !n.Suspect && s == res.Replay.Delays[0] && res.Replay.Services[0].Violations > 0 {
			details = []string{signed(s.ChangeMS), "only a lead"}
		} else if !n.Suspect && s.Traces > 0 {
			details = []string{signed(s.ChangeMS)}
		}
		n.Detail = wording.List(details, "·", 2)
		services = append(services, n)
	}
	return picture.CallGraph(services, res.Replay.Window.Calls, title, headlined(res))
}

func signed(ms float64) string {
	if ms > 0 {
		return "+" + wording.Milliseconds(ms)
	}
	return wording.Milliseconds(ms)
}
