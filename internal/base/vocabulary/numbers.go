package vocabulary

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseNumber reads a finite decimal number. Plain numbers of up to 15 digits
// take one exact division (Clinger 1990), which gives the same as ParseFloat.
func ParseNumber[T string | []byte](text T) (float64, bool) {
	var mantissa uint64
	digits := 0
	point := -1   // the number of digits before the decimal point
	plain := true // it has no sign and no exponent
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			mantissa = mantissa*10 + uint64(c-'0')
			digits++
		case c == '.' && point < 0:
			point = digits
		case c == '-', c == '+', c == 'e', c == 'E':
			plain = false
		default:
			return 0, false
		}
	}
	switch {
	case digits == 0:
		return 0, false
	case !plain || digits > 15:
		x, err := strconv.ParseFloat(string(text), 64)
		if x == 0 {
			x = 0 // not −0
		}
		return x, err == nil
	case point < 0:
		return float64(mantissa), true
	}
	return float64(mantissa) / math.Pow10(digits-point), true
}

// FormatNumber writes the shortest text that reads back as x, with an exponent
// only where JSON encoders use one.
func FormatNumber(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// timeLayouts are RFC 3339 and the forms of it that pandas, R, SQL engines and
// spreadsheets write. A time with no zone is in UTC.
var timeLayouts = [...]string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02 15:04:05Z07:00",
	"2006-01-02 15:04:05Z07", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05 Z0700",
	"2006-01-02 15:04:05 UTC", "2006-01-02T15:04", "2006-01-02 15:04", "2006-01-02",
	"2006/01/02 15:04:05", "2006/01/02", "2.1.2006", "2.1.2006 15:04", "2.1.2006 15:04:05", "2 Jan 2006", "Jan 2, 2006",
}

// ParseTime returns the seconds since 1970.
func ParseTime(text string) (float64, bool) {
	text = strings.ToUpper(text)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.Unix()) + float64(t.Nanosecond())/1e9, true
		}
	}
	return 0, false
}
