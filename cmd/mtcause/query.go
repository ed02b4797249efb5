package main

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/ask/query"
	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/internal/render/questions"
)

func init() { commands = append(commands, newQueryCommand) }

type queryFlags struct {
	analysisFlags
	do, given       []string
	memory, samples int
}

func newQueryCommand() *cobra.Command {
	var f queryFlags
	cmd := &cobra.Command{
		Use:   "query (NET.bif | LOG...) TARGET [--do X=x]... [--given Z=z]...",
		Short: "Ask what would happen if, of a network or a log",
		Long: `Print the chances of TARGET's states. --do forces a variable into a state, as a
repair or an experiment would; --given keeps only the cases in which it has that
state. The model is a BIF file, or the one that analyze fits to a log.`,
		Example: `  mtcause query logs.jsonl mirror --do style=off --given lighting=dark
  mtcause query net.bif segment --given mirror=violated`,
		Args: argCount(2, -1),
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.do, "do", nil, "force a variable into a state, as `name=state` (repeatable)")
	flags.StringArrayVar(&f.given, "given", nil, "observe a variable in a state, as `name=state` (repeatable)")
	flags.IntVar(&f.memory, "max-memory", 1024, "the `MiB` that an exact answer may take; past that it is sampled")
	flags.IntVar(&f.samples, "samples", 200_000, "the number of samples in that case")
	return cmd
}

func (f *queryFlags) run(cmd *cobra.Command, args []string) error {
	if f.memory < 1 || f.memory > 1<<30 {
		return fmt.Errorf("--max-memory is %d; give it in MiB, from 1 up", f.memory)
	}
	if f.samples < 1000 {
		return fmt.Errorf("--samples is %d; it must be 1000 or more", f.samples)
	}
	paths := args[:len(args)-1]
	ask := f.askLog
	if slices.ContainsFunc(paths, func(path string) bool { return isNetwork(cmd, path) }) {
		ask = f.askNetwork
	}
	answer, err := ask(cmd, paths, args[len(args)-1])
	if err != nil {
		return err
	}
	return printPage(cmd, answer, func() *page.Page { return questions.Query(answer) })
}

func (f *queryFlags) limits() bayesnet.Limits {
	return bayesnet.Limits{Memory: int64(f.memory) << 20, Samples: f.samples}
}

// bifStart matches the start of a BIF file's first block, after any comments.
var bifStart = regexp.MustCompile(`(?i)^(\s|//.*|/\*(?s:.*?)\*/)*(network|variable|probability)\b[^,\n]*\s*[{(]`)

// isNetwork goes by a file's name, and by the first bytes of standard input.
func isNetwork(cmd *cobra.Command, path string) bool {
	if path != "-" {
		return extension(strings.TrimSuffix(strings.ToLower(path), ".gz")) == ".bif"
	}
	in := textio.NewReader(cmd.InOrStdin())
	cmd.SetIn(in)
	head, err := textio.Head(in)
	if err != nil {
		return false
	}
	plain, err := textio.Gunzip(bytes.NewReader(head))
	if err != nil {
		return false
	}
	head, _ = textio.Head(textio.NewReader(plain)) // a gzipped head ends early
	return bifStart.Match(head)
}

func (f *queryFlags) askNetwork(cmd *cobra.Command, paths []string, target string) (*query.Answer, error) {
	if len(paths) > 1 {
		return nil, fmt.Errorf("unexpected argument %q; a query takes one network and one target", target)
	}
	var stray error
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"do", "given", "max-memory", "samples", "format"}, flag.Name) {
			stray = fmt.Errorf("--%s applies to a log, and %s is a network; leave it out", flag.Name, paths[0])
		}
	})
	if stray != nil {
		return nil, stray
	}
	n, err := parseFile(cmd, paths[0], bayesnet.ReadBIF)
	if err != nil {
		return nil, err
	}
	q, err := query.ReadQuestion(target, f.do, f.given, n.Variables())
	if err != nil {
		return nil, err
	}
	defer progress.Start(cmd.ErrOrStderr(), "answering").Stop()
	return query.OfNetwork(n, q, f.limits())
}

// askLog answers from the model that analyze fits to a log.
func (f *queryFlags) askLog(cmd *cobra.Command, paths []string, target string) (*query.Answer, error) {
	t, opts, err := f.load(cmd, paths)
	if err == nil {
		err = t.Ready()
	}
	if err != nil {
		return nil, err
	}
	// A mistake in the question is reported before the analysis, which may take long.
	q, err := query.ReadQuestion(target, f.do, f.given, t.Names())
	if err != nil {
		return nil, err
	}
	analysed := query.Analysis{Log: t, Graph: opts.Graph}
	if analysed.Invariant, err = q.Invariant(t); err != nil {
		return nil, err
	}
	if analysed.Result, err = analyse(cmd, t, opts); err != nil {
		return nil, err
	}
	defer progress.Start(cmd.ErrOrStderr(), "answering").Stop()
	return query.OfLog(cmd.Context(), analysed, q, f.limits())
}
