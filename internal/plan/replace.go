package plan

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/experiment"
)

// maxFirstValue bounds what is read of a log that is one JSON value.
const maxFirstValue = 1 << 28

// Replaceable reports whether r is empty or begins like a plan that mtcause wrote,
// as lines or as one object.
func Replaceable(r io.Reader) bool {
	var first map[string]json.RawMessage
	if err := json.NewDecoder(io.LimitReader(textio.NewReader(r), maxFirstValue)).Decode(&first); err != nil {
		return errors.Is(err, io.EOF)
	}
	if cases := first["cases"]; cases != nil {
		return cases[0] == '[' && first["version"] != nil && first["warnings"] != nil
	}
	for key := range first {
		if !slices.Contains(experiment.PlannedKeys, key) {
			return false
		}
	}
	return first["components"] != nil && first["reason"] != nil
}
