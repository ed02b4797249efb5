package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/ingest/config"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
)

// configFlags are logFlags and --config. Before the command runs, the config sets
// each of its flags that the command line did not.
type configFlags struct {
	logFlags
	configPath string
	config     config.Config
	// typed holds the flags of the command line, without those that the config sets.
	typed []string
}

func (f *configFlags) register(cmd *cobra.Command) {
	f.logFlags.register(cmd)
	cmd.Flags().StringVar(&f.configPath, "config", "",
		"a YAML `file` of flags, baselines, tolerances and derived invariants")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return f.configure(cmd) }
}

func (f *configFlags) configure(cmd *cobra.Command) error {
	f.typed = typedFlags(cmd)
	if !cmd.Flags().Changed("config") {
		return nil
	}
	c, err := config.Read(f.configPath)
	if err != nil {
		return err
	}
	f.config = *c
	f.Tolerances = c.Tolerances
	for _, setting := range c.Flags {
		flag := cmd.Flags().Lookup(setting.Name)
		forAnother := setting.Only != "" && setting.Only != cmd.Name()
		if forAnother || flag == nil || flag.Changed {
			continue
		}
		for _, value := range setting.Values {
			if err := cmd.Flags().Set(setting.Name, value); err != nil {
				return setting.At.Errorf("%w", err)
			}
		}
	}
	return nil
}

// load reads logs and adds the config's derived invariants. The graph, which may
// be nil, orders the parts of a composite invariant.
func (f *configFlags) load(cmd *cobra.Command, paths []string, graph *dag.Graph) (*logs.Table, error) {
	derived, err := f.derive(cmd, paths, graph)
	if err != nil {
		return nil, err
	}
	return derived.Table, nil
}

func (f *configFlags) derive(cmd *cobra.Command, paths []string, graph *dag.Graph) (*derive.Result, error) {
	var window *calltree.Window
	f.KeepTraces = func(w *calltree.Window) { window = w }
	t, err := f.logFlags.load(cmd, paths)
	if err != nil {
		return nil, err
	}
	derived, err := derive.Apply(t, f.config.Rules, graph)
	if err != nil {
		return nil, err
	}
	derived.Traces = window
	for _, note := range slices.Concat(f.config.IdleTolerances(t), derived.Notes) {
		fmt.Fprintln(cmd.ErrOrStderr(), "mtcause: warning:", wording.Line(note))
	}
	return derived, nil
}
