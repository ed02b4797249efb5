package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/build"
	"github.com/mtcause/mtcause/internal/render/page"
)

func init() { commands = append(commands, newVersionCommand) }

func thisBuild() build.Build {
	info, _ := debug.ReadBuildInfo()
	return build.Of(info)
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the commit that it was built from",
		Args:  argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return printPage(cmd, thisBuild(), func() *page.Page {
				var p page.Page
				p.Line("mtcause version %s", thisBuild())
				return &p
			})
		},
	}
}
