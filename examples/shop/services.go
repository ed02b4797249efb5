package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
)

// A shop is the running services.
//
//	GET /product:   web → stock and reviews, in parallel
//	GET /checkout:  web → stock, then payment
type shop struct {
	web, payment *service
	services     []*service
}

func start(delay time.Duration, spans *spanFile) *shop {
	stock := newService("stock", spans)
	reviews := newService("reviews", spans)
	payment := newService("payment", spans)
	web := newService("web", spans)

	stock.handle("GET /count", func(r *http.Request) error {
		luck := luckOf(r)
		work(luck, 5, 15)
		if luck.Float64() < 0.5 {
			time.Sleep(time.Duration(luck.Float64() * float64(delay))) // the planted delay
		}
		return nil
	})
	// reviews is the slowest service on a normal day, and hides a small delay of stock.
	reviews.handle("GET /reviews", func(r *http.Request) error {
		work(luckOf(r), 40, 70)
		return nil
	})
	payment.handle("GET /charge", func(r *http.Request) error {
		work(luckOf(r), 20, 40)
		return nil
	})
	web.handle("GET /product", func(r *http.Request) error {
		var both sync.WaitGroup
		both.Go(func() { _ = web.call(r, reviews, "/reviews") }) // the page can do without
		defer both.Wait()
		return web.call(r, stock, "/count")
	})
	web.handle("GET /checkout", func(r *http.Request) error {
		if err := web.call(r, stock, "/count"); err != nil {
			return err
		}
		return web.call(r, payment, "/charge")
	})
	return &shop{web: web, payment: payment, services: []*service{web, stock, reviews, payment}}
}

// luckOf gives the same request the same luck in every run.
func luckOf(r *http.Request) *rand.Rand {
	seed := fnv.New64a()
	seed.Write([]byte(r.URL.RequestURI()))
	return rand.New(rand.NewPCG(seed.Sum64(), 1))
}

// work takes between so many milliseconds.
func work(luck *rand.Rand, least, most float64) {
	time.Sleep(time.Duration((least + luck.Float64()*(most-least)) * float64(time.Millisecond)))
}

// call passes a request on to another service.
func (s *service) call(r *http.Request, callee *service, path string) error {
	return get(r.Context(), s.client, callee.url+path+"?"+r.URL.RawQuery)
}

func get(ctx context.Context, client *http.Client, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
