package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/flow"
	"github.com/mtcause/mtcause/logs"
)

// mostPaths is how many paths are drawn, at most, unless --cases says otherwise.
const mostPaths = 1000

// Flow holds the JSON keys of a plan over a flow graph.
type Flow struct {
	Paths       *big.Int `json:"paths"`
	PMin        float64  `json:"p_min"`
	PMinUniform float64  `json:"p_min_uniform"`
	// Quality is that of the plan's cases. Needed cases would reach --quality.
	Quality float64            `json:"quality"`
	Needed  *big.Int           `json:"needed"`
	Weights map[string]float64 `json:"weights"`
}

func (f *planFlags) planFlow(cmd *cobra.Command, _ []string) (*planned, error) {
	switch given := cmd.Flags().Changed; {
	case !(f.quality > 0 && f.quality < 1):
		return nil, fmt.Errorf("--quality %v: choose a chance above 0 and below 1, such as 0.99", f.quality)
	case given("max-length") && f.paths.MaxLength < 1:
		return nil, fmt.Errorf("--max-length %d: choose 1 or more edges", f.paths.MaxLength)
	case given("element") && f.cover.value == flow.Paths:
		return nil, errors.New("--element names a node or an edge: choose --cover nodes or --cover edges")
	}
	graph, err := parseFile(cmd, f.flow, flow.Parse)
	if err != nil {
		return nil, err
	}
	f.paths.Cover, f.paths.Forbidden = f.cover.value, f.forbidden
	d, err := flow.New(graph, f.paths)
	if err != nil {
		return nil, err
	}
	needed, n := d.Needed(f.quality), mostPaths
	if needed.Cmp(big.NewInt(mostPaths)) < 0 {
		n = int(needed.Int64())
	}
	n = cmp.Or(f.cases, n)
	if err := checkPlanSize(n, len(graph.Nodes)+f.paths.MaxLength); err != nil {
		return nil, err
	}
	switches, err := f.switches(graph)
	if err != nil {
		return nil, err
	}
	p := &planned{Plan: plan.New(), Flow: &Flow{d.Paths, d.PMin, d.PMinUniform, d.Quality(n), needed, map[string]float64{}}}
	for i, name := range d.Elements {
		p.Weights[name] = d.Weights[i]
	}
	paths := d.Draw(n, f.rand())
	for _, path := range paths {
		p.Cases = append(p.Cases, pathCase(path, switches))
	}
	p.Warn("missed", "By chance, no case of this plan covers %s. Raise --cases or --quality, or try another --seed.", d.Missed(paths))
	if f.space != nil && f.space.Allows != nil {
		p.Warn("constraints-unused", "Paths are drawn without the constraints of %s, and `run` refuses a plan that breaks them. State them with --forbid.", []string{f.experiment})
	}
	p.Warn("unreachable", "No path covers %s, so p_min leaves that out. Raise --max-length, drop a --forbid, or check the arrows.", d.Unreachable)
	f.describeFlow(p, d)
	return p, nil
}

// switches returns the nodes that stand for components: all, or else those that
// the experiment can switch on and off.
func (f *planFlags) switches(g *flow.Graph) ([]string, error) {
	if f.space == nil {
		return g.Nodes, nil
	}
	var names []string
	for _, v := range f.space.Variables {
		if !v.Factor && slices.Contains(g.Nodes, v.Name) && slices.Contains(v.States, logs.OK) && slices.Contains(v.States, logs.Skipped) {
			names = append(names, v.Name)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s can switch no node of %s on and off: give its components the nodes' names, and the states [false, true]", f.experiment, f.flow)
	}
	return names, nil
}

func pathCase(path flow.Path, switches []string) plan.Case {
	c := plan.NewCase("any path")
	if path.Through != "" {
		c.Reason = "cover " + path.Through
	}
	for _, name := range switches {
		c.Components[name] = logs.Skipped
	}
	for _, node := range path.Nodes {
		if c.Components[node] != "" {
			c.Components[node] = logs.OK
		}
	}
	if c.Path = path.Nodes; slices.ContainsFunc(path.Labels, func(label string) bool { return label != "" }) {
		c.Labels = path.Labels
	}
	return c
}

func (f *planFlags) describeFlow(p *planned, d *flow.Design) {
	element := f.cover.value[:len(f.cover.value)-1]
	p.heading = fmt.Sprintf("%s from %s to %s", countedBig(d.Paths, "path"), wording.List(d.Entries, "or", 3), wording.List(d.Exits, "or", 3))
	least := fmt.Sprintf("One case covers each %s with chance p_min = %.4g or more", element, d.PMin)
	if d.PMinUniform < d.PMin {
		least += fmt.Sprintf(" (%.4g with equal weights)", d.PMinUniform)
	}
	reached := fmt.Sprintf("%.6g", p.Quality)
	if reached == "1" && d.PMin < 1 {
		reached = "above 0.999999"
	}
	p.sentences = []string{least + ".", fmt.Sprintf("Quality %s needs %s. This plan has %s, for quality %s.",
		strconv.FormatFloat(f.quality, 'f', -1, 64), countedBig(p.Needed, "case"), wording.Count(len(p.Cases)), reached)}
	if f.cases == 0 && p.Needed.Cmp(big.NewInt(mostPaths)) > 0 {
		p.Warn("short-plan", "The plan stops at %s cases, short of the quality. Raise --cases, or cover less with --cover or --element.", []string{wording.Count(mostPaths)})
	}
}

func countedBig(n *big.Int, noun string) string {
	if n.BitLen() < 50 {
		return wording.Counted(n.Int64(), noun)
	}
	return "about " + new(big.Float).SetInt(n).Text('e', 2) + " " + noun + "s"
}
