// Shop runs four services on loopback, traced by the OpenTelemetry SDK, sends them requests, and
// writes their spans. Its flags plant a delay or an outage for mtcause to find.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A scenario is what the flags ask for.
type scenario struct {
	requests int
	// delay is the most that a slowed query of the stock takes longer.
	delay time.Duration
	// outage is the part of the run, at its end, for which payment is down.
	outage float64
}

func main() {
	var s scenario
	flag.IntVar(&s.requests, "requests", 600, "how many requests to send")
	flag.DurationVar(&s.delay, "delay", 0, "slow half of the stock's queries by up to this `time`")
	flag.Float64Var(&s.outage, "outage", 0, "stop payment for this last `part` of the run, from 0 to 1")
	flag.Parse()
	if _, err := run(context.Background(), s, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

// An outcome is what a customer saw of one request.
type outcome struct {
	took   time.Duration
	failed bool
}

// run plays a scenario, and writes its spans. The same requests are sent every time.
func run(ctx context.Context, s scenario, spans io.Writer) ([]outcome, error) {
	shop := start(s.delay, &spanFile{w: spans})
	outcomes := make([]outcome, s.requests)
	outageFrom := int(float64(s.requests) * (1 - s.outage))
	send(shop.web.url, outcomes[:outageFrom], 0)
	shop.payment.server.Close()
	send(shop.web.url, outcomes[outageFrom:], outageFrom)

	var err error
	for _, service := range shop.services {
		err = errors.Join(err, service.stop(ctx))
	}
	return outcomes, err
}

// send has several customers fill in the outcomes of the requests from some number on.
func send(url string, outcomes []outcome, first int) {
	const customers = 12
	var next atomic.Int64
	var all sync.WaitGroup
	for range customers {
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(outcomes); i = int(next.Add(1)) - 1 {
				page := "/product"
				if rand.New(rand.NewPCG(uint64(first+i), 0)).Float64() < 0.4 {
					page = "/checkout"
				}
				began := time.Now()
				err := get(context.Background(), http.DefaultClient, fmt.Sprintf("%s%s?order=%d", url, page, first+i))
				outcomes[i] = outcome{time.Since(began), err != nil}
			}
		})
	}
	all.Wait()
}
