package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/render/progress"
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
}

func (f *analysisFlags) register(cmd *cobra.Command) {
	f.configFlags.register(cmd)
	cmd.Flags().StringVar(&f.graphPath, "graph", "",
		"a DOT or dagitty `file` that fixes the arrows among the variables it names")
	cmd.Flags().StringArrayVar(&f.baselines, "baseline", nil,
		"the state that counts as a component's repair, as `name=state` (repeatable)")
}

// load returns the table, with its derived invariants, and the options for it.
func (f *analysisFlags) load(cmd *cobra.Command, paths []string) (*logs.Table, rca.Options, error) {
	derived, err := f.read(cmd, paths)
	if err != nil {
		return nil, rca.Options{}, err
	}
	opts, err := f.settings().Options(derived, derived.Table)
	return derived.Table, opts, err
}

// read returns the log with its derived invariants, and reads the graph if it is the first.
func (f *analysisFlags) read(cmd *cobra.Command, paths []string) (_ *derive.Result, err error) {
	if f.graph == nil && cmd.Flags().Changed("graph") {
		f.graph, err = readGraphBeside(cmd, f.graphPath, paths)
		if err != nil {
			return nil, err
		}
	}
	derived, err := f.derive(cmd, paths, f.graph)
	if err != nil {
		return nil, err
	}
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

// settings is complete once a log is read.
func (f *analysisFlags) settings() analyze.Settings {
	return analyze.Settings{Graph: f.graph, FlagBaselines: f.baselines, ConfigBaselines: f.config.Baselines}
}

// start gives the settings for an analysis that shows its progress until stop is called.
func (f *analysisFlags) start(cmd *cobra.Command) (settings analyze.Settings, stop func()) {
	meter := progress.Start(cmd.ErrOrStderr(), "analysing")
	settings = f.settings()
	settings.Progress = meter.SetSteps
	return settings, meter.Stop
}

// analyse runs the analysis alone, and shows its progress.
func analyse(cmd *cobra.Command, table *logs.Table, opts rca.Options) (*rca.Result, error) {
	meter := progress.Start(cmd.ErrOrStderr(), "analysing")
	defer meter.Stop()
	opts.Progress = meter.SetSteps
	return rca.Analyze(cmd.Context(), table, opts)
}
