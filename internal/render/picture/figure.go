package picture

import "html/template"

// Figure is a picture in parts that a web page can arrange to fit its width.
type Figure struct {
	// Wide runs from left to right, and is Width wide. Column shows the same in the width
	// of a phone.
	Wide, Column template.HTML
	Width        int
	Legend       []Key
	Caption      string
}

// Key is an entry of a figure's legend.
type Key struct {
	Sample  template.HTML
	Meaning string
}

// Figure draws the picture without its title.
func (p *Picture) Figure() (Figure, error) {
	l, err := place(p)
	if err != nil {
		return Figure{}, err
	}
	f := Figure{Wide: p.inPage(l, "wide"), Column: p.inPage(placeInColumn(p), "column"), Width: int(l.size.x), Caption: p.Caption}
	for _, k := range keys(p) {
		if k.used {
			b := svgWriter{inPage: true}
			b.open(point{32, 18}, `aria-hidden="true"`)
			b.finish([]group{{shapes: k.sample(point{16, 9})}})
			f.Legend = append(f.Legend, Key{template.HTML(b.String()), k.meaning})
		}
	}
	return f, nil
}

func (p *Picture) inPage(l layout, class string) template.HTML {
	// A rim keeps the outermost borders whole.
	const rim = 4
	s := &scene{size: point{l.size.x + 2*rim, rim}}
	s.graph(p, l)
	b := svgWriter{inPage: true}
	b.open(l.size.plus(point{2 * rim, 2 * rim}), `class="`+class+`" role="group" aria-label="Graph"`)
	b.finish(s.groups)
	return template.HTML(b.String())
}
