package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/logs"
)

// logFlags are the flags of every command that reads a log. The promoted fields,
// such as Tolerances, may also be set from a config before load.
type logFlags struct {
	ingest.Options
	decimal, spans choice
}

func (f *logFlags) register(cmd *cobra.Command) {
	f.decimal = choice{value: "auto", allowed: []string{"auto", "point", "comma"}}
	f.spans = choice{value: "service", allowed: []string{"service", "name"}}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Invariants, "invariant", nil, "the `column` that holds verdicts (repeatable; * and ? match)")
	flags.StringArrayVar(&f.Factors, "factor", nil, "a `column` that describes the input, and is never blamed (repeatable)")
	flags.StringArrayVar(&f.Components, "component", nil, "a `column` to keep as a component, whatever it looks like (repeatable)")
	flags.StringArrayVar(&f.Covered, "covered", nil, "a `column` that says whether a unit of code ran (repeatable)")
	flags.StringArrayVar(&f.Ignore, "ignore", nil, "a `column` to leave out (repeatable)")
	flags.StringArrayVar(&f.Violated, "violated", nil, "a `verdict` that means violated (repeatable)")
	flags.StringArrayVar(&f.Held, "held", nil, "a `verdict` that means held (repeatable)")
	flags.StringVar(&f.Path, "path", "", "take components from each file's path, by a `pattern` such as 'test-{os}-{go}'")
	flags.Var(&f.decimal, "decimal", "the decimal mark in CSV")
	flags.StringVar(&f.Encoding, "encoding", "", "the code `page` of tables that are not in UTF-8, such as windows-1252")
	flags.BoolVar(&f.SeparateFiles, "separate-files", false, "do not merge the event lines of different files")
	flags.BoolVar(&f.SkipBadLines, "skip-bad-lines", false, "skip and count bad lines, rather than stop")
	flags.Var(&f.spans, "spans-by", "what makes a span's component in a trace")
	flags.DurationVar(&f.Traces.MaxLatency, "max-latency", 0, "a trace that takes longer, such as 500ms, violates the invariant \"latency\"")
}

// load reads files, folders and "-" into one table, which may lack verdicts or
// components; see logs.Table.Ready.
func (f *logFlags) load(cmd *cobra.Command, paths []string) (*logs.Table, error) {
	if f.Traces.MaxLatency < 0 {
		return nil, fmt.Errorf("--max-latency %v is negative; give a duration such as 500ms", f.Traces.MaxLatency)
	}
	meter := progress.Start(cmd.ErrOrStderr(), "reading")
	defer meter.Stop()
	opts := f.Options
	opts.Stdin = cmd.InOrStdin()
	opts.Progress = meter.Set
	opts.Traces.BySpan = opts.Traces.BySpan || f.spans.value == "name"
	if mark, ok := map[string]rune{"point": '.', "comma": ','}[f.decimal.value]; ok {
		opts.Decimal = mark
	}
	return ingest.Load(cmd.Context(), paths, opts)
}
