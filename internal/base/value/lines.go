package value

import (
	"fmt"
	"io"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
)

// maxLinesMiB is the size of the largest file that ReadLines reads.
const maxLinesMiB = 256

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadLines passes each value of a file of JSON lines to each, with its line
// number. Errors begin with name and the line, and a file without values is one.
func ReadLines(r io.Reader, name string, each func(line int, v Value) error) error {
	text, err := textio.ReadAll(r, name, maxLinesMiB)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty: write one JSON value on each line", name)
	}
	number := 0
	for line := range strings.Lines(lineEnds.Replace(text)) {
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		v, err := Parse([]byte(line))
		if err != nil {
			return fmt.Errorf("%s:%d: `%s` is not JSON (%w): write one whole value on each line", name, number, shorten(strings.TrimSpace(line)), err)
		}
		if err := each(number, v); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return nil
}
