package main

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/progress"
	"github.com/mtcause/mtcause/logs"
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
		Example: "  mtcause query logs.jsonl mirror --do style=off --given lighting=dark\n  mtcause query net.bif segment --given mirror=violated",
		Args:    argCount(2, -1),
		RunE:    f.run,
	}
	f.register(cmd)
	cmd.Flags().StringArrayVar(&f.do, "do", nil, "force a variable into a state, as `name=state` (repeatable)")
	cmd.Flags().StringArrayVar(&f.given, "given", nil, "observe a variable in a state, as `name=state` (repeatable)")
	cmd.Flags().IntVar(&f.memory, "max-memory", 1024, "the `MiB` that an exact answer may take; past that it is sampled")
	cmd.Flags().IntVar(&f.samples, "samples", 200_000, "the number of samples in that case")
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
	a := &queryAnswer{Target: args[len(args)-1], Warnings: []logs.Warning{}}
	ask := f.askLog
	if slices.ContainsFunc(paths, func(path string) bool { return isNetwork(cmd, path) }) {
		ask = f.askNetwork
	}
	if err := ask(cmd, paths, a); err != nil {
		return err
	}
	return printResult(cmd, a, a.text)
}

// bifStart matches the start of a BIF file's first block, after any comments.
var bifStart = regexp.MustCompile(`(?i)^(\s|//.*|/\*(?s:.*?)\*/)*(network|variable|probability)\b[^,\n]*\s*[{(]`)

// isNetwork goes by a file's name, and by the first bytes of standard input.
func isNetwork(cmd *cobra.Command, path string) bool {
	if path != "-" {
		return strings.EqualFold(filepath.Ext(path), ".bif")
	}
	in := textio.NewReader(cmd.InOrStdin())
	cmd.SetIn(in)
	head, err := textio.Head(in)
	return err == nil && bifStart.Match(head)
}

func (f *queryFlags) askNetwork(cmd *cobra.Command, paths []string, a *queryAnswer) error {
	if len(paths) > 1 {
		return fmt.Errorf("unexpected argument %q; a query takes one network and one target", a.Target)
	}
	var stray error
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"do", "given", "max-memory", "samples", "format"}, flag.Name) {
			stray = fmt.Errorf("--%s applies to a log, and %s is a network; leave it out", flag.Name, paths[0])
		}
	})
	if stray != nil {
		return stray
	}
	n, err := parseFile(cmd, paths[0], bayesnet.ReadBIF)
	if err != nil {
		return err
	}
	if err := f.readQuestion(a, n.Variables()); err != nil {
		return err
	}
	if err := a.spellStates(n); err != nil {
		return err
	}
	return f.answer(cmd, n, a.Do, a.Given, a)
}

// readQuestion checks the target, and fills in a.Do and a.Given as they were typed.
func (f *queryFlags) readQuestion(a *queryAnswer, names []string) (err error) {
	if !slices.Contains(names, a.Target) {
		return fmt.Errorf("there is no variable %q%s", a.Target, suggest.Hint(a.Target, names))
	}
	if a.Do, err = readStates("--do", f.do, names); err != nil {
		return err
	}
	a.Given, err = readStates("--given", f.given, names)
	return err
}

// readStates splits each name=state after the longest name that fits, since both
// may hold an equals sign.
func readStates(flag string, values, names []string) (map[string]string, error) {
	states := map[string]string{}
	for _, value := range values {
		name, state, ok := strings.Cut(value, "=")
		if i := strings.IndexAny(name, "<>!"); i > 0 && !slices.ContainsFunc(names, func(known string) bool { return strings.HasPrefix(known, value[:i+1]) }) {
			return nil, fmt.Errorf("%s %s is a comparison; give one state, as in %[1]s %[3]s=STATE, where a number stands for the range that holds it", flag, value, strings.TrimSpace(value[:i]))
		}
		if !ok {
			return nil, fmt.Errorf("%s %s has no state; write %[1]s %[2]s=STATE", flag, value)
		}
		name = strings.TrimSpace(name)
		for _, known := range names {
			if rest, fits := strings.CutPrefix(value, known+"="); fits && len(known) > len(name) {
				name, state = known, rest
			}
		}
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s: there is no variable %q%s", flag, name, suggest.Hint(name, names))
		}
		if slices.ContainsFunc(names, func(next string) bool { return strings.Contains(strings.ReplaceAll(state, ", ", ","), ","+next+"=") }) {
			return nil, fmt.Errorf("%s %s names several variables; repeat the flag for each", flag, value)
		}
		if earlier, twice := states[name]; twice && earlier != state {
			return nil, fmt.Errorf("%s gives %q two states, %q and %q; keep one", flag, name, earlier, state)
		}
		states[name] = state
	}
	return states, nil
}

// spellStates replaces each state with the network's own name for it.
func (a *queryAnswer) spellStates(n *bayesnet.Network) error {
	for _, states := range []map[string]string{a.Do, a.Given} {
		for _, name := range slices.Sorted(maps.Keys(states)) {
			state, ok := discrete.Find(n.States(name), states[name])
			if !ok {
				return fmt.Errorf("%q has no state %q; choose from %s", name, states[name], suggest.List(n.States(name)))
			}
			states[name] = state
		}
	}
	return nil
}

func (f *queryFlags) answer(cmd *cobra.Command, n *bayesnet.Network, do, given map[string]string, a *queryAnswer) error {
	meter := progress.Start(cmd.ErrOrStderr(), "answering")
	p, err := n.QueryWithin(bayesnet.Limits{Memory: int64(f.memory) << 20, Samples: f.samples}, a.Target, do, given)
	meter.Stop()
	if err != nil {
		return err
	}
	a.states, a.Distribution = p.States, map[string]float64{}
	for i, state := range p.States {
		a.Distribution[state] = p.Probabilities[i]
	}
	a.Exact, a.StandardError, a.Guessed = p.Samples == 0, p.StandardError, p.Guessed
	if !a.Exact {
		a.warn("sampled", "an exact answer needs more than --max-memory (%s MiB), so this one comes from %s, with a standard error of %.2g",
			wording.Count(f.memory), wording.Counted(p.Samples, "sample"), p.StandardError)
	}
	if p.Guessed > 0.999 {
		a.warn("not-estimable", "this is not estimable: the network was fitted to no such case, so the chances are only a guess")
	} else if p.Guessed >= 0.01 {
		a.warn("partly-guessed", "%s of this answer rests on combinations of states that the network was fitted to no case of", wording.Percent(p.Guessed, 0))
	}
	return nil
}

type queryAnswer struct {
	Target        string             `json:"target"`
	Do            map[string]string  `json:"do"`
	Given         map[string]string  `json:"given"`
	Distribution  map[string]float64 `json:"distribution"`
	Exact         bool               `json:"exact"`
	StandardError float64            `json:"standard_error"`
	Guessed       float64            `json:"guessed"`
	Warnings      []logs.Warning     `json:"warnings"`

	states []string
}

func (a *queryAnswer) warn(code, format string, args ...any) {
	a.Warnings = append(a.Warnings, logs.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

func (a *queryAnswer) text(w io.Writer) error {
	var conditions []string
	if len(a.Do) > 0 {
		conditions = append(conditions, "do("+listStates(a.Do)+")")
	}
	if len(a.Given) > 0 {
		conditions = append(conditions, listStates(a.Given))
	}
	question := a.Target
	if len(conditions) > 0 {
		question += " | " + strings.Join(conditions, ", ")
	}
	fmt.Fprintf(w, "P(%s)\n", wording.Line(question))
	width := 0
	for _, state := range a.states {
		width = max(width, wording.Width(wording.Line(state)))
	}
	for _, state := range a.states {
		chance := fmt.Sprintf("%.6f", a.Distribution[state])
		if p := a.Distribution[state]; p > 0 && p < 1e-4 {
			chance = fmt.Sprintf("%.2e", p)
		}
		fmt.Fprintf(w, "  %s  %s\n", wording.Pad(wording.Line(state), width), chance)
	}
	listWarnings(w, a.Warnings)
	return nil
}

func listStates(states map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(states)) {
		parts = append(parts, name+"="+states[name])
	}
	return strings.Join(parts, ", ")
}
