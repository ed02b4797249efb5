//go:build manpages

package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// The tag keeps this command and its Markdown library out of the binary that users get.
func init() { commands = append(commands, newManPagesCommand) }

func newManPagesCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manpages FOLDER",
		Hidden: true,
		Args:   argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.DisableAutoGenTag = true
			helpToMarkdown(root)
			return doc.GenManTree(root, &doc.GenManHeader{Source: "mtcause", Manual: "User Commands"}, args[0])
		},
	}
}

var (
	markup = regexp.MustCompile("[\\\\*_<>\\[\\]`]")
	// noDefault holds the ways in which a flag writes an empty value.
	noDefault = []string{"", "[]", "0", "0s", "false"}
)

func escape(text string) string { return markup.ReplaceAllString(text, `\$0`) }

// helpToMarkdown rewrites the help, which is plain text, for a generator that reads Markdown.
func helpToMarkdown(cmd *cobra.Command) {
	paragraphs := strings.Split(cmp.Or(cmd.Long, cmd.Short), "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = escape(paragraph)
		if strings.TrimLeft(paragraph, " \t") != paragraph { // laid out by hand
			paragraphs[i] = "```\n" + paragraph + "\n```"
		}
	}
	// The generator's own list of flags shows their defaults in place of their values' names.
	paragraphs = append(paragraphs, "# OPTIONS")
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		paragraphs = append(paragraphs, definition(flag))
		flag.Hidden = true
	})
	cmd.Long = strings.Join(paragraphs, "\n\n")
	if !strings.Contains(cmd.Use, "[flags]") {
		cmd.Use += " [flags]"
	}
	cmd.Use = escape(cmd.Use)
	for _, sub := range cmd.Commands() {
		helpToMarkdown(sub)
	}
}

// definition is a flag's entry in a definition list.
func definition(flag *pflag.Flag) string {
	term := "**--" + flag.Name + "**"
	if flag.Shorthand != "" {
		term = "**-" + flag.Shorthand + "**, " + term
	}
	value, usage := pflag.UnquoteUsage(flag)
	if value != "" {
		term += " *" + escape(value) + "*"
	}
	if !slices.Contains(noDefault, flag.DefValue) {
		usage += " (default " + flag.DefValue + ")"
	}
	return term + "\n: " + escape(usage)
}
