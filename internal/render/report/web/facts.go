package web

import (
	"html/template"

	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Relation is a table that is too large to write out as HTML, such as that of every
// component in every invariant. The script shows its rows for one name at a time: on that
// name's card, or where a Lookup stands.
type Relation struct {
	// Title is its name in the page's address too.
	Title string
	Table page.Table
}

type lookup struct{ Relation, Invariant, Key string }

// Lookup is a panel that opens to show a relation's rows for an invariant, under a key
// to its columns.
func Lookup(relation, invariant, key string) (template.HTML, error) {
	return panel("lookup", lookup{relation, wording.Line(invariant), key})
}

// facts is the JSON form of the relations, which script/facts.js reads. Most cells repeat
// others, so each is an index into Texts.
type facts struct {
	Texts     []string       `json:"texts"`
	Relations []factRelation `json:"relations"`
}

type factRelation struct {
	Title   string       `json:"title"`
	Columns []factColumn `json:"columns"`
	Rows    [][]int      `json:"rows"`
}

type factColumn struct {
	Title   string    `json:"title"`
	Numeric bool      `json:"numeric"`
	Names   page.Kind `json:"names"`
}

func factsOf(relations []Relation) facts {
	f := facts{Texts: []string{}, Relations: []factRelation{}}
	index := map[string]int{}
	intern := func(text string) int {
		if _, known := index[text]; !known {
			index[text] = len(f.Texts)
			f.Texts = append(f.Texts, wording.Isolate(text, wording.OpenIsolate, wording.EndIsolate))
		}
		return index[text]
	}
	for _, r := range relations {
		t := r.Table.Trimmed()
		coded := factRelation{Title: r.Title, Rows: make([][]int, len(t.Rows))}
		for c, column := range t.Columns {
			if column.Style == page.Bars {
				continue
			}
			coded.Columns = append(coded.Columns, factColumn{column.Title, column.Style == page.Numbers, column.Names})
			for i, row := range t.Rows {
				coded.Rows[i] = append(coded.Rows[i], intern(row[c]))
			}
		}
		if len(coded.Columns) > 0 {
			f.Relations = append(f.Relations, coded)
		}
	}
	return f
}
