package ingest

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/mtcause/mtcause/internal/ingest/parquet"
)

// readParquet reads a file on disk in place. Parquet's index is at its end, so one that is
// compressed, in an archive or on standard input is first read into memory from plain.
func (l *loader) readParquet(opened, plain io.Reader, f *file, doneBefore int64) error {
	source := parquet.File{Name: f.source.File}
	if disk, ok := opened.(*os.File); ok && f.size > 0 && startsParquet(disk) {
		source.SectionReader = io.NewSectionReader(disk, 0, f.size)
		l.done = doneBefore + f.size
		if l.opts.Progress != nil {
			source.Progress = func(share float64) { l.opts.Progress(doneBefore+int64(share*float64(f.size)), l.total) }
		}
	} else {
		whole, err := io.ReadAll(io.LimitReader(plain, l.limits.Expanded+1))
		if err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		if int64(len(whole)) > l.limits.Expanded {
			return fmt.Errorf("%s: Parquet in a pipe or an archive is larger than the limit of %d MiB; give it as a plain file",
				source.Name, l.limits.Expanded>>20)
		}
		source.SectionReader = io.NewSectionReader(bytes.NewReader(whole), 0, int64(len(whole)))
	}
	l.builder.Label(f.source.States)
	return parquet.Read(l.ctx, l.builder, source, l.limits)
}

func startsParquet(disk *os.File) bool {
	var head [8]byte
	n, _ := disk.ReadAt(head[:], 0) // a pipe gives nothing
	return parquet.Detect(head[:n])
}
