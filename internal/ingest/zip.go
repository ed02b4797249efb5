package ingest

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
)

// nestedZips is how deep archives may lie in archives. A run's download holds one for each job.
const nestedZips = 2

func isZip(name string) bool { return strings.EqualFold(filepath.Ext(name), ".zip") }

// logsInZip lists an archive as a folder. It lies in depth others.
func (l *loader) logsInZip(f *file, depth int) ([]*file, error) {
	if depth >= nestedZips {
		return nil, fmt.Errorf("%s: archives are nested deeper than the limit of %d; unpack the outer one", f.path, nestedZips)
	}
	archive, size, err := l.openZip(f)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read it as a zip archive (%w); download it again", f.path, err)
	}
	// archive/zip holds each entry to the size that it declares.
	left := uint64(max(l.limits.Expanded, l.limits.Ratio*size))
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > left {
			return nil, fmt.Errorf("%s: it expands past the limit of %d MiB and %d times its size; if it is real, unpack it",
				f.path, l.limits.Expanded>>20, l.limits.Ratio)
		}
		left -= entry.UncompressedSize64
		// Windows PowerShell writes backslashes, which archive/zip mends only in part.
		entry.Name = strings.ReplaceAll(entry.Name, `\`, "/")
	}
	return l.logsIn(archive, f.path, depth+1)
}

// openZip keeps the archive open until the load ends.
func (l *loader) openZip(f *file) (_ *zip.Reader, size int64, err error) {
	opened, err := f.open()
	if err != nil {
		return nil, 0, err
	}
	l.archives = append(l.archives, opened)
	content, seekable := opened.(io.ReaderAt)
	if !seekable {
		if f.size > l.limits.Expanded {
			return nil, 0, errors.New("it is too large to be read inside another")
		}
		whole, err := io.ReadAll(opened)
		if err != nil {
			return nil, 0, err
		}
		content = bytes.NewReader(whole)
	}
	archive, err := zip.NewReader(content, f.size)
	return archive, f.size, err
}

func closeAll(files []fs.File) {
	for _, f := range files {
		f.Close()
	}
}
