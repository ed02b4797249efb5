package picture

import (
	"io"

	"github.com/fogleman/gg"
	"golang.org/x/image/font/opentype"
)

// pixelsPerPoint keeps text sharp on dense screens.
const pixelsPerPoint = 2

// WritePNG writes the picture as an image.
func (p *Picture) WritePNG(w io.Writer) error {
	s, err := compose(p)
	if err != nil {
		return err
	}
	canvas := gg.NewContext(int(s.size.x*pixelsPerPoint), int(s.size.y*pixelsPerPoint))
	canvas.SetHexColor(paper.hex)
	canvas.Clear()
	canvas.SetLineCapButt()
	for _, g := range s.groups {
		for _, sh := range g.shapes {
			paintShape(canvas, sh)
		}
		for _, l := range g.labels {
			if err := paintLabel(canvas, l); err != nil {
				return err
			}
		}
	}
	return canvas.EncodePNG(w)
}

func paintShape(canvas *gg.Context, sh shape) {
	at := func(i int) point { return sh.curve[i].times(pixelsPerPoint) }
	canvas.MoveTo(at(0).x, at(0).y)
	for i := 1; i+2 < len(sh.curve); i += 3 {
		if a, b, c := at(i), at(i+1), at(i+2); straight(sh.curve[i-1:]) {
			canvas.LineTo(c.x, c.y)
		} else {
			canvas.CubicTo(a.x, a.y, b.x, b.y, c.x, c.y)
		}
	}
	if sh.fill != none {
		canvas.ClosePath()
		canvas.SetHexColor(sh.fill.hex)
		canvas.FillPreserve()
	}
	if sh.stroke != none {
		canvas.SetDash()
		if sh.dashed {
			canvas.SetDash(4*pixelsPerPoint, 3*pixelsPerPoint)
		}
		canvas.SetHexColor(sh.stroke.hex)
		canvas.SetLineWidth(sh.width * pixelsPerPoint)
		canvas.StrokePreserve()
	}
	canvas.ClearPath()
}

// paintLabel draws one character at a time, each in a font that has it.
func paintLabel(canvas *gg.Context, l label) error {
	at := l.at
	if l.centred {
		at.x -= l.font.measure(l.text) / 2
	}
	canvas.SetHexColor(l.colour.hex)
	for _, r := range l.text {
		glyph := string(r)
		f, ok := l.font.covering(r)
		if !ok {
			glyph = "□"
		}
		face, err := opentype.NewFace(f, &opentype.FaceOptions{Size: l.font.size, DPI: pointsPerInch * pixelsPerPoint})
		if err != nil {
			return err
		}
		canvas.SetFontFace(face)
		canvas.DrawString(glyph, at.x*pixelsPerPoint, at.y*pixelsPerPoint)
		at.x += l.font.measure(string(r))
	}
	return nil
}
