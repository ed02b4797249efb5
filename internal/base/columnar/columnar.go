// Package columnar carries JSON objects column by column, from a reader of a columnar
// format to package logs. A value that many rows share is then understood only once.
package columnar

import (
	"io"
	"iter"
)

// A File can decode its own bytes. logs.Builder.Read looks for that, as io.Copy does for WriteTo.
type File interface {
	io.Reader
	// Batches yields batches that are valid until the next one.
	Batches() iter.Seq2[*Batch, error]
}

// A Batch holds some rows. All batches of a file have the same columns.
type Batch struct {
	Rows    int
	Columns []Column
}

// A Column holds one member of each row's object.
type Column struct {
	// Name is the member's key. Within is "", or the key of the object in the row that holds
	// the member; the columns of one such object stand together.
	Within, Name string
	// Codes has for each row an index in Shared, or the complement of one in Own.
	Codes []int32
	// Shared never changes, and may serve several batches.
	Shared *Texts
	Own    Texts
}

// The first codes of every Shared.
const (
	Absent = iota // the row's object lacks the member, and the text is empty
	Null
	FirstValue
)

// NewShared returns the texts of Absent and Null.
func NewShared() *Texts { return &Texts{Data: []byte("null"), ends: []int{0, len("null")}} }

// Text returns a row's value as JSON.
func (c *Column) Text(row int) []byte {
	code := c.Codes[row]
	if code < 0 {
		return c.Own.At(int(^code))
	}
	return c.Shared.At(int(code))
}

// Texts is a list of JSON values. To add one, append it to Data and call End.
type Texts struct {
	Data []byte
	ends []int
}

// End closes a text, and returns its index.
func (t *Texts) End() int32 {
	t.ends = append(t.ends, len(t.Data))
	return int32(len(t.ends) - 1)
}

// Len is the number of texts.
func (t *Texts) Len() int { return len(t.ends) }

// At returns a text.
func (t *Texts) At(i int) []byte {
	if i == 0 {
		return t.Data[:t.ends[0]]
	}
	return t.Data[t.ends[i-1]:t.ends[i]]
}

// Reset empties the list, and keeps its memory.
func (t *Texts) Reset() { t.Data, t.ends = t.Data[:0], t.ends[:0] }
