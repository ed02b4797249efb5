package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/render/page"
	"github.com/mtcause/mtcause/internal/render/report"
	"github.com/mtcause/mtcause/rca"
)

// writers maps a file's extension to the function that writes a T that way.
type writers[T any] map[string]func(T, io.Writer) error

// analysis is all that `analyze` reports.
type analysis struct {
	report.Report
	composite *derive.Composite
	stderr    io.Writer
}

var analysisWriters = writers[analysis]{
	".html": analysis.WriteHTML,
	".csv":  analysis.WriteCSV,
	".png":  analysis.writePNG,
	".json": func(a analysis, w io.Writer) error { return writeJSON(w, a.json()) },
	".md":   func(a analysis, w io.Writer) error { return a.Page().WriteMarkdown(w) },
	".txt":  func(a analysis, w io.Writer) error { return a.Page().WriteText(w, page.TerminalOf(w)) },
	".svg":  func(a analysis, w io.Writer) error { return a.Picture().WriteSVG(w) },
	".dot":  func(a analysis, w io.Writer) error { return a.Graph().WriteDOT(w) },
}

type analysisJSON struct {
	*rca.Result
	Composite *derive.Composite `json:"composite"`
}

func (a analysis) json() analysisJSON { return analysisJSON{a.Result, a.composite} }

func (a analysis) writePNG(w io.Writer) error {
	picture := a.Picture()
	if names := picture.Undrawable(); len(names) > 0 {
		fmt.Fprintf(a.stderr, "mtcause: no installed font can draw %s in a PNG; install Noto Sans CJK, or write .svg\n", wording.Line(wording.List(names, "or", 3)))
	}
	return picture.WritePNG(w)
}

func extensions[T any](known writers[T]) string {
	return wording.List(slices.Sorted(maps.Keys(known)), "or", len(known))
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkOutputs refuses, before any long work, a file of an unknown kind, one
// that cannot be written, and one that the command reads.
func checkOutputs[T any](cmd *cobra.Command, outputs []string, known writers[T], logPaths []string) error {
	inputs := append(slices.Clone(logPaths), cmd.Flag("graph").Value.String(), cmd.Flag("config").Value.String())
	for _, path := range outputs {
		ext := extension(path)
		if known[ext] == nil {
			return fmt.Errorf("-o %s: cannot tell the format; end the name with %s", path, extensions(known))
		}
		for _, input := range inputs {
			if input == "-" {
				input = "/dev/stdin"
			}
			if isSameFile(path, input) || (ext == ".csv" || ext == ".json") && isSameFile(filepath.Dir(path), input) {
				return fmt.Errorf("-o %s would write to the input %s; choose another place", path, input)
			}
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
	}
	return nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func writeOutputs[T any](outputs []string, known writers[T], value T) error {
	for _, path := range outputs {
		if err := atomicfile.Write(path, func(w io.Writer) error { return known[extension(path)](value, w) }); err != nil {
			return err
		}
	}
	return nil
}

// printPage is printResult for a text that is a page.
func printPage[T any](cmd *cobra.Command, value T, layOut func() *page.Page) error {
	return printResult(cmd, value, func(w io.Writer) error {
		return layOut().WriteText(w, page.TerminalOf(cmd.OutOrStdout()))
	})
}
