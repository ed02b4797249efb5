package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/progress"
)

// printPage prints value as JSON under --format json, and otherwise the page that
// layOut makes. Either is written at once, so nothing is printed if it fails.
func printPage[T any](cmd *cobra.Command, value T, layOut func() *page.Page) error {
	progress.End(cmd.ErrOrStderr())
	out := cmd.OutOrStdout()
	if wantsJSON(cmd) {
		return page.WriteJSON(out, value)
	}
	return layOut().WriteText(out, page.TerminalOf(out))
}

func wantsJSON(cmd *cobra.Command) bool { return cmd.Flag("format").Value.String() == "json" }

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use %s", strings.Join(c.allowed, " or "))
	}
	c.value = value
	return nil
}

// completeChoices lets a shell complete the words of each choice, in cmd and below it.
func completeChoices(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if c, ok := flag.Value.(*choice); ok {
			// That fails only for a flag that is unknown, or has its completion already.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	for _, sub := range cmd.Commands() {
		completeChoices(sub)
	}
}

// argCount accepts from least to most arguments, or any number from least on if
// most is negative. Its error shows the command's usage.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments; usage: %s", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}
