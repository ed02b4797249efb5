package logs

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A Writer writes cases as case lines. It is safe for concurrent use, as by
// parallel tests, and needs no flushing: each case is one call of Write on the
// underlying writer, so a killed run loses at most its last line.
type Writer struct {
	mu sync.Mutex
	w  io.Writer
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{w: w}
}

// Write writes one case. It refuses a case that could not be read back, such as
// one with an unknown verdict or with one name in two roles.
func (w *Writer) Write(c Case) error {
	if err := NewBuilder(Options{}).Add(c); err != nil {
		return fmt.Errorf("case %s: %w", quote(c.ID), err)
	}
	line, err := c.encode()
	if err != nil {
		return fmt.Errorf("case %s: %w", quote(c.ID), err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err = w.w.Write(line)
	return err
}

func (c *Case) encode() ([]byte, error) {
	var line bytes.Buffer
	e := &encoder{json: jsontext.NewEncoder(&line)}
	e.write(jsontext.BeginObject)
	if c.ID != "" {
		e.write(jsontext.String("case"), jsontext.String(c.ID))
	}
	if c.Input != "" {
		e.write(jsontext.String("input"), jsontext.String(c.Input))
	}
	if c.Time.kind != absent {
		e.write(jsontext.String("time"))
		e.value(c.Time)
	}
	if len(c.Executions) > 0 {
		e.write(jsontext.String("executions"))
		e.list(c.Executions)
	}
	if len(c.Factors) > 0 {
		encodeObject(e, "factors", c.Factors, e.value)
	}
	encodeObject(e, "components", c.Components, func(state string) { e.value(Text(state)) })
	if len(c.After) > 0 {
		encodeObject(e, "after", c.After, e.list)
	}
	encodeObject(e, "invariants", c.verdictValues(), e.value)
	if c.Count > 1 {
		e.write(jsontext.String("count"), jsontext.Int(c.Count))
	}
	c.encodeCode(e)
	e.write(jsontext.EndObject)
	return line.Bytes(), e.err
}

// verdictValues returns the verdicts and the degrees as one map.
func (c *Case) verdictValues() map[string]Value {
	values := map[string]Value{}
	for name, verdict := range c.Invariants {
		values[name] = Text(string(verdict))
	}
	for name, degree := range c.Degrees {
		values[name] = Value{beyond, vocabulary.FormatNumber(degree)}
	}
	return values
}

// An encoder keeps its first error.
type encoder struct {
	json *jsontext.Encoder
	err  error
}

func (e *encoder) write(tokens ...jsontext.Token) {
	for _, t := range tokens {
		if e.err == nil {
			e.err = e.json.WriteToken(t)
		}
	}
}

func (e *encoder) value(v Value) {
	switch {
	case v.text == "":
		e.write(jsontext.Null)
	case v.kind == word:
		e.write(jsontext.String(v.text))
	case v.kind == beyond:
		e.write(jsontext.BeginObject, jsontext.String("degree"))
		e.value(Value{number, v.text})
		e.write(jsontext.EndObject)
	case e.err == nil:
		e.err = e.json.WriteValue(jsontext.Value(v.text))
	}
}

func (e *encoder) text(s string) { e.write(jsontext.String(s)) }

func (e *encoder) numbers(items []int) {
	e.write(jsontext.BeginArray)
	for _, item := range items {
		e.write(jsontext.Int(int64(item)))
	}
	e.write(jsontext.EndArray)
}

func (e *encoder) list(items []string) {
	e.write(jsontext.BeginArray)
	for _, item := range items {
		e.write(jsontext.String(item))
	}
	e.write(jsontext.EndArray)
}

func encodeObject[V Value | string | []string | []int](e *encoder, key string, members map[string]V, encode func(V)) {
	e.write(jsontext.String(key), jsontext.BeginObject)
	for _, name := range sortedKeys(members) {
		e.write(jsontext.String(name))
		encode(members[name])
	}
	e.write(jsontext.EndObject)
}
