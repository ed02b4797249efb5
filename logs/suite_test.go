package logs

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPackedAgainstAMap(t *testing.T) {
	const rows = 20 * pageRows
	rapid.Check(t, func(t *rapid.T) {
		var p packed
		slow := map[int]uint32{}
		for _, row := range rapid.SliceOf(rapid.IntRange(0, rows-1)).Draw(t, "rows") {
			slow[row] = rapid.Uint32Range(0, 20).Draw(t, "code")
			p.set(row, slow[row])
		}
		used := make([]bool, 21)
		used[0] = true
		for row, code := range slow {
			if used[code] = true; p.get(row) != code {
				t.Fatalf("row %d has %d, want %d", row, p.get(row), code)
			}
		}
		maps.DeleteFunc(slow, func(_ int, code uint32) bool { return code == 0 })
		if got := slices.Collect(p.nonzero()); !slices.Equal(got, slices.Sorted(maps.Keys(slow))) || !slices.Equal(p.used(rows, 21), used) {
			t.Fatalf("rows %v, codes %v, want %v", got, p.used(rows, 21), slow)
		}
	})
}

func TestWordsThatMayBeOptions(t *testing.T) {
	for _, c := range []struct {
		words, want []string
		warned      bool
	}{
		{[]string{"success", "failure"}, []string{Failed, OK}, false},
		{[]string{"ok", "error"}, []string{Failed, OK}, false},
		{[]string{"error", "ignore"}, []string{"error", "ignore"}, true},
		{[]string{"fail", "append", "none"}, []string{"append", "fail", Skipped}, true},
		{[]string{"on", "warn", "error"}, []string{Failed, OK, "warn"}, true},
		{[]string{"off", "error"}, []string{Failed, Skipped}, true},
	} {
		b := NewBuilder(Options{})
		for _, word := range c.words {
			if err := b.Add(Case{Components: map[string]string{"c": word}}); err != nil {
				t.Fatal(err)
			}
		}
		table, err := b.Table()
		if err != nil {
			t.Fatal(err)
		}
		if got := table.Column("c").States(); !slices.Equal(got, c.want) || (len(table.Warnings()) > 0) != c.warned {
			t.Errorf("%v: got %v, with %v", c.words, got, table.Warnings())
		}
	}
}
