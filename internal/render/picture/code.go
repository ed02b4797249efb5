package picture

import (
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// Lead is a function that may hold a fault, and the failures that this would explain.
type Lead struct {
	// Failures has no name if there are none.
	Function, Failures Node
	// SameFailures is equal for the leads that share their Failures.
	SameFailures int
}

// Code shows some leads, the likeliest first, and counts the others.
func Code(leads []Lead, others int, title string) *Picture {
	b := &builder{Picture: Picture{Title: title, subject: code}}
	failures := map[int]int{}
	for _, lead := range leads {
		lead.Function.Kind, lead.Function.Suspect = Component, true
		function := len(b.Nodes)
		b.Nodes = append(b.Nodes, lead.Function)
		if lead.Failures.Name == "" {
			continue
		}
		if _, drawn := failures[lead.SameFailures]; !drawn {
			failures[lead.SameFailures] = len(b.Nodes)
			lead.Failures.Kind = Invariant
			b.Nodes = append(b.Nodes, lead.Failures)
		}
		b.Arrows = append(b.Arrows, Arrow{From: function, To: failures[lead.SameFailures]})
	}

	var names []string
	for _, n := range b.Nodes {
		names = append(names, n.Name)
	}
	slices.Sort(names)
	labels := wording.Labels(slices.Compact(names), nameColumns)
	for i, n := range b.Nodes {
		b.Nodes[i].label = labels[n.Name]
	}
	b.leaveOut(ifAny(others, "less likely location"))
	return &b.Picture
}
