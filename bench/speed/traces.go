package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/mtcause/mtcause/internal/simulate/services"
)

// traceRows time `mtcause compare` on a normal window and one with a slow database.
var traceRows = []traceRow{
	{row{name: "traces-100k", title: "two windows of 100,000 spans"}, 100_000},
	{row{
		name: "traces-1m", title: "two windows of 1 million spans", mostTime: 10 * time.Second, mostMB: 500,
		base: "traces-100k", timeFactor: 11, memoryFactor: 11,
	}, 1_000_000},
}

type traceRow struct {
	row
	spans int // in each window
}

const (
	spansPerRequest = 20
	slowDatabase    = "store3"
)

// request fans out to six of twenty services, each of which has a database. The slow one takes
// so many more milliseconds in a third of its queries.
func request(rng *rand.Rand, delay float64) services.Span {
	work := func(median float64) float64 { return median * math.Exp(rng.NormFloat64()/2) }
	render := services.Span{Service: "web", Name: "render", Kind: "internal", Own: work(3)}
	web := services.Span{
		Service: "web", Name: fmt.Sprintf("GET /page%d", rng.IntN(10)), Own: work(2),
		Parallel: rng.IntN(2) == 0, Calls: []services.Span{render},
	}
	for _, n := range rng.Perm(20)[:6] {
		name := fmt.Sprint("service", n)
		query := services.Span{
			Service: name, Name: "SELECT", Kind: "client", Own: work(4), Failed: rng.IntN(1000) == 0,
			Attributes: map[string]string{"peer.service": fmt.Sprint("store", n), "db.query.text": "SELECT * FROM items WHERE id = ?"},
		}
		if query.Attributes["peer.service"] == slowDatabase && rng.IntN(3) == 0 {
			query.Own += delay
		}
		web.Failed = web.Failed || query.Failed
		web.Calls = append(web.Calls, services.Call("web", services.Span{
			Service: name, Name: "POST /items", Own: work(5), Calls: []services.Span{query}, Failed: query.Failed,
		}))
	}
	return web
}

func writeWindow(w io.Writer, spans int, delay float64) error {
	rng := rand.New(rand.NewPCG(uint64(delay), 1))
	out := bufio.NewWriter(w)
	for trace := range spans / spansPerRequest {
		out.WriteString(services.OTLPLine(trace, request(rng, delay))) // Flush reports the error
	}
	return out.Flush()
}

func (b *bench) runTraces(r *traceRow) error {
	c := &contender{peerTarget: peerTarget{name: "mtcause compare"}, argv: []string{b.mtcause, "compare", "--format", "json"}}
	var size int64
	for _, delay := range []float64{0, 300} {
		path, n, err := b.fileOf(fmt.Sprintf("%s-%v.jsonl", r.name, delay), func(w io.Writer) error { return writeWindow(w, r.spans, delay) })
		if err != nil {
			return err
		}
		c.argv = append(c.argv, path)
		size += n
	}
	return b.measure(&r.row, size, []*contender{c}, checkRegression)
}

// checkRegression keeps a wrong answer from counting as a fast one.
func checkRegression(output []byte) error {
	var report struct {
		Latency []struct {
			Component  string
			Regression bool
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return err
	}
	if all := report.Latency; len(all) < 2 || all[0].Component != slowDatabase || !all[0].Regression || all[1].Regression {
		return fmt.Errorf("mtcause should name %s alone as a regression, but gave %v", slowDatabase, all)
	}
	return nil
}
