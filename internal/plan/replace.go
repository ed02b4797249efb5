package plan

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/mtcause/mtcause/internal/base/textio"
	"github.com/mtcause/mtcause/internal/experiment"
)

// maxFirstValue bounds what is read of a log that is one JSON value.
const maxFirstValue = 1 << 28

// MayBeLog reports whether a file holds something other than a plan. Logs and plans
// have the same extensions, and logs take too many forms to be known by their keys.
func MayBeLog(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if _, err := os.Stat(path + experiment.JournalSuffix); err == nil {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	return !Replaceable(file)
}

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
