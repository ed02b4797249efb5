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
)

// writers maps a file's extension to the function that writes a T that way.
// Each command's are in a formats.go under internal/render.
type writers[T any] = map[string]func(T, io.Writer) error

func extensions[T any](known writers[T]) string {
	return wording.List(slices.Sorted(maps.Keys(known)), "or", len(known))
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkOutputs refuses, before any long work, a file of an unknown kind, one
// that cannot be written, and one that the command reads.
func checkOutputs[T any](cmd *cobra.Command, outputs []string, known writers[T], logPaths []string) error {
	inputs := slices.Clone(logPaths)
	for _, name := range []string{"graph", "config"} {
		if flag := cmd.Flag(name); flag != nil {
			inputs = append(inputs, flag.Value.String())
		}
	}
	for _, path := range outputs {
		ext := extension(path)
		if known[ext] == nil {
			return fmt.Errorf("-o %s: cannot tell the format; end the name with %s", path, extensions(known))
		}
		for _, input := range inputs {
			if input == "-" {
				input = "/dev/stdin"
			}
			// In a folder of logs, such a file would be read as a log the next time.
			joinsLogs := (ext == ".csv" || ext == ".json") && isSameFile(filepath.Dir(path), input)
			if joinsLogs || isSameFile(path, input) {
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
		write := func(w io.Writer) error { return known[extension(path)](value, w) }
		if err := atomicfile.Write(path, write); err != nil {
			return err
		}
	}
	return nil
}
