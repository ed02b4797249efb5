package junit

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

var (
	declaration = regexp.MustCompile(`\A[ \t]*<\?xml\s[^>\n]*\?>`)
	encoding    = regexp.MustCompile(`encoding\s*=\s*["']([^"']+)`)
)

// longestDeclaration is ample for a version, an encoding and "standalone".
const longestDeclaration = 256

// legalText returns a report as UTF-8 that encoding/xml accepts. It drops the declaration,
// since that package refuses the version 1.1.
func legalText(in *bufio.Reader) (io.Reader, error) {
	head, _ := in.Peek(longestDeclaration) // the parser meets an error again
	declared := declaration.Find(head)
	var steps []transform.Transformer
	// Text that can be read as far as here is in no other UTF than UTF-8, whatever it says.
	if label := encoding.FindSubmatch(declared); label != nil && !strings.HasPrefix(strings.ToLower(string(label[1])), "utf") {
		charset, err := htmlindex.Get(string(label[1]))
		if err != nil {
			return nil, fmt.Errorf("the encoding %q is unknown; save the file as UTF-8", label[1])
		}
		steps = append(steps, charset.NewDecoder())
	}
	_, err := in.Discard(len(declared))
	return transform.NewReader(in, transform.Chain(append(steps, controlPictures{})...)), err
}

// controlPictures replaces each control character that XML forbids, written out or as a
// reference such as &#27;, by its picture from U+2400 on. Tests print them, and many
// writers pass them on.
type controlPictures struct{ transform.NopResetter }

// longestReference is the length of &#x0000001B;.
const longestReference = 12

func (controlPictures) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < len("␛") {
			return written, read, transform.ErrShortDst
		}
		code, length := uint64(src[read]), 1
		if code == '&' {
			if len(src)-read < longestReference && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			code, length = reference(src[read:])
		}
		if code < ' ' && code != '\t' && code != '\n' && code != '\r' {
			written += copy(dst[written:], string(rune(0x2400+code)))
			read += length
		} else {
			dst[written] = src[read]
			written++
			read++
		}
	}
	return written, read, nil
}

// reference reads a numeric character reference at the start of a text. Without one, it
// reads the ampersand.
func reference(text []byte) (code uint64, length int) {
	whole, _, closed := bytes.Cut(text[:min(len(text), longestReference)], []byte(";"))
	digits, numeric := bytes.CutPrefix(whole, []byte("&#"))
	if !closed || !numeric {
		return '&', 1
	}
	base := 10
	if rest, hex := bytes.CutPrefix(digits, []byte("x")); hex {
		digits, base = rest, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 32)
	if err != nil {
		return '&', 1
	}
	return code, len(whole) + 1
}
