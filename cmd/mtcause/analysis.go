package main

import (
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// analysisFlags are the flags of every command that analyses a log.
type analysisFlags struct {
	configFlags
	graphPath string
	baselines []string

	// graph is read once, since a command may load two logs.
	graph *dag.Graph
	// composite is set by read, and nil unless the config has parts.
	composite *derive.Composite
}

func (f *analysisFlags) register(cmd *cobra.Command) {
	f.configFlags.register(cmd)
	cmd.Flags().StringVar(&f.graphPath, "graph", "", "a DOT or dagitty `file` that fixes the arrows among the variables it names")
	cmd.Flags().StringArrayVar(&f.baselines, "baseline", nil, "hold a component in this state when it is repaired, as `name=state` (repeatable)")
}

// load returns the table, with its derived invariants, and the options for it.
func (f *analysisFlags) load(cmd *cobra.Command, paths []string) (*logs.Table, rca.Options, error) {
	derived, err := f.read(cmd, paths)
	if err != nil {
		return nil, rca.Options{}, err
	}
	opts, err := f.options(derived, derived.Table)
	return derived.Table, opts, err
}

func (f *analysisFlags) read(cmd *cobra.Command, paths []string) (_ *derive.Result, err error) {
	if f.graph == nil && cmd.Flags().Changed("graph") {
		if f.graph, err = readGraphBeside(cmd, f.graphPath, paths); err != nil {
			return nil, err
		}
	}
	derived, err := f.derive(cmd, paths, f.graph)
	if err != nil {
		return nil, err
	}
	f.composite = derived.Composite
	spareMemory(derived.Table)
	return derived, nil
}

// spareMemory collects garbage sooner for a large log. Its heap holds few
// pointers, so that costs almost no time.
func spareMemory(t *logs.Table) {
	const manyCells = 10_000_000
	if t.Rows()*len(t.Columns()) > manyCells && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40)
	}
}

// options gives those for a log. What the graph or a baseline names is no mistake
// if the other log has it, since components come and go between two runs. A log
// that stands alone is its own other.
func (f *analysisFlags) options(derived *derive.Result, other *logs.Table) (opts rca.Options, err error) {
	opts.Owned = derived.Owned
	if f.graph != nil {
		opts.Graph = f.graph.Clone()
		for _, name := range other.Names() {
			if f.graph.Has(name) && derived.Table.Column(name) == nil {
				opts.Graph.Hide(name)
			}
		}
	}
	opts.Baselines, err = f.chosenBaselines(derived.Table, other)
	return opts, err
}

// chosenBaselines takes a component's baseline from a flag, or else the config.
func (f *analysisFlags) chosenBaselines(t, other *logs.Table) (map[string]string, error) {
	chosen, flagged := map[string]string{}, map[string]bool{}
	choose := func(name, state string) error {
		spelt, err := baselineState(t, name, state)
		if err == nil {
			chosen[name] = spelt
		} else if _, elsewhere := baselineState(other, name, state); elsewhere == nil {
			return nil
		}
		return err
	}
	for _, pair := range f.baselines {
		name, state, ok := cutBaseline(t, pair)
		if !ok {
			return nil, fmt.Errorf("--baseline %q: write it as name=state, such as cache=skipped", pair)
		}
		if err := choose(name, state); err != nil {
			return nil, fmt.Errorf("--baseline %q: %w", pair, err)
		}
		flagged[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(f.config.Baselines)) {
		if b := f.config.Baselines[name]; !flagged[name] {
			if err := choose(name, b.State); err != nil {
				return nil, b.At.Errorf("%w", err)
			}
		}
	}
	return chosen, nil
}

// cutBaseline splits name=state, where either side may hold a "=" of its own.
func cutBaseline(t *logs.Table, pair string) (name, state string, ok bool) {
	for i := range len(pair) {
		if pair[i] == '=' && t.Column(pair[:i]) != nil {
			return pair[:i], pair[i+1:], true
		}
	}
	name, state, ok = strings.Cut(pair, "=")
	return strings.TrimSpace(name), state, ok
}

// baselineState returns a state as the table spells it.
func baselineState(t *logs.Table, name, state string) (string, error) {
	c := t.Column(name)
	if c == nil || c.Role() != logs.Component {
		return "", fmt.Errorf("the log has no component %q%s", name, suggest.Hint(name, t.Names(logs.Component)))
	}
	usable := slices.DeleteFunc(slices.Clone(c.States()), func(s string) bool { return s == logs.Failed })
	switch i := c.Find(state); {
	case i == logs.NotLogged:
		return "", fmt.Errorf("%q is never %q in the log%s", name, state, suggest.Hint(state, usable))
	case c.States()[i] == logs.Failed:
		return "", fmt.Errorf("a repair cannot hold %q in a failure%s", name, suggest.Hint("", usable))
	default:
		return c.States()[i], nil
	}
}
