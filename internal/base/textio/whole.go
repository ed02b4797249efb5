package textio

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// ReadAll returns the text of r, which is UTF-8 unless a byte-order mark says
// otherwise, and refuses more than limit MiB. Errors start with name.
func ReadAll(r io.Reader, name string, limit int) (string, error) {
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
