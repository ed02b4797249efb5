package flow

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
)

// mostPaths is the most paths that are drawn unless a number is asked for. It was
// chosen by hand.
const mostPaths = 1000

// Request says which paths to plan, and how many.
type Request struct {
	Options
	// Quality, between 0 and 1, is the least chance with which each element is to be covered.
	Quality float64
	// Cases is the size of the plan, or 0 for as many as Quality needs.
	Cases int
	Rand  *rand.Rand
	// Space is what an experiment can set, or nil if every node is a switch.
	Space *plan.Space
	// GraphFile and ExperimentFile are the names that messages use.
	GraphFile, ExperimentFile string
}

// Result is a plan of paths.
type Result struct {
	*plan.Plan
	Paths       *big.Int `json:"paths"`
	PMin        float64  `json:"p_min"`
	PMinUniform float64  `json:"p_min_uniform"`
	// Quality is that of the plan's cases. Needed cases would reach the requested one.
	Quality float64            `json:"quality"`
	Needed  *big.Int           `json:"needed"`
	Weights map[string]float64 `json:"weights"`

	Request Request `json:"-"`
	Design  *Design `json:"-"`
}

// Plan draws paths through a graph. A case runs the nodes of its path, and skips the others.
func Plan(g *Graph, req Request) (*Result, error) {
	d, err := New(g, req.Options)
	if err != nil {
		return nil, err
	}
	needed := d.Needed(req.Quality)
	tooMany := needed.Cmp(big.NewInt(mostPaths)) > 0
	n := cmp.Or(req.Cases, mostPaths)
	if req.Cases == 0 && !tooMany {
		n = int(needed.Int64())
	}
	if err := plan.CheckSize(n, len(g.Nodes)+req.MaxLength); err != nil {
		return nil, err
	}
	switches := switchable(g, req.Space)
	if switches == nil {
		return nil, fmt.Errorf("%s can switch no node of %s on and off: give its components the nodes' names, and the states [false, true]",
			req.ExperimentFile, req.GraphFile)
	}

	r := &Result{
		Plan: plan.New(), Request: req, Design: d, Weights: map[string]float64{},
		Paths: d.Paths, PMin: d.PMin, PMinUniform: d.PMinUniform, Quality: d.Quality(n), Needed: needed,
	}
	for i, name := range d.Elements {
		r.Weights[name] = d.Weights[i]
	}
	paths := d.Draw(n, req.Rand)
	for _, path := range paths {
		r.Cases = append(r.Cases, path.asCase(switches))
	}

	missed := d.Missed(paths)
	r.Warnings.AddIfAny("missed", missed, "By chance, no case of this plan covers %s. Raise --cases or --quality, or try another --seed.",
		wording.List(missed, "and", 5))
	if req.Space != nil && req.Space.Allows != nil {
		r.Warnings.Add("constraints-unused", nil, "Paths are drawn without the constraints of %s, and `run` refuses a plan that breaks them. State them with --forbid.",
			req.ExperimentFile)
	}
	r.Warnings.AddIfAny("unreachable", d.Unreachable, "No path covers %s, so p_min leaves that out. Raise --max-length, drop a --forbid, or check the arrows.",
		wording.List(d.Unreachable, "and", 5))
	if req.Cases == 0 && tooMany {
		r.Warnings.Add("short-plan", nil, "The plan stops at %s cases, short of the quality. Raise --cases, or cover less with --cover or --element.",
			wording.Count(mostPaths))
	}
	return r, nil
}

// switchable returns the nodes that stand for components: all, or else those that
// a space can switch on and off.
func switchable(g *Graph, space *plan.Space) (names []string) {
	if space == nil {
		return g.Nodes
	}
	for _, v := range space.Variables {
		if v.Off() >= 0 && slices.Contains(v.States, logs.OK) && slices.Contains(g.Nodes, v.Name) {
			names = append(names, v.Name)
		}
	}
	return names
}

func (p Path) asCase(switches []string) plan.Case {
	c := plan.NewCase("any path")
	if p.Through != "" {
		c.Reason = "cover " + p.Through
	}
	for _, name := range switches {
		c.Components[name] = logs.Skipped
	}
	for _, node := range p.Nodes {
		if c.Components[node] != "" {
			c.Components[node] = logs.OK
		}
	}
	c.Path = p.Nodes
	if cmp.Or(p.Labels...) != "" {
		c.Labels = p.Labels
	}
	return c
}
