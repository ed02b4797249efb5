// Package progress tells the user that long work is going on. Work that ends
// within two seconds shows nothing.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// pace says when the first line comes, and how often the next ones do.
type pace struct {
	first, then time.Duration
	// inPlace makes each line replace the one before.
	inPlace bool
}

var (
	terminalPace = pace{2 * time.Second, 200 * time.Millisecond, true}
	filePace     = pace{30 * time.Second, 30 * time.Second, false}
)

// Meter reports on one piece of work. Its methods are safe for concurrent use.
type Meter struct {
	label       string
	done, total atomic.Int64
	stop        func()
}

// Start begins to report on the work that label names, such as "analysing", to
// w, which is normally stderr. A terminal gets one line that is redrawn and
// finally erased; a file or pipe gets a line every half minute. Call Stop
// before printing anything else.
func Start(w io.Writer, label string) *Meter {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return start(w, label, terminalPace)
	}
	return start(w, label, filePace)
}

func start(w io.Writer, label string, p pace) *Meter {
	m := &Meter{label: wording.Line(label)}
	quit := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { m.report(w, p, quit) })
	m.stop = sync.OnceFunc(func() {
		close(quit)
		running.Wait()
	})
	return m
}

// Set records that done of total steps are finished. A total of 0 is unknown.
func (m *Meter) Set(done, total int64) {
	m.done.Store(done)
	m.total.Store(total)
}

// SetSteps is Set in the form that rca.Options takes.
func (m *Meter) SetSteps(done, total int) { m.Set(int64(done), int64(total)) }

// Stop ends the report. It may be called more than once.
func (m *Meter) Stop() { m.stop() }

func (m *Meter) report(w io.Writer, p pace, quit <-chan struct{}) {
	const erase = "\r\x1b[K"
	began := time.Now()
	wait := p.first
	for shown := false; ; shown = true {
		select {
		case <-quit:
			if shown && p.inPlace {
				fmt.Fprint(w, erase)
			}
			return
		case <-time.After(wait):
			wait = p.then
		}
		if line := m.line(time.Since(began)); p.inPlace {
			fmt.Fprint(w, erase, line, "\r")
		} else {
			fmt.Fprintln(w, line)
		}
	}
}

func (m *Meter) line(elapsed time.Duration) string {
	line := m.label
	if done, total := m.done.Load(), m.total.Load(); total > 0 {
		line += fmt.Sprintf(": %d%%", 100*done/total)
	} else if done > 0 {
		line += ": " + wording.Count(done)
	}
	return fmt.Sprintf("%s (%s)", line, elapsed.Round(time.Second))
}
