package traces

import (
	"bufio"
	"bytes"
	"slices"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/textio"
)

// A chunk of a file is read in parts, on all cores. The sizes are in bytes.
const (
	chunkSize = 8 << 20
	partSize  = 512 << 10
)

// readChunk reads all the whole lines that fit in's buffer, and counts them. If there is none,
// or anything is wrong with one, it leaves them all unread.
func (r *Reader) readChunk(in *bufio.Reader, export *export) (lines int, read bool) {
	r.meter.Next()
	chunk, _ := in.Peek(in.Size()) // the next read meets the error again
	chunk = chunk[:bytes.LastIndexByte(chunk, '\n')+1]

	var parts []*Reader
	for rest := chunk; len(rest) > 0; {
		end := min(partSize, len(rest)) - 1
		end += bytes.IndexByte(rest[end:], '\n') + 1
		meter := textio.NewMeter(bytes.NewReader(rest[:end]), r.limits.Element)
		parts = append(parts, &Reader{limits: r.limits, set: newSpanSet(), file: r.file, line: r.line + lines, meter: meter})
		lines += bytes.Count(rest[:end], []byte("\n"))
		rest = rest[end:]
	}
	sound := make([]bool, len(parts))
	parallel.For(len(parts), func(i int) { sound[i] = parts[i].readSoundLines(export) })

	spans := len(r.set.spans)
	for _, part := range parts {
		spans += len(part.set.spans)
	}
	if lines == 0 || slices.Contains(sound, false) || spans > r.limits.Spans {
		return lines, false
	}
	for _, part := range parts {
		r.set.merge(part.set)
	}
	_, _ = in.Discard(len(chunk)) // it is in the buffer
	return lines, true
}

// readSoundLines reads to the end, and reports whether it met no bad line.
func (r *Reader) readSoundLines(export *export) bool {
	for lines := (&lineReader{in: bufio.NewReader(r.meter)}); !lines.last; r.line++ {
		if r.readLine(lines, export) != nil {
			return false
		}
	}
	return true
}
