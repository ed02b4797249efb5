package page

import (
	"encoding/json"
	"io"
)

// WriteJSON writes a result as every command's JSON is written: indented, and with
// <, > and & as they are.
func WriteJSON[T any](w io.Writer, result T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(result)
}
