package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// bytesPerValue is about what a decoded value takes, however tightly it was packed.
const bytesPerValue = 8

// vetChunk reads the headers of a column's pages before the library does, which claims
// whatever memory they ask for.
func vetChunk(file *io.SectionReader, chunk *format.ColumnMetaData, limits reading.Limits) error {
	name := strings.Join(chunk.PathInSchema, ".")
	if chunk.Codec == format.Lz4 || chunk.Codec == format.LZO {
		return refusef("the column %q has Hadoop's %s compression; write it with snappy, zstd, gzip, brotli or lz4_raw", name, chunk.Codec)
	}
	start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > file.Size()-start {
		return errors.New("a column lies outside the file")
	}
	in := bufio.NewReader(io.NewSectionReader(file, start, chunk.TotalCompressedSize))
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in))
	for {
		if _, err := in.Peek(1); err == io.EOF {
			return nil
		}
		var page format.PageHeader
		if err := headers.Decode(&page); err != nil {
			return err
		}
		values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues)
		if int(max(page.CompressedPageSize, page.UncompressedPageSize)) > limits.Element || int(values) > limits.Element/bytesPerValue {
			return refusef("a page of the column %q is larger than the limit of %d MiB; write smaller row groups", name, limits.Element>>20)
		}
		if err := passPage(in, &page, chunk.Codec); err != nil {
			return err
		}
	}
}

// passPage tries out a page of LZ4. The library takes any error in one for a lack of
// room, and doubles its buffer until memory runs out.
func passPage(in *bufio.Reader, page *format.PageHeader, codec format.CompressionCodec) error {
	v2 := page.DataPageHeaderV2.V
	if codec != format.Lz4Raw || v2.IsCompressed.Valid && !v2.IsCompressed.V {
		_, err := in.Discard(int(page.CompressedPageSize))
		return err
	}
	packed := make([]byte, page.CompressedPageSize)
	if _, err := io.ReadFull(in, packed); err != nil {
		return err
	}
	levels := v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength // these are not compressed
	_, err := lz4.UncompressBlock(packed[levels:], make([]byte, page.UncompressedPageSize))
	return err
}
