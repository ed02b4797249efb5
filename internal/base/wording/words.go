package wording

import (
	"math"
	"strconv"
	"strings"
)

// Count writes n with commas between the thousands.
func Count[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Counted writes n with a noun that takes an s in the plural: "2,000 cases".
func Counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Rounded is Count of the whole number nearest to x.
func Rounded(x float64) string {
	return Count(int64(math.Round(x)))
}

// Percent writes a fraction with so many decimals. What is not quite none or
// all is never rounded to them: it is "<1%" or ">99%".
func Percent(x float64, decimals int) string {
	const noise = 1e-9
	write := func(v float64) string { return strconv.FormatFloat(v, 'f', decimals, 64) + "%" }
	step := math.Pow10(-decimals)
	switch v := 100 * x; {
	case x > noise && v <= step/2:
		return "<" + write(step)
	case x < 1-noise && v >= 100-step/2:
		return ">" + write(100-step)
	case math.Abs(v) <= step/2:
		return write(0)
	default:
		return write(v)
	}
}

// Points writes a difference of two fractions in percentage points: "+12.5".
func Points(x float64) string {
	s := strconv.FormatFloat(100*math.Abs(x), 'f', 1, 64)
	switch {
	case s == "0.0":
		return s
	case x < 0:
		return "-" + s
	}
	return "+" + s
}

// List joins at most limit items as "a, b and c", with the given last word, and
// counts the rest: "a, b and 7 more". A list that must be cut anyway is cut
// sooner if its items are long.
func List(items []string, word string, limit int) string {
	const usualWidth = 20
	n := len(items)
	switch {
	case n < 2:
		return strings.Join(items, "")
	case n <= limit:
		return strings.Join(items[:n-1], ", ") + " " + word + " " + items[n-1]
	}
	shown := limit
	for shown > 1 && Width(strings.Join(items[:shown], "")) > limit*usualWidth {
		shown--
	}
	return strings.Join(items[:shown], ", ") + " " + word + " " + Count(n-shown) + " more"
}

// Milliseconds writes a time with three significant digits, or as a whole number: "8.25 ms".
func Milliseconds(ms float64) string {
	if math.Abs(ms) >= 99.95 {
		return Rounded(ms) + " ms"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(ms, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " ms"
}
