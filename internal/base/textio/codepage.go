package textio

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// windowsNames are the code pages of Excel that the web knows by other names, or not at all.
var windowsNames = map[string]encoding.Encoding{
	"cp437": charmap.CodePage437, "cp850": charmap.CodePage850, "cp852": charmap.CodePage852, "cp874": charmap.Windows874,
	"cp932": japanese.ShiftJIS, "cp936": simplifiedchinese.GBK, "cp949": korean.EUCKR, "cp950": traditionalchinese.Big5,
}

// CodePage finds an encoding by a name of the WHATWG's Encoding Standard, or one like cp932.
func CodePage(name string) (encoding.Encoding, bool) {
	if page := windowsNames[strings.ToLower(name)]; page != nil {
		return page, true
	}
	page, err := htmlindex.Get(name)
	return page, err == nil && page != encoding.Replacement
}

// Marked reports whether a file starts with a byte-order mark, and returns a reader of all of it.
func Marked(r io.Reader) (io.Reader, bool) {
	in := bufio.NewReader(&sticky{r: r})
	head, _ := in.Peek(len("\ufeff"))
	return in, slices.ContainsFunc([]string{"\ufeff", "\xff\xfe", "\xfe\xff"}, func(mark string) bool {
		return bytes.HasPrefix(head, []byte(mark))
	})
}
