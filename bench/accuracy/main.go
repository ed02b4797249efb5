// Accuracy scores the analysis on simulated systems whose true influences are
// known, beside the Ochiai formula, and prints a Markdown table.
//
//	go run ./bench/accuracy [-logs 100] [-seed 0] [-only KIND,KIND]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"runtime"
	"strings"
	"sync"

	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/rca"
)

func main() {
	logs := flag.Uint64("logs", 100, "logs of each kind")
	first := flag.Uint64("seed", 0, "the first log's seed")
	only := flag.String("only", "", "score only these kinds, separated by commas; discrete and formula each name a whole list")
	flag.Parse()
	kinds, err := choose(*only)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("| kind | %s |\n|---|%s\n", strings.Join(headings[:], " | "), strings.Repeat("--:|", len(headings)))
	var all, subtotal score
	for i, k := range kinds {
		sum, err := k.scoreLogs(*first, *logs)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("| %s | %s |\n", k.name, sum)
		subtotal.add(sum)
		all.add(sum)
		if i == len(kinds)-1 || kinds[i+1].list != k.list {
			fmt.Printf("| **%s** | %s |\n", k.list, subtotal)
			subtotal = score{}
		}
	}
	fmt.Printf("| **all** | %s |\n", all)
}

// scoreLogs analyses n logs on all cores. It adds their scores in the order of the
// seeds, so the sum does not depend on the machine.
func (k kind) scoreLogs(first, n uint64) (sum score, err error) {
	scores := make([]score, n)
	errs := make([]error, n)
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i := range n {
		cores <- struct{}{}
		wg.Go(func() {
			scores[i], errs[i] = k.scoreLog(first + i)
			<-cores
		})
	}
	wg.Wait()
	for _, s := range scores {
		sum.add(s)
	}
	return sum, errors.Join(errs...)
}

func (k kind) scoreLog(seed uint64) (score, error) {
	system := k.draw(seed)
	cases := system.Log()
	table, err := simulate.Table(cases)
	if err != nil {
		return score{}, fmt.Errorf("reading %s, seed %d: %w", k.name, seed, err)
	}
	result, err := rca.Analyze(context.Background(), table, rca.Options{Graph: system.Graph()})
	if err != nil {
		return score{}, fmt.Errorf("analysing %s, seed %d: %w", k.name, seed, err)
	}
	return judge(result.Invariants[0].Ranking, ochiai(cases), system.Truth()), nil
}
