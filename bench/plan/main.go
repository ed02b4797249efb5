// Plan measures the closed loop, plans from a log, and the orders of a suite, on
// simulated systems. The figures of docs/planning.md come from its tables.
//
//	go run ./bench/plan [-systems 100] [-seed 1] [-kind TEXT] [ddmin] [loop] [next] [reorder]
package main

import (
	"context"
	"flag"
	"fmt"
	"hash/fnv"
	"log"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/internal/simulate/switchboard"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

var (
	systems = flag.Int("systems", 100, "the systems of each kind")
	seed    = flag.Uint64("seed", 1, "the seed of the systems")
	only    = flag.String("kind", "", "run only the loop's rows whose names hold this text")
)

func main() {
	flag.Parse()
	parts := map[string]func(){"ddmin": benchDeterministic, "loop": benchLoop, "next": benchNext, "reorder": benchReorder}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"ddmin", "loop", "next", "reorder"}
	}
	for _, name := range names {
		if parts[name] == nil || *systems < 1 {
			log.Fatal("usage: plan [-systems N] [-seed N] [-kind TEXT] [ddmin] [loop] [next] [reorder]")
		}
		parts[name]()
		fmt.Println()
	}
}

// each measures n systems of a kind, each with random numbers of its own.
func each[T any](kind string, n int, measure func(*rand.Rand) T) []T {
	results := make([]T, n)
	parallel.For(len(results), func(i int) {
		h := fnv.New64a()
		fmt.Fprint(h, kind, " ", i)
		results[i] = measure(rand.New(rand.NewPCG(*seed, h.Sum64())))
	})
	return results
}

func mean[T any](results []T, value func(T) float64) (sum float64) {
	for _, r := range results {
		sum += value(r)
	}
	return sum / float64(len(results))
}

func rate[T any](results []T, holds func(T) bool) float64 {
	return float64(len(results)-len(slices.DeleteFunc(slices.Clone(results), holds))) / float64(len(results))
}

func header(cells ...string) {
	row(cells...)
	fmt.Println("|---|" + strings.Repeat("---:|", len(cells)-1))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func percent(x float64) string { return fmt.Sprintf("%.0f%%", 100*x) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func analyse(t *logs.Table) *rca.Result {
	return must(rca.Analyze(context.Background(), t, rca.Options{}))
}

// A verdict says whether a method names exactly the guilty, and whether any innocent.
type verdict struct{ right, innocent bool }

// judge needs the names sorted.
func judge(s *switchboard.System, names []string) verdict {
	innocent := func(name string) bool { return !slices.Contains(s.Guilty(), name) }
	return verdict{slices.Equal(names, s.Guilty()), slices.ContainsFunc(names, innocent)}
}

// judgeLog judges the suspects that an analysis of some cases names.
func judgeLog(s *switchboard.System, cases []loop.Outcome) verdict {
	var names []string
	for _, o := range analyse(must(s.Log(cases))).Ranking {
		if o.Status == rca.Suspect {
			names = append(names, o.Component)
		}
	}
	slices.Sort(names)
	return judge(s, names)
}
