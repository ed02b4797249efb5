package rca

import "github.com/mtcause/mtcause/dag"

// Options holds what the user knows beyond the log. The zero value is ready to
// use.
type Options struct {
	// Graph fixes the arrows among the variables that it names.
	Graph *dag.Graph
	// Baselines maps a component to the state in which a repair holds it.
	Baselines map[string]string
	// Owned lists the invariants that belong to a component.
	Owned []Ownership
	// Progress, if set, is called from one goroutine at a time as invariants
	// are finished.
	Progress func(done, total int)
}

// Ownership says that a component has failed in every case that violates its
// own invariant. This holds for the analysis of every invariant but that one
// and those derived from it. Of its own invariant, the component gets the
// violations that no other explains.
type Ownership struct {
	Component string
	Invariant string
	// Derived lists the further invariants that the failure must not explain.
	Derived []string
}
