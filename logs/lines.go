package logs

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
)

// JSON lines are cut into chunks, which are parsed at the same time and then
// stored in order. So rows, codes and errors are those of a serial reader, on any
// number of cores, and memory is that of a few chunks.
const (
	chunkSize  = 64 << 10
	maxWorkers = 8 // more would only wait for chunks to be stored
)

// A chunker hands out the chunks of a log.
type chunker struct {
	mu      sync.Mutex
	in      io.Reader
	size    int
	longest int
	rest    []byte // the start of a line, left from the last chunk
	done    bool   // nothing is left to hand out
	taken   int
}

// A chunk holds whole lines, but for the last of a log.
type chunk struct {
	data   []byte
	err    error // what ended the reading, if not the end of the log
	last   bool
	number int
}

var errLongLine = errors.New("long line")

// take reads the next chunk into a buffer.
func (c *chunker) take(buffer []byte) (chunk, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.done {
		return chunk{}, false
	}
	k := chunk{data: append(buffer[:0], c.rest...), number: c.taken}
	c.taken++
	for k.err == nil {
		old := len(k.data)
		k.data, k.err = fill(c.in, slices.Grow(k.data, c.size), old+c.size)
		if first := bytes.IndexByte(k.data[old:], '\n'); old+first > c.longest || first < 0 && len(k.data) > c.longest {
			k.data, k.err = nil, errLongLine
		} else if first >= 0 && k.err == nil {
			end := bytes.LastIndexByte(k.data, '\n') + 1
			c.rest, k.data = append(c.rest[:0], k.data[end:]...), k.data[:end]
			return k, true
		}
	}
	if c.done, k.last = true, true; k.err == io.EOF {
		k.err = nil
	} else {
		k.data = k.data[:bytes.LastIndexByte(k.data, '\n')+1]
	}
	return k, true
}

// fill reads until data has the given length. Unlike io.ReadFull, it keeps the
// end of a log apart from the io.ErrUnexpectedEOF of a decompressor.
func fill(in io.Reader, data []byte, length int) ([]byte, error) {
	for len(data) < length {
		n, err := in.Read(data[len(data):length])
		if data = data[:len(data)+n]; err != nil {
			return data, err
		}
	}
	return data, nil
}

// A lineReader is the state that the workers on one log share.
//
// No worker waits for its turn, since a core would idle while it is woken. It leaves
// its chunk on the desk for whoever stores the one before, and takes another desk.
type lineReader struct {
	b      *Builder
	chunks chunker
	free   chan *desk

	mu sync.Mutex
	// parsed holds the desks with a chunk to store, by its number.
	parsed map[int]*desk
	stored int
	err    error

	// Only the worker that took the next chunk from parsed touches lines.
	lines int
}

func (b *Builder) readLines(in *bufio.Reader) error {
	return b.readChunks(in, chunkSize, min(runtime.GOMAXPROCS(0), maxWorkers))
}

func (b *Builder) readChunks(in io.Reader, size, workers int) error {
	const spare = 2
	r := &lineReader{b: b, chunks: chunker{in: in, size: size, longest: b.limits.line}, free: make(chan *desk, workers+spare), parsed: map[int]*desk{}}
	// A log of one chunk, as most are, needs no second desk.
	if r.free <- b.desk(0); r.step() {
		for i := 1; i < cap(r.free); i++ {
			r.free <- b.desk(i)
		}
		var running sync.WaitGroup
		for range workers {
			running.Go(func() {
				for r.step() {
				}
			})
		}
		running.Wait()
	}
	return r.err
}

// A desk holds one chunk at a time. It keeps its buffers and its lexicon from one
// log to the next.
type desk struct {
	scanner *scanner
	chunk
	// The first filled records are those of the chunk's lines.
	records       []record
	filled, lines int
}

func (b *Builder) desk(i int) *desk {
	for len(b.desks) <= i {
		b.desks = append(b.desks, &desk{scanner: newScanner(newLexicon(&b.opts, &b.limits))})
	}
	return b.desks[i]
}

// step parses one chunk, stores those that are due, and reports whether there may be more.
func (r *lineReader) step() bool {
	d := <-r.free
	k, ok := r.chunks.take(d.data)
	if !ok {
		r.free <- d
		return false
	}
	d.chunk = k
	d.parse()
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.parsed[k.number] = d; r.parsed[r.stored] != nil; r.stored++ {
		due, err := r.parsed[r.stored], r.err
		delete(r.parsed, r.stored)
		r.mu.Unlock()
		if err == nil {
			err = r.store(due.records[:due.filled], due.lines, due.err)
		}
		r.free <- due
		r.mu.Lock()
		r.err = err
	}
	return r.err == nil && !k.last
}

// parse makes the records of the chunk, with lines counted from its start.
func (d *desk) parse() {
	data, n, lines, cells := d.data, 0, 0, 0
	for len(data) > 0 {
		line, rest, ended := bytes.Cut(data, []byte("\n"))
		data = rest
		lines++
		if len(line) == 0 || line[0] != '{' {
			// Joined files leave their byte-order marks at the starts of lines.
			if line = bytes.TrimLeft(line, " \t\r\x00\x1e\ufeff"); len(line) == 0 {
				continue
			}
		}
		if n == len(d.records) {
			// A line is likely as long as the one before.
			d.records = append(d.records, record{cells: make([]cell, 0, cells)})
		}
		r := &d.records[n]
		n++
		if d.scanner.parse(line, lines, r); r.err != nil && !ended && isCutOff(line, r.err) {
			r.err = errCutOff
		}
		cells = len(r.cells)
	}
	d.filled, d.lines = n, lines
}

func isCutOff(line []byte, err error) bool {
	_, short := errors.AsType[unfinished](err)
	return short && line[0] == '{'
}

func (r *lineReader) store(records []record, lines int, readErr error) error {
	for i := range records {
		records[i].line += r.lines
		if err := r.b.take(&records[i]); err != nil {
			return err
		}
	}
	r.lines += lines
	switch readErr {
	case nil:
		return nil
	case errLongLine:
		return position{r.b.at.file, r.lines + 1}.wrap(r.b.limits.lineTooLong())
	}
	return r.b.readFailed(readErr)
}
