package main

import (
	"bufio"
	"io"
	"math/rand/v2"
	"time"

	"github.com/mtcause/mtcause/internal/simulate/testsuite"
)

// A row is one log, with the peers to run on it and the targets to meet.
type row struct {
	name, title string
	system      func(*rand.Rand) *system
	cases       int
	form        form
	extension   string // if not .jsonl
	// matrix, if not nil, stands for all of those: the log is a folder of its reports.
	matrix *testsuite.Matrix

	peers []peerTarget
	// mostTime and mostMB are absolute targets, if not 0.
	mostTime time.Duration
	mostMB   float64
	// base names the row to compare with: time and memory may be at most
	// timeFactor and memoryFactor times its own, where those are not 0.
	base                     string
	timeFactor, memoryFactor float64
}

type peerTarget struct {
	name       string
	timeFactor float64 // the largest part of its time that meets the target; 0 if there is none
	slow       bool    // it takes about a minute, so it runs once
}

const (
	agrum  = "pandas + pyAgrum"
	duckDB = "DuckDB GROUP BY"
)

// shapleyRow is measured by a Go benchmark, since it starts from a network.
const shapleyRow = "shapley"

var rows = []row{
	{name: "small", title: "5,000 cases, 15 components", system: narrow, cases: 5000, form: asObjects,
		peers: []peerTarget{{name: agrum, timeFactor: 0.12}}},
	{name: "wide", title: "3,000 cases, 300 components", system: wide, cases: 3000, form: asObjects,
		peers: []peerTarget{{name: agrum, timeFactor: 0.02, slow: true}}},
	{name: "1m", title: "1 million cases, 15 components", system: narrow, cases: 1_000_000, form: asObjects,
		peers: []peerTarget{{name: duckDB, timeFactor: 0.7}, {name: agrum, slow: true}}, mostMB: 150},
	{name: "1m-parquet", title: "the same cases in Parquet", system: narrow, cases: 1_000_000, extension: ".parquet",
		base: "1m", timeFactor: 1},
	{name: "10m", title: "10 million cases, 15 components", system: narrow, cases: 10_000_000, form: asObjects,
		base: "1m", timeFactor: 11, memoryFactor: 11},
	{name: "causes", title: "20,000 cases, 100 components that are all causes", system: allFaulty, cases: 20_000, form: asObjects,
		mostTime: 5 * time.Second},
	{name: "coverage", title: "5,000 cases, 20,000 sparse components, as lists", system: coverage, cases: 5000, form: asLists,
		mostTime: 10 * time.Second, mostMB: 500},
	{name: "coverage-csv", title: "5,000 cases, 20,000 sparse components, as CSV", system: coverage, cases: 5000, form: asMatrix, extension: ".csv",
		mostTime: 10 * time.Second, mostMB: 500},
	{name: "events", title: "250,000 cases as event lines", system: narrow, cases: 250_000, form: asEvents(1)},
	{name: "events-long", title: "the same cases, with each component called 5 times an execution", system: narrow, cases: 250_000, form: asEvents(5),
		base: "events", memoryFactor: 1.25},
	{name: "matrix", title: "200 JUnit reports of 5,000 tests", matrix: ciMatrix(1, false), mostTime: 10 * time.Second, mostMB: 500},
	{name: "matrix-go", title: "the same, as go test -json", matrix: ciMatrix(1, true), mostTime: 10 * time.Second, mostMB: 500},
	{name: "matrix-10", title: "2,000 JUnit reports of 5,000 tests", matrix: ciMatrix(10, false), base: "matrix", timeFactor: 11, memoryFactor: 11},
}

// draw returns the row's system, and the source that its cases come from. Rows
// with the same system get the same cases.
func (r *row) draw() (*system, *rand.Rand) {
	rng := rand.New(rand.NewPCG(1, 1))
	return r.system(rng), rng
}

func (r *row) write(to io.Writer) error {
	if r.extension == ".parquet" {
		return r.writeParquet(to)
	}
	s, rng := r.draw()
	w := bufio.NewWriterSize(to, 1<<20)
	c := &testCase{ran: make([]bool, len(s.names))}
	for c.id = range r.cases {
		s.draw(rng, c)
		r.form(w, s, c)
	}
	return w.Flush()
}
