package picture

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/flopp/go-findfont"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/mtcause/mtcause/internal/base/wording"
)

type typeface struct {
	size float64
	bold bool
}

var regularFont, boldFont = builtIn(goregular.TTF), builtIn(gobold.TTF)

func builtIn(ttf []byte) func() *sfnt.Font {
	return sync.OnceValue(func() *sfnt.Font {
		f, err := sfnt.Parse(ttf)
		if err != nil {
			panic(err)
		}
		return f
	})
}

func (t typeface) font() *sfnt.Font {
	if t.bold {
		return boldFont()
	}
	return regularFont()
}

// measure is the width of s in points. It depends on no installed font, so a
// layout is the same on every machine.
func (t typeface) measure(s string) float64 {
	const em = 1000
	width := 0.0
	for _, r := range s {
		glyph, _ := t.font().GlyphIndex(nil, r)
		if advance, err := t.font().GlyphAdvance(nil, glyph, fixed.I(em), font.HintingNone); glyph != 0 && err == nil {
			width += float64(advance.Round()) / em
		} else {
			width += 0.55 * float64(wording.Width(string(r)))
		}
	}
	return width * t.size
}

// wrap breaks s into lines no wider than width.
func (t typeface) wrap(s string, width float64) []string {
	for columns := int(2.5 * width / t.size); ; columns-- {
		lines := wording.Wrap(s, columns)
		if !slices.ContainsFunc(lines, func(line string) bool { return t.measure(line) > width }) || columns == 1 {
			return lines
		}
	}
}

// wideFonts are the files, on the usual systems, that cover most scripts.
var wideFonts = []string{
	"NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf", "DejaVuSans.ttf",
	"Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc", "msyh.ttc", "malgun.ttf", "arial.ttf",
}

var installedFonts = sync.OnceValue(func() []*sfnt.Font {
	var fonts []*sfnt.Font
	for _, path := range findfont.List() {
		if !slices.Contains(wideFonts, filepath.Base(path)) {
			continue
		}
		// A font that cannot be read only leaves its characters uncovered.
		data, _ := os.ReadFile(path)
		if collection, err := sfnt.ParseCollection(data); err == nil {
			if f, err := collection.Font(0); err == nil {
				fonts = append(fonts, f)
			}
		}
	}
	return fonts
})

// covering returns a font that has r: the built-in one, or else an installed one.
func (t typeface) covering(r rune) (f *sfnt.Font, ok bool) {
	has := func(f *sfnt.Font) bool {
		glyph, _ := f.GlyphIndex(nil, r)
		return glyph != 0
	}
	if has(t.font()) {
		return t.font(), true
	}
	if i := slices.IndexFunc(installedFonts(), has); i >= 0 {
		return installedFonts()[i], true
	}
	return t.font(), false
}

// Undrawable lists the names with a character that no font here has. A PNG
// shows a box in its place.
func (p *Picture) Undrawable() []string {
	var names []string
	for _, n := range p.Nodes {
		for _, r := range shortName(n) {
			if _, ok := nameFont.covering(r); !ok {
				names = append(names, n.Name)
				break
			}
		}
	}
	return names
}
