package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mtcause/mtcause/internal/base/shell"
)

// typedFlags gives back, as words, those flags of the command line that say how to read and
// analyse a log. Every command that analyses one takes them.
func typedFlags(cmd *cobra.Command) []string {
	shared := &cobra.Command{}
	new(analysisFlags).register(shared)
	return flagWords(cmd, func(name string) bool { return shared.Flags().Lookup(name) != nil })
}

// typedBut gives back the command and its flags, but for some.
func typedBut(cmd *cobra.Command, names ...string) []string {
	return append([]string{"mtcause", cmd.Name()}, flagWords(cmd, func(name string) bool { return !slices.Contains(names, name) })...)
}

func flagWords(cmd *cobra.Command, wanted func(name string) bool) (words []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !wanted(flag.Name) {
			return
		}
		name := "--" + flag.Name
		list, repeatable := flag.Value.(pflag.SliceValue)
		switch value := flag.Value.String(); {
		case repeatable:
			for _, item := range list.GetSlice() {
				words = append(words, name, item)
			}
		case flag.NoOptDefVal == "":
			words = append(words, name, value)
		case flag.NoOptDefVal == value:
			words = append(words, name)
		default:
			words = append(words, name+"="+value)
		}
	})
	return words
}

// call describes this run for the next step of its report.
func (f *configFlags) call(cmd *cobra.Command, paths, outputs []string) shell.Call {
	for _, name := range []string{"graph", "config"} {
		if flag := cmd.Flag(name); flag != nil && !shell.Lasts(flag.Value.String()) {
			return shell.Call{}
		}
	}
	return shell.Call{Logs: paths, Flags: f.typed, Outputs: outputs}
}
