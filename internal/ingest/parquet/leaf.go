package parquet

import (
	"errors"
	"io"

	pq "github.com/parquet-go/parquet-go"

	"github.com/mtcause/mtcause/internal/base/columnar"
	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// A leaf is a place in one stored column, whose values it gives as JSON.
type leaf struct {
	index  int
	write  writer
	isText bool
	room   int // for the texts of a page

	pages      pq.Pages
	page       pq.Page
	dictionary *columnar.Texts
	// The page has count pairs of levels, of which at are passed. A kind of level that the
	// column has no need of is nil.
	at, count                int
	definitions, repetitions []byte
	// Its values, nulls aside, are indexes or plain texts. Of those, taken are passed.
	indexed bool
	indexes []int32
	plain   columnar.Texts
	taken   int
}

var errNoMore = errors.New("a column has fewer values than the file has rows")

func newLeaf(column *pq.Column, limits reading.Limits) *leaf {
	return &leaf{index: column.Index(), write: writerFor(column), isText: column.Type().Kind() == pq.ByteArray, room: int(limits.Expanded)}
}

func (l *leaf) open(pages pq.Pages) {
	if l.pages != nil {
		l.pages.Close()
	}
	l.pages, l.dictionary, l.at, l.count = pages, noValues, 0, 0
}

// need makes sure that the page has levels left.
func (l *leaf) need() error {
	for l.at == l.count {
		if err := l.turnPage(); err != nil {
			return err
		}
	}
	return nil
}

func (l *leaf) definition() byte {
	if l.definitions == nil {
		return 0
	}
	return l.definitions[l.at]
}

// takeIndex returns the code of the next value in dictionary.
func (l *leaf) takeIndex() int32 {
	l.taken++
	return columnar.FirstValue + l.indexes[l.taken-1]
}

func (l *leaf) take() []byte {
	if l.indexed {
		return l.dictionary.At(int(l.takeIndex()))
	}
	l.taken++
	return l.plain.At(l.taken - 1)
}

func (l *leaf) turnPage() error {
	page, err := l.pages.ReadPage()
	if err == io.EOF {
		return errNoMore
	} else if err != nil {
		return err
	}
	pq.Release(l.page)
	l.page, l.at, l.taken, l.count = page, 0, 0, int(page.NumValues())
	l.definitions, l.repetitions = page.DefinitionLevels(), page.RepetitionLevels()
	dictionary := page.Dictionary()
	if l.indexed = dictionary != nil; !l.indexed {
		l.plain.Reset()
		return l.writeAll(&l.plain, page)
	}
	if l.dictionary == noValues {
		l.dictionary = columnar.NewShared()
		if err := l.writeAll(l.dictionary, dictionary.Page()); err != nil {
			return err
		}
	}
	data := page.Data()
	l.indexes = data.Int32()
	for _, index := range l.indexes[:page.NumValues()-page.NumNulls()] {
		if index < 0 || int(index) >= l.dictionary.Len()-columnar.FirstValue {
			return errors.New("a value lies outside its dictionary")
		}
	}
	return nil
}

// writeAll adds a page's values to a list, nulls aside.
func (l *leaf) writeAll(texts *columnar.Texts, page pq.Page) error {
	var values [256]pq.Value
	for reader := page.Values(); ; {
		n, err := reader.ReadValues(values[:])
		for _, v := range values[:n] {
			if !v.IsNull() {
				texts.Data = l.write(texts.Data, v)
				texts.End()
			}
		}
		switch {
		case len(texts.Data) > l.room:
			return errTooLarge
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case n == 0:
			return io.ErrNoProgress
		}
	}
}
