// Package parquet reads Parquet files. It turns each row into the JSON object that DuckDB
// would export for it, column by column, and leaves the meaning of that to package logs.
package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	pq "github.com/parquet-go/parquet-go"

	"github.com/mtcause/mtcause/internal/base/columnar"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/ingest/reading"
	"github.com/mtcause/mtcause/logs"
)

// batchCells keeps a batch within a core's cache, however many columns it has.
const batchCells = 1 << 16

// Detect reports whether a file starts as Parquet does, plain or encrypted. A header of CSV
// could start with the same four letters, but would go on with text.
func Detect(head []byte) bool {
	const firstField = 0x15 // of a page's header or the footer, in Thrift
	encrypted := bytes.HasPrefix(head, []byte("PARE")) && bytes.IndexByte(head[:min(len(head), 8)], 0) > 0
	return encrypted || bytes.HasPrefix(head, []byte{'P', 'A', 'R', '1', firstField})
}

// A File is the content of a Parquet file, and its name for messages.
type File struct {
	*io.SectionReader
	Name string
	// Progress, if not nil, is told the share of the rows that are read.
	Progress func(share float64)
}

// Read adds the rows of a file to a builder. One goroutine decodes a batch while another
// stores the one before, so memory is that of a page of each column.
func Read(ctx context.Context, builder *logs.Builder, file File, limits reading.Limits) error {
	d := &decoder{File: file, ctx: ctx, limits: limits}
	if err := builder.Read(columnar.File(d), file.Name); err != nil {
		return err
	}
	if names := d.nullComponents(); len(names) > 0 {
		builder.Warn("null-in-struct", fmt.Sprintf("read a null in the struct `components` as not logged, for %s; if it stands for a component "+
			"that a case left out, write \"skipped\" there, or keep `components` as a map or as JSON text", suggest.List(names)))
	}
	return nil
}

type decoder struct {
	File
	ctx     context.Context
	limits  reading.Limits
	members []*member
}

// Batches makes the decoder a [columnar.File].
func (d *decoder) Batches() iter.Seq2[*columnar.Batch, error] {
	return func(yield func(*columnar.Batch, error) bool) {
		const inFlight = 3 // one at each end, and one between
		ctx, stop := context.WithCancel(d.ctx)
		free, filled := make(chan *columnar.Batch, inFlight), make(chan *columnar.Batch, inFlight)
		for range inFlight {
			free <- &columnar.Batch{}
		}
		var err error
		go func() {
			defer close(filled)
			err = d.decode(ctx, free, filled)
		}()
		defer func() {
			stop()
			for range filled { // the file must stay open until the goroutine ends
			}
		}()
		for batch := range filled {
			if !yield(batch, nil) {
				return
			}
			free <- batch
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// A refusal is about a sound file, and names its own remedy.
type refusal struct{ error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func (d *decoder) decode(ctx context.Context, free <-chan *columnar.Batch, filled chan<- *columnar.Batch) (err error) {
	defer func() {
		// The library panics on some damaged files, and so does an index that one puts out of range.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if _, refused := errors.AsType[refusal](err); err != nil && !refused && ctx.Err() == nil {
			err = fmt.Errorf("cannot read it as Parquet (%w); if it is cut off or damaged, write or copy it again", err)
		}
	}()
	file, err := pq.OpenFile(d.SectionReader, d.Size(), pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	if d.members, err = membersOf(file.Root(), d.limits); err != nil {
		return err
	}
	readHalves(d.members, file.Metadata().Schema)
	var done int64
	for g, group := range file.RowGroups() {
		if group.NumRows() == 0 {
			continue
		}
		if err := d.open(file, g); err != nil {
			return err
		}
		for left := group.NumRows(); left > 0; {
			var batch *columnar.Batch
			select {
			case batch = <-free:
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := d.fill(batch, int(min(left, int64(1+batchCells/len(d.members))))); err != nil {
				return err
			}
			left -= int64(batch.Rows)
			done += int64(batch.Rows)
			if filled <- batch; d.Progress != nil {
				d.Progress(min(1, float64(done)/float64(file.NumRows())))
			}
		}
	}
	if file.NumRows() > 0 && done != file.NumRows() { // some old writers left it at 0
		return fmt.Errorf("it declares %d rows, but holds %d", file.NumRows(), done)
	}
	return nil
}

// open moves every leaf to the start of a row group.
func (d *decoder) open(file *pq.File, group int) error {
	chunks := file.RowGroups()[group].ColumnChunks()
	for _, m := range d.members {
		for _, l := range m.leaves {
			if err := vetChunk(d.SectionReader, &file.Metadata().RowGroups[group].Columns[l.index].MetaData, d.limits); err != nil {
				return err
			}
			l.open(chunks[l.index].Pages())
		}
	}
	return nil
}

func (d *decoder) fill(batch *columnar.Batch, rows int) error {
	if batch.Rows = rows; batch.Columns == nil {
		batch.Columns = make([]columnar.Column, len(d.members))
	}
	room := int(d.limits.Expanded)
	for i, m := range d.members {
		if err := m.fill(&batch.Columns[i], rows, room); err != nil {
			return err
		}
		room -= len(batch.Columns[i].Own.Data)
	}
	return nil
}

func (d *decoder) nullComponents() (names []string) {
	for _, m := range d.members {
		if m.within == reading.Components && m.hadNull {
			names = append(names, m.name)
		}
	}
	return names
}
