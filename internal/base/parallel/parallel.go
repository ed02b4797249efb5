// Package parallel spreads independent steps over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls step for every i from 0 to n−1, in no fixed order, and waits.
func For(n int, step func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			step(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}

// Do runs some steps, in no fixed order, and waits.
func Do(steps ...func()) { For(len(steps), func(i int) { steps[i]() }) }
