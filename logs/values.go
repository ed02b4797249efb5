package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mtcause/mtcause/internal/base/textio"
)

// readValues reads JSON that is not one object a line: arrays of objects, or
// indented objects. Nothing can follow an error of syntax, so that is fatal.
func (b *Builder) readValues(in *bufio.Reader) error {
	meter := textio.NewMeter(in, b.limits.line)
	d := jsontext.NewDecoder(meter, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	s := newScanner(b.lexicon)
	for {
		meter.Next()
		var value jsontext.Value
		var err error
		if kind := d.PeekKind(); kind == '[' && d.StackDepth() == 0 || kind == ']' {
			_, err = d.ReadToken()
		} else {
			value, err = d.ReadValue()
		}
		b.at.line = meter.Line(d.UnreadBuffer())
		if err != nil {
			return b.endOfValues(cmp.Or(meter.Err(), err), d)
		}
		if value != nil {
			s.parse(value, b.at.line-bytes.Count(value, []byte("\n")), &b.scratch)
			if err := b.take(&b.scratch); err != nil {
				return err
			}
		}
	}
}

func (b *Builder) endOfValues(err error, d *jsontext.Decoder) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == io.EOF:
		return nil
	case errors.Is(err, textio.ErrTooLong):
		return b.at.wrap(b.limits.lineTooLong())
	case !isSyntax:
		return b.readFailed(err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		b.Warn("cut-off", b.at.wrap(errors.New("the JSON is cut off, as by a killed test run; the cases before that point were read")).Error())
		return nil
	}
	unread := d.UnreadBuffer()
	good := unread[:min(max(0, int(syntax.ByteOffset-d.InputOffset())), len(unread))]
	b.at.line += bytes.Count(good, []byte("\n"))
	return b.at.wrap(fmt.Errorf("not JSON at %s (%v); mend it", excerpt(unread[len(good):]), syntax.Err))
}
