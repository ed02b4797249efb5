package ingest

import (
	"bytes"
	"errors"
)

var errProtobuf = errors.New("this is OpenTelemetry data in protobuf; set the file exporter's format to json")

// refuseForeign names the formats that are often taken for a log.
func refuseForeign(head []byte) error {
	for _, format := range [...][2]string{
		{"PK\x03\x04", "a zip archive or a spreadsheet; give it as a file whose name ends in .zip, or save the sheet as CSV"},
		{"\xd0\xcf\x11\xe0", "a spreadsheet; save the sheet as CSV"},
		{"BZh91AY", "compressed with bzip2; decompress it into a pipe and read that as -"},
		{"\xfd7zXZ\x00", "compressed with xz; decompress it into a pipe and read that as -"},
		{"digraph ", "a graph, not a log; pass it with --graph"},
		{"strict digraph ", "a graph, not a log; pass it with --graph"},
		{"dag {", "a graph, not a log; pass it with --graph"},
	} {
		if bytes.HasPrefix(head, []byte(format[0])) {
			return errors.New("this is " + format[1])
		}
	}
	// A batch in protobuf starts with the tag of its first field, which is the byte of a line break.
	if isFramed(head, "\n") {
		return errProtobuf
	}
	const tarMagicAt = 257
	if bytes.HasPrefix(head[min(len(head), tarMagicAt-1):], []byte("\x00ustar")) {
		return errors.New("this is a tar archive; unpack it, and name the folder")
	}
	return nil
}
