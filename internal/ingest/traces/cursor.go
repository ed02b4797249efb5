package traces

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A cursor walks a stream of JSON. It keeps its errors, so that a reader need only say
// which keys it wants. A null counts as an empty value of any type.
type cursor struct {
	jsontext.Decoder
	// err ends the walk. fault is the first wrong value, past which the walk goes on.
	err, fault error
	unquoted   []byte
}

// A badValue is sound JSON that is not what the export has at its place.
type badValue struct{ at, is, want string }

func (b *badValue) Error() string { return fmt.Sprintf("%s is %.40s, not %s", b.at, b.is, b.want) }

func (c *cursor) reset(in io.Reader) {
	c.Reset(in, lenient...)
	c.err = nil
}

func (c *cursor) reject(fault error) {
	if c.fault == nil {
		c.fault = fault
	}
}

// rejectValue rejects the value that was just read.
func (c *cursor) rejectValue(value []byte, want string) {
	if c.fault == nil && c.err == nil {
		c.fault = &badValue{at: fmt.Sprintf("%q", c.StackPointer().LastToken()), is: string(value), want: want}
	}
}

// peek returns the kind of the next token, or 0 if there is none.
func (c *cursor) peek() jsontext.Kind {
	if c.err != nil {
		return 0
	}
	return c.PeekKind()
}

func (c *cursor) atEnd() bool {
	_, err := c.ReadToken()
	return err == io.EOF
}

// value returns the next value as it is written. It is valid until the next read.
func (c *cursor) value() (raw jsontext.Value) {
	if c.err == nil {
		raw, c.err = c.ReadValue()
	}
	return raw
}

func (c *cursor) skip() { c.value() }

// enter reads the opening bracket of an object or an array, and reports whether there was one.
func (c *cursor) enter(bracket jsontext.Kind, want string) bool {
	if c.peek() == bracket {
		_, c.err = c.ReadToken()
		return c.err == nil
	}
	if raw := c.value(); raw.Kind() != 'n' {
		c.rejectValue(raw, want)
	}
	return false
}

// more reports whether anything comes before the closing bracket, which it reads otherwise.
func (c *cursor) more(bracket jsontext.Kind) bool {
	next := c.peek()
	if next != bracket && next != 0 {
		return true
	}
	if c.err == nil {
		_, c.err = c.ReadToken()
	}
	return false
}

// object yields each key, valid until the next read. The loop must read or skip the value.
func (c *cursor) object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if c.enter('{', "an object") {
			for c.more('}') && yield(c.bytes()) {
			}
		}
	}
}

// array yields once for each element, which the loop must read or skip.
func (c *cursor) array() func(func() bool) {
	return func(yield func() bool) {
		if c.enter('[', "a list") {
			for c.more(']') && yield() {
			}
		}
	}
}

// bytes returns a string's text, or any other value as it is written. It is valid until
// the next read.
func (c *cursor) bytes() []byte {
	raw := c.value()
	switch raw.Kind() {
	case 'n':
		return nil
	case '"':
		if text := raw[1 : len(raw)-1]; isPlain(text) {
			return text
		}
		// The only error is invalid UTF-8, which is replaced.
		c.unquoted, _ = jsontext.AppendUnquote(c.unquoted[:0], raw)
		return c.unquoted
	}
	return raw
}

// isPlain reports whether a string is ASCII with no escapes, as nearly all are.
func isPlain(text []byte) bool {
	for _, b := range text {
		if b == '\\' || b >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func (c *cursor) text() string { return string(c.bytes()) }

// enum reads a name or a whole number, which some tools write as 2.0.
func (c *cursor) enum() []byte { return bytes.TrimSuffix(c.bytes(), []byte(".0")) }

// nanoseconds reads a number of units, in quotes or not.
func (c *cursor) nanoseconds(unit time.Duration) int64 {
	text := c.bytes()
	if len(text) == 0 {
		return 0
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil && n >= 0 && n <= math.MaxInt64/int64(unit) {
		return n * int64(unit)
	}
	// Tools that hold numbers as doubles, such as jq, write 1.7e+18.
	x, err := strconv.ParseFloat(string(text), 64)
	if x *= float64(unit); err == nil && x >= 0 && x < math.MaxInt64 {
		return int64(x)
	}
	c.rejectValue(text, "a time in units of "+unit.String())
	return 0
}

func (c *cursor) traceID() (id traceID) {
	c.id(id[:])
	return id
}

func (c *cursor) spanID() uint64 {
	var id [8]byte
	c.id(id[:])
	return binary.BigEndian.Uint64(id[:])
}

// id fills dst from hex digits, whose leading zeros Jaeger leaves out, or from base64, in
// which protobuf's own JSON writes bytes. That ends in "=" for both sizes of id.
func (c *cursor) id(dst []byte) {
	text := c.bytes()
	var buffer [2 * len(traceID{})]byte
	digits := buffer[:2*len(dst)]
	if zeros := len(digits) - len(text); zeros >= 0 {
		for i := range zeros {
			digits[i] = '0'
		}
		copy(digits[zeros:], text)
		if _, err := hex.Decode(dst, digits); err == nil {
			return
		}
	}
	clear(dst)
	decoded, err := base64.StdEncoding.AppendDecode(buffer[:0], text)
	if err != nil || len(decoded) != len(dst) && len(decoded) != 8 {
		c.rejectValue(text, "an id in hex or base64")
		return
	}
	copy(dst[len(dst)-len(decoded):], decoded)
}

// only reads an object, and calls read for the value of one key. It runs several times for
// each span, and a loop over object would allocate here.
func (c *cursor) only(key string, read func()) {
	for open := c.enter('{', "an object"); open && c.more('}'); {
		if string(c.bytes()) == key {
			read()
		} else {
			c.skip()
		}
	}
}

// each reads an object, and calls read for each element of the list under one key.
func (c *cursor) each(key string, read func()) {
	c.only(key, func() {
		for open := c.enter('[', "a list"); open && c.more(']'); {
			read()
		}
	})
}

// keyValue reads an attribute that is written as {"key":…,"value":…}. Most are of no
// use here, and their values are skipped.
func (c *cursor) keyValue(into *attributes, readValue func() string) {
	var key, value string
	wanted := true
	for field := range c.object() {
		switch {
		case string(field) == "key":
			key, wanted = wantedKey(c.bytes())
		case string(field) == "value" && wanted:
			value = readValue()
		default:
			c.skip()
		}
	}
	if wanted {
		into.set(key, value)
	}
}
