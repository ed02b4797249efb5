package textio

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
)

// ReadAll returns the text of r, which is UTF-8 unless a byte-order mark says
// otherwise and may be gzipped, and refuses more than limit MiB. Errors start with name.
func ReadAll(r io.Reader, name string, limit int) (string, error) {
	r, err := Gunzip(r)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	var b strings.Builder
	if _, err := io.Copy(&b, io.LimitReader(NewReader(r), int64(limit)<<20+1)); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if b.Len() > limit<<20 {
		return "", fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, limit)
	}
	number := 0
	for line := range strings.Lines(b.String()) {
		if number++; !utf8.ValidString(line) {
			return "", fmt.Errorf("%s:%d: this line is not UTF-8 text; save the file as UTF-8", name, number)
		}
	}
	return b.String(), nil
}

// GzipMagic starts a gzipped file.
const GzipMagic = "\x1f\x8b"

// Gunzip returns the content of r if it is gzipped, and otherwise its bytes.
func Gunzip(r io.Reader) (io.Reader, error) {
	in := bufio.NewReader(&sticky{r: r})
	if magic, _ := in.Peek(len(GzipMagic)); string(magic) != GzipMagic {
		return in, nil
	}
	return gzip.NewReader(in)
}
