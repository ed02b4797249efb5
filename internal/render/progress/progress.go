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
	*display
	label       string
	done, total atomic.Int64
	stop        func()
}

// A display is the line that a meter shares with its stages.
type display struct {
	w       io.Writer
	mu      sync.Mutex
	current *Meter // nil once the work has ended
	drawn   bool   // a line waits to be erased
}

// Start begins to report on the work that label names, such as "analysing", to
// w, which is normally stderr. A terminal gets one line that is redrawn and
// finally erased; a file or pipe gets a line every half minute.
//
// If w is a running Meter, the work is a stage of that one and keeps its clock, so a row
// of short stages shows too.
func Start(w io.Writer, label string) *Meter {
	if outer, ok := w.(*Meter); ok {
		if stage := outer.stage(label); stage != nil {
			return stage
		}
		w = outer.w
	}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return start(w, label, terminalPace)
	}
	return start(w, label, filePace)
}

// End stops w if it is a Meter, and returns the writer behind it. Call it before anything
// else writes to the terminal.
func End(w io.Writer) io.Writer {
	if m, ok := w.(*Meter); ok {
		m.Stop()
		return m.w
	}
	return w
}

func start(w io.Writer, label string, p pace) *Meter {
	m := &Meter{display: &display{w: w}, label: wording.Line(label)}
	m.current = m
	quit := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { m.report(p, quit) })
	m.stop = sync.OnceFunc(func() {
		close(quit)
		running.Wait()
		m.mu.Lock()
		defer m.mu.Unlock()
		m.current = nil
		m.erase()
	})
	return m
}

// stage returns nil if the work has ended.
func (d *display) stage(label string) *Meter {
	d.mu.Lock()
	defer d.mu.Unlock()
	outer := d.current
	if outer == nil {
		return nil
	}
	m := &Meter{display: d, label: wording.Line(label)}
	m.stop = func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.current == m {
			d.current = outer
		}
	}
	d.current = m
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

// Write prints whole lines above the meter's own.
func (d *display) Write(lines []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	return d.w.Write(lines)
}

func (d *display) erase() {
	if d.drawn {
		fmt.Fprint(d.w, "\r\x1b[K")
		d.drawn = false
	}
}

func (d *display) report(p pace, quit <-chan struct{}) {
	began := time.Now()
	for wait := p.first; ; wait = p.then {
		select {
		case <-quit:
			return
		case <-time.After(wait):
		}
		d.mu.Lock()
		d.erase()
		if line := d.current.line(time.Since(began)); p.inPlace {
			fmt.Fprint(d.w, line, "\r")
			d.drawn = true
		} else {
			fmt.Fprintln(d.w, line)
		}
		d.mu.Unlock()
	}
}

func (m *Meter) line(elapsed time.Duration) string {
	line := m.label
	// Work that goes on after its last counted step is not at 100%.
	if done, total := m.done.Load(), m.total.Load(); done < total {
		line += fmt.Sprintf(": %d%%", 100*done/total)
	} else if done > 0 && total == 0 {
		line += ": " + wording.Count(done)
	}
	return fmt.Sprintf("%s (%s)", line, elapsed.Round(time.Second))
}
