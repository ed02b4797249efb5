package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/mtcause/mtcause/internal/simulate/testsuite"
)

// brokenTests is the number of a matrix's tests that fail only on windows with Go 1.22.
const brokenTests = 14

// ciMatrix has 200 configurations of 5,000 tests. Beside the broken ones, one test in a
// hundred fails in 5% of its runs, and any other once in 10,000.
func ciMatrix(runs int, goJSON bool) *testsuite.Matrix {
	systems := testsuite.Axis{Name: "os", States: append([]string{"alpine", "freebsd"}, testsuite.OS.States...)}
	return &testsuite.Matrix{
		Axes:  []testsuite.Axis{systems, testsuite.Go, testsuite.Cgo, testsuite.Arch},
		Tests: 5000, Runs: runs, GoJSON: goJSON,
		Chance: func(test int, job testsuite.Job) float64 {
			switch {
			case test < brokenTests && job.States["os"] == "windows" && job.States["go"] == "1.22":
				return 1
			case test < brokenTests:
				return 0
			case test%100 == 0:
				return 0.05
			}
			return 0.0001
		},
	}
}

// reportsOf returns the folder and the size of a row's reports, which it writes if need be.
func (b *bench) reportsOf(r *row) (folder string, size int64, err error) {
	folder = filepath.Join(b.dir, r.name)
	if _, err := os.Stat(folder); err != nil {
		if err := r.matrix.Write(folder+".part", rand.New(rand.NewPCG(1, 1))); err != nil {
			return "", 0, err
		}
		if err := os.Rename(folder+".part", folder); err != nil {
			return "", 0, err
		}
	}
	err = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return folder, size, err
}

// checkGroups is checkAnswer for a matrix.
func checkGroups(output []byte) error {
	var report struct {
		Suite struct {
			Groups []struct {
				When  map[string][]string
				Tests []struct{}
			}
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return err
	}
	groups := report.Suite.Groups
	if len(groups) == 0 || len(groups[0].Tests) != brokenTests || fmt.Sprint(groups[0].When) != "map[go:[1.22] os:[windows]]" {
		return fmt.Errorf("mtcause did not put the %d broken tests first", brokenTests)
	}
	return nil
}
