package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/logs"
)

// A codeRow is a log of 5,000 tests over 20,000 functions, with their lines.
type codeRow struct {
	name, title string
	faults      int
}

var codeRows = []codeRow{
	{"lines", "5,000 tests that each run about 700 of 20,000 functions, with 1 fault", 1},
	{"lines-faults", "the same, with 20 faults", 20},
}

const (
	codeTests = 5000
	// The functions come in modules. Every test runs some of the first few, and of a few others.
	modules, functionsEach    = 200, 100
	coreModules, otherModules = 4, 10
	// faultyLine is on a branch that a call takes one time in four.
	faultyLine = 8
)

func functionName(module, function int) string {
	return fmt.Sprintf("app/module%d.py#function%d", module, function)
}

// isFaulty plants the faults in the first function of the modules after the core.
func (r codeRow) isFaulty(module, function int) bool {
	return function == 0 && coreModules <= module && module < coreModules+r.faults
}

func (r codeRow) write(to io.Writer) error {
	rng := rand.New(rand.NewPCG(1, 1))
	buffer := bufio.NewWriter(to)
	log := logs.NewWriter(buffer)
	for test := range codeTests {
		c := logs.Case{ID: fmt.Sprintf("tests/test_app.py::test_case%d", codeTests+test), Covered: map[string][]int{}}
		passed := true
		for i := range coreModules + otherModules {
			module := i
			if i >= coreModules {
				module = coreModules + rng.IntN(modules-coreModules)
			}
			for function := range functionsEach {
				if rng.IntN(2) == 0 {
					continue
				}
				lines := []int{1, 2, 3, 4 + rng.IntN(2), 6 + rng.IntN(4)}
				c.Covered[functionName(module, function)] = lines
				passed = passed && !(r.isFaulty(module, function) && slices.Contains(lines, faultyLine) && rng.IntN(2) == 0)
			}
		}
		c.Invariants = map[string]logs.Verdict{"test": logs.Check(passed)}
		if err := log.Write(c); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

func (b *bench) runCode(r codeRow) error {
	path := filepath.Join(b.dir, r.name+".jsonl")
	if err := os.MkdirAll(b.dir, 0o777); err != nil {
		return err
	}
	if err := atomicfile.Write(path, r.write); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	ours := &contender{peerTarget: peerTarget{name: "mtcause analyze"}, argv: []string{b.mtcause, "analyze", path, "--format", "json"}}
	if err := b.race(&row{name: r.name, title: r.title}, info.Size(), ours); err != nil {
		return err
	}
	var report struct{ Locations []struct{ Unit string } }
	if err := json.Unmarshal(ours.output, &report); err != nil {
		return err
	}
	found := 0
	for _, l := range report.Locations[:min(r.faults, len(report.Locations))] {
		for module := range modules {
			if r.isFaulty(module, 0) && l.Unit == functionName(module, 0) {
				found++
			}
		}
	}
	cost := ours.median()
	b.target(fmt.Sprintf("%d of the first %d faulty", found, r.faults), "at least", 1, found > 0)
	b.target(fmt.Sprintf("%.2f s", cost.wall.Seconds()), "under", 5, cost.wall.Seconds() < 5)
	b.target(fmt.Sprintf("%.0f MB", cost.mb), "under", 500, cost.mb < 500)
	return nil
}

// race lets some contenders take turns, and adds their line to the table.
func (b *bench) race(r *row, size int64, all ...*contender) error {
	fmt.Printf("\n%s: %s\n", r.name, r.title)
	for range b.runs {
		for _, c := range all {
			if err := b.time(c); err != nil {
				return err
			}
		}
	}
	for _, c := range all {
		fmt.Printf("  %-18s %v\n", c.name, c.median())
	}
	b.table = append(b.table, summarise(r, size, all))
	return nil
}

// runSuite times `mtcause test` on a real suite in the folder b.suite, beside its own
// runner with coverage. The log is kept, so that every test is measured even if none fails.
func (b *bench) runSuite(command []string) error {
	peer := &contender{peerTarget: peerTarget{name: "pytest --cov"}, dir: b.suite, mayFail: true,
		argv: append(slices.Clone(command), "--cov=.", "--cov-context=test", "--cov-report=")}
	bound := 1.5
	if command[0] == "go" {
		peer.name, peer.argv, bound = "go test -cover", append(slices.Clone(command), "-cover", "-count=1"), 0
	}
	ours := &contender{peerTarget: peerTarget{name: "mtcause test"}, dir: b.suite,
		argv: append([]string{b.mtcause, "test", "--log", filepath.Join(b.dir, "suite.jsonl"), "--"}, command...)}
	if err := b.race(&row{name: "suite", title: strings.Join(command, " ")}, 0, ours, peer); err != nil {
		return err
	}
	times := ours.median().wall.Seconds() / peer.median().wall.Seconds()
	b.target(fmt.Sprintf("%.2f× the time of %s", times, peer.name), "at most", bound, times <= bound)
	return nil
}
