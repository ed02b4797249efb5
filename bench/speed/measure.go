package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed agrum.py
var agrumScript string

// duckQuery makes DuckDB do the least that any analysis must: group equal cases.
const duckQuery = `SELECT count(*), sum(n) FROM (
	SELECT factors.*, components.*, invariants.*, count(*) AS n FROM read_ndjson('%s') GROUP BY ALL)`

// A cost is that of a whole process.
type cost struct {
	wall, cpu time.Duration
	mb        float64 // peak resident memory; NaN where the system does not tell
}

func (c cost) String() string {
	return fmt.Sprintf("%8.3f s %8.2f s CPU %6.0f MB", c.wall.Seconds(), c.cpu.Seconds(), c.mb)
}

// A contender is a command, and its costs so far.
type contender struct {
	peerTarget
	argv []string
	// dir is where it runs, if not here, and mayFail allows the exit code of a red suite.
	dir     string
	mayFail bool
	costs   []cost
	output  []byte
}

func (b *bench) time(c *contender) error {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, c.argv[0], c.argv[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Dir = c.dir
	resetPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil && !(c.mayFail && cmd.ProcessState.ExitCode() == 1) {
		return fmt.Errorf("%s: %w (docs/scale.md says how to install the peers; -peers none leaves them out)\n%s", c.name, err, stderr.Bytes())
	}
	state := cmd.ProcessState
	c.costs = append(c.costs, cost{time.Since(start), state.UserTime() + state.SystemTime(), peakMB(state)})
	c.output = stdout.Bytes()
	return nil
}

// median returns the median of each figure; of an even number, the higher.
func (c *contender) median() cost {
	var walls, cpus []time.Duration
	var mbs []float64
	for _, each := range c.costs {
		walls, cpus, mbs = append(walls, each.wall), append(cpus, each.cpu), append(mbs, each.mb)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	slices.Sort(mbs)
	return cost{walls[len(walls)/2], cpus[len(cpus)/2], mbs[len(mbs)/2]}
}

func (b *bench) contenders(r *row, log string) []*contender {
	all := []*contender{{peerTarget: peerTarget{name: "mtcause analyze"}, argv: []string{b.mtcause, "analyze", log, "--format", "json"}}}
	if r.matrix != nil {
		all[0].argv = append(all[0].argv, "--path", r.matrix.Path())
	}
	for _, p := range r.peers {
		argv := []string{b.python, "-c", agrumScript, log}
		if p.name == duckDB {
			argv = []string{b.duckDB, "-csv", "-c", fmt.Sprintf(duckQuery, strings.ReplaceAll(log, "'", "''"))}
		}
		if b.peers == "all" || b.peers == "quick" && !p.slow {
			all = append(all, &contender{peerTarget: p, argv: argv})
		}
	}
	return all
}

func (b *bench) runRow(r *row) error {
	log, size, err := b.logOf(r)
	if err != nil {
		return err
	}
	return b.measure(r, size, b.contenders(r, log), func(output []byte) error { return checkAnswer(r, output) })
}

// measure lets the contenders take turns, so that a passing load slows them alike.
func (b *bench) measure(r *row, size int64, all []*contender, check func(output []byte) error) error {
	fmt.Printf("\n%s: %s (%.1f MB)\n", r.name, r.title, float64(size)/1e6)
	for run := range b.runs {
		for _, c := range all {
			if run > 0 && c.slow {
				continue
			}
			if err := b.time(c); err != nil {
				return err
			}
		}
	}
	if err := check(all[0].output); err != nil {
		return err
	}
	for _, c := range all {
		fmt.Printf("  %-18s %v\n", c.name, c.median())
	}
	b.measured[r.name] = all[0].median()
	b.table = append(b.table, summarise(r, size, all))
	b.judge(r, all[0].median(), all[1:])
	return nil
}

// checkAnswer keeps a wrong answer from counting as a fast one.
func checkAnswer(r *row, output []byte) error {
	if r.matrix != nil {
		return checkGroups(output)
	}
	var report struct {
		Cases   int
		Ranking []struct{ Component, Status string }
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return err
	}
	s, _ := r.draw()
	if report.Cases != r.cases || len(report.Ranking) == 0 {
		return fmt.Errorf("mtcause reported %d cases of %d, and %d components", report.Cases, r.cases, len(report.Ranking))
	}
	if first := report.Ranking[0]; !s.isFaulty(first.Component) || first.Status != "suspect" {
		return fmt.Errorf("mtcause put %s first, as %s; it should name a faulty component as a suspect", first.Component, first.Status)
	}
	return nil
}

func (b *bench) judge(r *row, ours cost, peers []*contender) {
	for _, p := range peers {
		times := ours.wall.Seconds() / p.median().wall.Seconds()
		b.target(fmt.Sprintf("%.2g× the time of %s", times, p.name), "at most", p.timeFactor, times <= p.timeFactor)
	}
	if r.mostTime > 0 {
		b.target(fmt.Sprintf("%.2f s", ours.wall.Seconds()), "under", r.mostTime.Seconds(), ours.wall < r.mostTime)
	}
	if r.mostMB > 0 {
		b.target(fmt.Sprintf("%.0f MB", ours.mb), "under", r.mostMB, ours.mb < r.mostMB)
	}
	if base, ok := b.measured[r.base]; ok {
		times, memory := ours.wall.Seconds()/base.wall.Seconds(), ours.mb/base.mb
		b.target(fmt.Sprintf("%.2f× the time of %s", times, r.base), "at most", r.timeFactor, times <= r.timeFactor)
		b.target(fmt.Sprintf("%.2f× the memory of %s", memory, r.base), "at most", r.memoryFactor, memory <= r.memoryFactor)
	}
}

// target prints a figure, and whether it meets its bound if it has one.
func (b *bench) target(figure, relation string, bound float64, met bool) {
	switch {
	case bound == 0:
	case met:
		figure += fmt.Sprintf(" (%s %v: met)", relation, bound)
	default:
		figure += fmt.Sprintf(" (%s %v: MISSED)", relation, bound)
		b.missed++
	}
	fmt.Println("  →", figure)
	last := &b.table[len(b.table)-1]
	last.results = append(last.results, figure)
}

func (b *bench) runShapley() error {
	const title = "exact Shapley values of 100 components that all have influence, given the network"
	fmt.Printf("\n%s: %s\n", shapleyRow, title)
	b.table = append(b.table, summary{name: shapleyRow, log: title})
	cmd := exec.CommandContext(b.ctx, "go", "test", "./internal/engine/repair/game", "-run", "^$", "-bench", "Shapley100")
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%v: %w: %s", cmd, err, out)
	}
	found := regexp.MustCompile(`([\d.]+) ns/op`).FindSubmatch(out)
	if found == nil {
		return fmt.Errorf("%v ran no benchmark", cmd)
	}
	nanoseconds, err := strconv.ParseFloat(string(found[1]), 64)
	if err != nil {
		return err
	}
	b.target(fmt.Sprintf("%.4f s", nanoseconds/1e9), "under", 1, nanoseconds < 1e9)
	return nil
}
