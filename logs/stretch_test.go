package logs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Lines whose keys turn round from one to the next form no stretch, and are stored cell by cell.
func TestStretchesAgainstCellByCell(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 6))
		pick := func(words string) string { all := strings.Fields(words); return all[rng.IntN(len(all))] }
		rarely := 2 << rng.IntN(10)
		var usual, turned []string
		for i := range rng.IntN(3 * pageRows) {
			members := []string{`"a":` + pick(`true false null "fail"`), fmt.Sprintf(`"b":"v%d"`, rng.IntN(1+i/8)), `"left":1`}
			more := ""
			switch rng.IntN(rarely + 5) {
			case 0:
				members = members[1:]
			case 1:
				members[1] = `"b":["v0","v1"]`
			case 2:
				more = pick(`,"count":0 ,"count":3`)
			case 3:
				more = `,"count":"bad"`
			case 4:
				event := fmt.Sprintf(`{"case":"e%d","component":"a","status":"ok"}`, rng.IntN(5))
				usual, turned = append(usual, event), append(turned, event)
			}
			form := fmt.Sprintf(`{"case":"t%d","factors":{"x":%s},"components":{%%s},"invariants":{"r":%s}%s}`,
				i, pick("1 2.5 -7 null"), pick(`"pass" "fail" null`), more)
			usual = append(usual, fmt.Sprintf(form, strings.Join(members, ",")))
			if i%2 == 1 {
				slices.Reverse(members)
			}
			turned = append(turned, fmt.Sprintf(form, strings.Join(members, ",")))
		}
		read := func(log []string) string {
			table := mustRead(t, lines(log...), Options{SkipBadLines: true, Ignore: []string{"left"}})
			text := unordered(table)
			for row := range table.Rows() {
				low, high := table.Column("x").Range(row)
				text += fmt.Sprintln(low, high)
			}
			return text
		}
		if read(usual) != read(turned) {
			t.Errorf("seed %d: the tables differ", seed)
		}
	}
}
