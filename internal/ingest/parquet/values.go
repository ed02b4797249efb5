package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A writer appends a value as JSON.
type writer func(text []byte, v pq.Value) []byte

// writerFor goes by a column's annotation, and else by how it is stored.
func writerFor(column *pq.Column) writer {
	switch t := logicalType(column).(type) {
	case *format.JsonType:
		return appendJSON
	case *format.DecimalType:
		return func(text []byte, v pq.Value) []byte { return appendDecimal(text, v, t.Scale) }
	case *format.DateType:
		return func(text []byte, v pq.Value) []byte {
			return appendTime(text, time.Unix(int64(v.Int32())*secondsPerDay, 0), time.DateOnly)
		}
	case *format.TimestampType:
		return timeWriter(t.Unit, time.RFC3339Nano)
	case *format.TimeType:
		return timeWriter(t.Unit, "15:04:05.999999999")
	case *format.UUIDType:
		return func(text []byte, v pq.Value) []byte {
			id := v.ByteArray()
			return fmt.Appendf(text, `"%x-%x-%x-%x-%x"`, id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
	case *format.IntType:
		if !t.IsSigned {
			return appendUnsigned
		}
	}
	return appendStored
}

const (
	secondsPerDay = 24 * 60 * 60
	julian1970    = 2_440_588 // the Julian day of 1 January 1970
)

func appendStored(text []byte, v pq.Value) []byte {
	switch v.Kind() {
	case pq.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case pq.Int32, pq.Int64:
		return strconv.AppendInt(text, signed(v), 10)
	case pq.Int96: // Spark's timestamp: the nanoseconds of a day, and the day
		b := v.ByteArray()
		days := int64(binary.LittleEndian.Uint32(b[8:])) - julian1970
		return appendTime(text, time.Unix(days*secondsPerDay, int64(binary.LittleEndian.Uint64(b))), time.RFC3339Nano)
	case pq.Float:
		return appendFloat(text, float64(v.Float()), 32)
	case pq.Double:
		return appendFloat(text, v.Double(), 64)
	}
	return appendString(text, v.ByteArray())
}

func signed(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendUnsigned(text []byte, v pq.Value) []byte {
	if v.Kind() == pq.Int32 {
		return strconv.AppendUint(text, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(text, v.Uint64(), 10)
}

// appendFloat writes NaN as null, and an infinity as the word that pandas writes in CSV.
func appendFloat(text []byte, x float64, bits int) []byte {
	switch {
	case math.IsNaN(x):
		return append(text, "null"...)
	case math.IsInf(x, 1):
		return append(text, `"inf"`...)
	case math.IsInf(x, -1):
		return append(text, `"-inf"`...)
	}
	return strconv.AppendFloat(text, x, 'f', -1, bits)
}

// mostDigits is that of the widest decimal of Arrow, which takes 32 bytes.
const mostDigits = 76

// appendDecimal leaves out the zeros that only fill the column's scale.
func appendDecimal(text []byte, v pq.Value, scale int32) []byte {
	unscaled := new(big.Int)
	if v.Kind() == pq.Int32 || v.Kind() == pq.Int64 {
		unscaled.SetInt64(signed(v))
	} else if b := v.ByteArray(); len(b) > 0 && unscaled.SetBytes(b) != nil && b[0] >= 0x80 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b)))) // two's complement
	}
	if scale <= 0 || scale > mostDigits {
		return append(unscaled.Append(text, 10), exponent(-int64(scale))...)
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	digits := new(big.Rat).SetFrac(unscaled, power).FloatString(int(scale))
	return append(text, strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")...)
}

func exponent(n int64) string {
	if n == 0 {
		return ""
	}
	return "e" + strconv.FormatInt(n, 10)
}

// timeWriter takes a time with no zone to be in UTC, as a log does.
func timeWriter(unit format.TimeUnit, layout string) writer {
	since1970 := func(n int64) time.Time { return time.Unix(0, n) }
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		since1970 = time.UnixMilli
	case *format.MicroSeconds:
		since1970 = time.UnixMicro
	}
	return func(text []byte, v pq.Value) []byte { return appendTime(text, since1970(signed(v)), layout) }
}

func appendTime(text []byte, t time.Time, layout string) []byte {
	return append(t.UTC().AppendFormat(append(text, '"'), layout), '"')
}

// appendString writes bytes that are no text, such as a hash, in hexadecimal.
func appendString(text, value []byte) []byte {
	if !utf8.Valid(value) {
		return append(hex.AppendEncode(append(text, '"'), value), '"')
	}
	text, _ = jsontext.AppendQuote(text, value)
	return text
}

func appendJSON(text []byte, v pq.Value) []byte {
	if value := bytes.TrimSpace(v.ByteArray()); jsontext.Value(value).IsValid(jsontext.AllowDuplicateNames(true)) {
		return append(text, value...)
	}
	return appendString(text, v.ByteArray())
}

// appendEmbedded writes a string that holds an object or a list as that.
func appendEmbedded(text []byte, v pq.Value) []byte {
	if kind := jsontext.Value(v.ByteArray()).Kind(); kind == '{' || kind == '[' || kind == 'n' {
		return appendJSON(text, v)
	}
	return appendString(text, v.ByteArray())
}
