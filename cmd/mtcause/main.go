// Mtcause reads the log of a test run and says which component to fix first,
// how many violations that would remove, under what conditions, and how sure
// that is. Run `mtcause help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/progress"
)

const (
	exitGate     = 1
	exitBadInput = 2
	// exitSignal plus a signal's number is the code that shells give it.
	exitSignal = 128
)

// commands holds the subcommands. Each file adds its own from init.
var commands []func() *cobra.Command

// errGate, wrapped with the reason, is the error of a tripped --fail-on gate.
var errGate = errors.New("gate tripped")

// cleansUp is the key, in a command's Annotations, that gives it cleanUpTime to
// return after Ctrl-C cancels its context. Other commands are stopped at once.
const (
	cleansUp    = "cleans-up"
	cleanUpTime = 10 * time.Second
)

func main() {
	os.Exit(execute())
}

func execute() int {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	root := newRootCommand()
	cmd, _, err := root.Find(os.Args[1:])
	waitsForCleanUp := err == nil && cmd.Annotations[cleansUp] != ""
	meter := progress.Start(os.Stderr, "working")
	root.SetErr(meter)
	// The command runs apart, so that a signal can end it in the middle of any work.
	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()

	select {
	case err := <-done:
		meter.Stop()
		return exitCode(err)
	case sig := <-signals:
		cancel()
		if waitsForCleanUp {
			select {
			case <-done:
			case <-signals: // a second signal does not wait
			case <-time.After(cleanUpTime):
			}
		}
		atomicfile.Abort()
		meter.Stop()
		fmt.Fprintln(os.Stderr, "mtcause: interrupted")
		return exitSignal + int(sig.(syscall.Signal))
	}
}

// exitCode prints err, if any, as one line.
func exitCode(err error) int {
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "mtcause:", wording.Line(err.Error()))
	if errors.Is(err, errGate) {
		return exitGate
	}
	return exitBadInput
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mtcause",
		Short: "Find the component behind violated invariants",
		Long: `mtcause reads the log of a test run and says which component to fix first, how
many violations that would remove, under what conditions, and how sure that is.

A case is one test, request or run. An invariant is a check that it should pass,
and a violation is a case that does not. A component is anything that can be to
blame: a stage, flag, setting or service. A factor describes a case's input.

Exit codes: 0 done, 1 --fail-on applied or check rejected the graph,
2 bad input or usage.`,
		Example: `  mtcause analyze logs.jsonl -o report.html
  mtcause test -- pytest`,
		Version:                    thisBuild().String(),
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       noUnknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// After a misspelt command, its flags are unknown too: report the command.
		if cmd == root {
			if unknown := noUnknownCommand(cmd, cmd.Flags().Args()); unknown != nil {
				return unknown
			}
		}
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	format := &choice{value: "text", allowed: []string{"text", "json"}}
	root.PersistentFlags().Var(format, "format", "how to print the result")
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	completeChoices(root)
	return root
}

func noUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q; see `mtcause --help`", args[0])
}
