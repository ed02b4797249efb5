package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/rca"
)

var csvHeader = []string{
	"invariant", "checked", "violations", "rank", "component", "status",
	"influence", "influence_low", "influence_high", "share", "fix_alone", "fix_alone_low", "fix_alone_high",
	"baseline", "protective", "blamed_for", "same_as", "more_cases",
	"raw_difference", "adjusted_difference", "adjustment_set", "degree_influence",
}

// WriteCSV writes one row for each invariant and component or, for a log with
// coverage, for each location.
func (r Report) WriteCSV(w io.Writer) error {
	if r.Result.Code != nil {
		return writeLocationsCSV(w, r.Result.Locations)
	}
	out := csv.NewWriter(w)
	if err := out.Write(csvHeader); err != nil {
		return err
	}
	for i := range r.Result.Invariants {
		inv := &r.Result.Invariants[i]
		for j := range inv.Ranking {
			if err := out.Write(csvRow(inv, &inv.Ranking[j])); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

func csvRow(inv *rca.Invariant, c *rca.Component) []string {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }
	low := func(iv rca.Interval) string { return number(iv[0]) }
	high := func(iv rca.Interval) string { return number(iv[1]) }
	list := func(names []string) string { return csvText(wording.List(names, "and", long.names)) }
	var raw, adjusted string
	if d := c.Difference; d != nil {
		raw = number(d.Raw)
		adjusted = optional(d.Adjusted, number)
	}
	return []string{
		csvText(inv.Name), whole(inv.Checked), whole(inv.Violations),
		strconv.Itoa(c.Rank), csvText(c.Component), string(c.Status),
		optional(c.Influence, number), optional(c.Interval, low), optional(c.Interval, high), optional(c.Share, number),
		optional(c.FixAlone, number), optional(c.FixAloneInterval, low), optional(c.FixAloneInterval, high),
		csvText(bestState(c)), strconv.FormatBool(c.Protective), csvText(c.BlamedFor), list(c.SameAs),
		optional(c.MoreCases, whole), raw, adjusted, list(c.AdjustmentSet), optional(c.DegreeInfluence, number),
	}
}

// csvText keeps a spreadsheet from reading s as a formula, also one that takes
// the semicolon for the separator.
func csvText(s string) string {
	parts := strings.Split(wording.Line(s), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
