// Shop is the program that this release's experiments test. It adds up a cart,
// and has planted faults. Each execution adds a line to executions.txt.
package main

import (
	"encoding/json"
	"log"
	"os"
	"slices"
	"time"
)

type object = map[string]any

func main() {
	log.SetFlags(0)
	switch os.Args[1] {
	case "build":
		check(os.WriteFile(os.Args[2], nil, 0o600))
	case "reverse":
		var prices []int
		read(&prices)
		slices.Reverse(prices)
		write(prices)
	case "judge":
		var c struct {
			Source struct{ Output struct{ Total int } }
		}
		read(&c)
		write(c.Source.Output.Total < 90)
	case "hang":
		time.Sleep(time.Minute)
	case "sell":
		sell()
	}
}

func sell() {
	if len(os.Args) > 2 { // the file that build makes
		_, err := os.Stat(os.Args[2])
		check(err)
	}
	tally, err := os.OpenFile("executions.txt", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(err)
	_, err = tally.WriteString("executed\n")
	check(err)

	var request struct {
		Input struct {
			Prices  []float64
			SoldOut bool
		}
		Components struct {
			Coupon, Gift bool
			Tax          string
		}
		Factors struct{ Region string }
		Seed    int
	}
	read(&request)
	prices, on := request.Input.Prices, request.Components
	if on.Gift {
		log.Fatal("no wrapping paper")
	}
	total := 0
	for i, price := range prices {
		if i > 0 || !on.Coupon {
			total += int(price)
		}
	}
	stock := "ok"
	if request.Input.SoldOut || on.Tax == "v2" && request.Factors.Region == "us" {
		stock = "failed"
	}
	var waits []int
	var grades []string
	for i := range 10 {
		wait := request.Seed >> (2 * i) % 16
		waits = append(waits, wait)
		grades = append(grades, []string{"poor", "fair", "good"}[wait%3])
	}
	write(object{
		"output":     object{"total": total, "prices": prices, "waits": waits, "grades": grades},
		"components": object{"stock": stock},
		"factors":    object{"dear": total > 60},
		"invariants": object{"in_stock": stock == "ok", "rounding": object{"degree": float64(total%3) / 4}},
	})
}

func read[T any](v *T) { check(json.NewDecoder(os.Stdin).Decode(v)) }

func write[T any](v T) { check(json.NewEncoder(os.Stdout).Encode(v)) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
