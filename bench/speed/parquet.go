package main

import (
	"io"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// writeParquet writes the cases of asObjects as DuckDB would: structs of optional fields, with
// dictionaries for all but the ids, Snappy, and its size of a row group.
func (r *row) writeParquet(to io.Writer) error {
	const groupRows = 122_880
	s, rng := r.draw()
	structOf := func(names ...string) parquet.Node {
		fields := parquet.Group{}
		for _, name := range names {
			fields[name] = parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
		}
		return parquet.Optional(fields)
	}
	schema := parquet.NewSchema("case", parquet.Group{
		"case":       parquet.Optional(parquet.Encoded(parquet.String(), &parquet.Plain)),
		"components": structOf(s.names...),
		"factors":    structOf("format", "lighting"),
		"invariants": structOf("R"),
	})
	w := parquet.NewWriter(to, schema, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(groupRows), parquet.DataPageVersion(1))
	values := make(parquet.Row, len(schema.Columns()))
	set := func(text string, path ...string) {
		leaf, _ := schema.Lookup(path...)
		values[leaf.ColumnIndex] = parquet.ByteArrayValue([]byte(text)).Level(0, leaf.MaxDefinitionLevel, leaf.ColumnIndex)
	}
	c := &testCase{ran: make([]bool, len(s.names))}
	for c.id = range r.cases {
		s.draw(rng, c)
		set("t"+strconv.Itoa(c.id), "case")
		for i, name := range s.names {
			set(state(c.ran[i]), "components", name)
		}
		set(c.format, "factors", "format")
		set(c.lighting, "factors", "lighting")
		set(c.verdict, "invariants", "R")
		if _, err := w.WriteRows([]parquet.Row{values}); err != nil {
			return err
		}
	}
	return w.Close()
}
