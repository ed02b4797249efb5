// Speed times the whole `mtcause analyze` process beside the tools that a user
// would otherwise reach for, on logs that it generates, and prints the ratios.
// Run it from the repository root; docs/scale.md describes the method.
//
//	go run ./bench/speed [-rows small,1m] [-peers none|quick|all]
//	go run ./bench/speed -suite FOLDER pytest
//
// It exits with 1 if a target is missed.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
)

type bench struct {
	ctx                     context.Context
	dir                     string
	mtcause, python, duckDB string
	suite, earlier          string
	peers                   string
	runs                    int
	measured                map[string]cost
	table                   []summary
	missed                  int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	b := &bench{ctx: ctx, measured: map[string]cost{}}
	chosen := flag.String("rows", strings.Join(rowNames(), ","), "the rows to run")
	write := flag.String("write", "", "only write the log of this `row` to standard output")
	flag.StringVar(&b.peers, "peers", "all", "the peers to run: none, quick (a few seconds each) or all")
	flag.IntVar(&b.runs, "runs", 5, "runs of each command; the median counts")
	flag.StringVar(&b.dir, "dir", "", "keep the logs in this `folder`, and reuse them (default: a temporary one)")
	flag.StringVar(&b.mtcause, "mtcause", "", "the `binary` to time (default: build ./cmd/mtcause)")
	flag.StringVar(&b.earlier, "earlier", "", "the `binary` of release 9a7c824, as a peer on the rows that it was slow on")
	flag.StringVar(&b.python, "python", "python3", "a Python with pandas and pyAgrum")
	flag.StringVar(&b.duckDB, "duckdb", "duckdb", "DuckDB's command-line `program`")
	flag.StringVar(&b.suite, "suite", "", "only time mtcause test in this `folder`, on the command after the flags")
	flag.Parse()

	var err error
	if *write == "" {
		err = b.run(strings.Split(*chosen, ","))
	} else if r := findRow(*write); r != nil && r.matrix == nil {
		err = r.write(os.Stdout)
	} else {
		err = fmt.Errorf("the row %q has no log", *write)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(2)
	}
	if b.missed > 0 {
		fmt.Printf("\nTargets missed: %d\n", b.missed)
		os.Exit(1)
	}
}

func rowNames() []string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	for _, r := range traceRows {
		names = append(names, r.name)
	}
	for _, r := range codeRows {
		names = append(names, r.name)
	}
	for _, r := range commandRows {
		names = append(names, r.name)
	}
	return append(names, shapleyRow)
}

func findRow(name string) *row {
	if i := slices.IndexFunc(rows, func(r row) bool { return r.name == name }); i >= 0 {
		return &rows[i]
	}
	return nil
}

func (b *bench) run(chosen []string) error {
	for _, name := range chosen {
		if !slices.Contains(rowNames(), name) {
			return fmt.Errorf("no row %q; choose from %s", name, strings.Join(rowNames(), ", "))
		}
		if r := findRow(name); r != nil && r.base != "" {
			chosen = append(chosen, r.base)
		}
	}
	if !slices.Contains([]string{"none", "quick", "all"}, b.peers) || b.runs < 1 {
		return errors.New("-peers is none, quick or all, and -runs is at least 1")
	}
	scratch, err := os.MkdirTemp("", "mtcause-speed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b.dir = cmp.Or(b.dir, scratch)
	if b.mtcause == "" {
		b.mtcause = filepath.Join(scratch, "mtcause")
		if out, err := exec.CommandContext(b.ctx, "go", "build", "-o", b.mtcause, "./cmd/mtcause").CombinedOutput(); err != nil {
			return fmt.Errorf("building ./cmd/mtcause (run this from the repository root): %w: %s", err, out)
		}
	}
	fmt.Printf("%s/%s, %d cores, %s; the median of %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.runs)
	if b.suite != "" {
		if flag.NArg() == 0 {
			return errors.New("-suite needs a command after the flags, such as pytest")
		}
		return b.runSuite(flag.Args())
	}
	for i := range rows {
		if slices.Contains(chosen, rows[i].name) {
			if err := b.runRow(&rows[i]); err != nil {
				return fmt.Errorf("%s: %w", rows[i].name, err)
			}
		}
	}
	for i, r := range traceRows {
		needed := slices.ContainsFunc(traceRows, func(other traceRow) bool { return other.base == r.name && slices.Contains(chosen, other.name) })
		if needed || slices.Contains(chosen, r.name) {
			if err := b.runTraces(&traceRows[i]); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	for _, r := range codeRows {
		if slices.Contains(chosen, r.name) {
			if err := b.runCode(r); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	for _, r := range commandRows {
		needed := slices.ContainsFunc(commandRows, func(other commandRow) bool { return other.base == r.name && slices.Contains(chosen, other.name) })
		if needed || slices.Contains(chosen, r.name) {
			if err := b.runCommand(r); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	if slices.Contains(chosen, shapleyRow) {
		if err := b.runShapley(); err != nil {
			return err
		}
	}
	printTable(b.table)
	return nil
}

// logOf returns the path and the size of a row's log, which it writes if need be.
func (b *bench) logOf(r *row) (string, int64, error) {
	if r.matrix != nil {
		return b.reportsOf(r)
	}
	return b.fileOf(r.name+cmp.Or(r.extension, ".jsonl"), r.write)
}

func (b *bench) fileOf(name string, write func(io.Writer) error) (string, int64, error) {
	path := filepath.Join(b.dir, name)
	if _, err := os.Stat(path); err != nil {
		if err := os.MkdirAll(b.dir, 0o777); err != nil {
			return "", 0, err
		}
		if err := atomicfile.Write(path, write); err != nil {
			return "", 0, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	return path, info.Size(), nil
}
