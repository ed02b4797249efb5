package logs

import (
	"iter"
	"math"
	"slices"
)

// Columns are stored in pages, so that they grow without being copied and a
// page that was never written costs nothing.
const (
	pageBits = 10
	pageRows = 1 << pageBits
	pageMask = pageRows - 1
)

// packed is a vector of codes, all 0 at first. Each page uses 1, 2, 4, 8, 16 or
// 32 bits a code, as its largest code requires. Reads and writes take O(1).
type packed struct {
	// pages starts with the first that was written, whose number is first.
	pages []codePage
	first int
}

// page returns page i, or nil if all its codes are 0.
func (p *packed) page(i int) *codePage {
	if i -= p.first; uint(i) < uint(len(p.pages)) && p.pages[i].mask != 0 {
		return &p.pages[i]
	}
	return nil
}

type codePage struct {
	words []uint64 // nil while every code is 0
	mask  uint32   // the largest code that fits
	shift uint8    // log2 of the bits in a code
}

func (p *packed) get(row int) uint32 {
	if page := p.page(row >> pageBits); page != nil {
		return page.get(row & pageMask)
	}
	return 0
}

func (p *packed) set(row int, code uint32) {
	page := p.page(row >> pageBits)
	if page == nil || page.mask < code {
		if code == 0 {
			return
		}
		page = p.widen(row>>pageBits, code)
	}
	page.set(row&pageMask, code)
}

// fill sets the codes of some rows of one page, which must still be 0.
func (p *packed) fill(from int, codes []uint32) {
	var largest uint32 // has the width of the largest
	for _, code := range codes {
		largest |= code
	}
	if largest == 0 {
		return
	}
	page := p.page(from >> pageBits)
	if page == nil || page.mask < largest {
		page = p.widen(from>>pageBits, largest)
	}
	words, width := page.words, uint(1)<<(page.shift&7)
	bit := uint(from&pageMask) * width
	for _, code := range codes {
		words[bit>>6] |= uint64(code) << (bit & 63)
		bit += width
	}
}

// nonzero yields the rows whose code is not 0.
func (p *packed) nonzero() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range p.pages {
			page := &p.pages[i]
			perWord := 64 >> page.shift
			for w, word := range page.words {
				for j := w * perWord; word != 0 && j < (w+1)*perWord; j++ {
					if page.get(j) != 0 && !yield((p.first+i)<<pageBits+j) {
						return
					}
				}
			}
		}
	}
}

// gather returns the codes of some rows.
func (p *packed) gather(rows []int) (part packed) {
	for i := 0; i < len(rows) && p.pages != nil; i++ {
		part.set(i, p.get(rows[i]))
	}
	return part
}

func (g *codePage) get(i int) uint32 {
	bit := uint(i) << (g.shift & 7)
	return uint32(g.words[bit>>6]>>(bit&63)) & g.mask
}

func (g *codePage) set(i int, code uint32) {
	bit := uint(i) << (g.shift & 7)
	word := &g.words[bit>>6]
	*word = *word&^(uint64(g.mask)<<(bit&63)) | uint64(code)<<(bit&63)
}

// widen makes page i able to hold code, and returns it.
func (p *packed) widen(i int, code uint32) *codePage {
	if p.pages == nil {
		p.first = i
	} else if i < p.first {
		// At least doubling, so that writing backwards takes linear time too.
		first := max(0, min(i, p.first-len(p.pages)))
		p.pages = slices.Concat(make([]codePage, p.first-first), p.pages)
		p.first = first
	}
	i -= p.first
	for len(p.pages) <= i {
		p.pages = append(p.pages, codePage{})
	}
	wide := codePage{mask: 1}
	for wide.mask < code {
		wide.shift++
		wide.mask = 1<<(1<<wide.shift) - 1
	}
	wide.words = make([]uint64, pageRows<<wide.shift/64)
	perWord := 64 >> p.pages[i].shift
	for w, word := range p.pages[i].words {
		for j := w * perWord; word != 0 && j < (w+1)*perWord; j++ {
			wide.set(j, p.pages[i].get(j))
		}
	}
	p.pages[i] = wide
	return &p.pages[i]
}

// translate sets dst[i] to to[p.get(from+i)].
func (p *packed) translate(dst []int32, from int, to []int32) {
	for len(dst) > 0 {
		first := from & pageMask
		part := dst[:min(len(dst), pageRows-first)]
		if page := p.page(from >> pageBits); page != nil {
			page.translate(part, first, to)
		} else {
			for j := range part {
				part[j] = to[0]
			}
		}
		dst, from = dst[len(part):], from+len(part)
	}
}

func (g *codePage) translate(dst []int32, from int, to []int32) {
	width, mask := uint(1)<<g.shift&63, uint64(g.mask)
	for bit := uint(from) << g.shift; len(dst) > 0; bit = bit&^63 + 64 {
		word := g.words[bit>>6] >> (bit & 63)
		part := dst[:min(len(dst), int(64-bit&63)>>g.shift)]
		for j := range part {
			part[j] = to[word&mask]
			word >>= width
		}
		dst = dst[len(part):]
	}
}

// used reports which of the codes below n occur in the first rows.
func (p *packed) used(rows, n int) []bool {
	used := make([]bool, n)
	var bytesSeen [3][256]bool // by shift: narrow codes are noted a byte at a time
	after := p.first + len(p.pages)
	if rows > 0 && (p.first > 0 || after<<pageBits < rows) {
		used[0] = true
	}
	for i := p.first; i < after && i<<pageBits < rows; i++ {
		page := p.page(i)
		if page == nil {
			used[0] = true
			continue
		}
		done, end := 0, min(pageRows, rows-i<<pageBits)
		if int(page.shift) < len(bytesSeen) {
			seen, whole := &bytesSeen[page.shift], end<<page.shift/64
			for _, word := range page.words[:whole] {
				for range 8 {
					seen[byte(word)] = true
					word >>= 8
				}
			}
			done = whole * 64 >> page.shift
		}
		for j := done; j < end; j++ {
			used[page.get(j)] = true
		}
	}
	for shift := range bytesSeen {
		for b, seen := range &bytesSeen[shift] {
			for bit := 0; seen && bit < 8; bit += 1 << shift {
				used[b>>bit&(1<<(1<<shift)-1)] = true
			}
		}
	}
	return used
}

// floats is a vector of numbers, all NaN at first.
type floats struct {
	pages []*[pageRows]float64
}

func (f *floats) get(row int) float64 {
	if i := row >> pageBits; i < len(f.pages) && f.pages[i] != nil {
		return f.pages[i][row&pageMask]
	}
	return math.NaN()
}

func (f *floats) set(row int, x float64) {
	i := row >> pageBits
	if i >= len(f.pages) || f.pages[i] == nil {
		if math.IsNaN(x) {
			return
		}
		for len(f.pages) <= i {
			f.pages = append(f.pages, nil)
		}
		f.pages[i] = new([pageRows]float64)
		for j := range f.pages[i] {
			f.pages[i][j] = math.NaN()
		}
	}
	f.pages[i][row&pageMask] = x
}

// span reads a range whose upper end is stored only where it differs from the lower.
func span(lows, highs *floats, row int) (low, high float64) {
	low, high = lows.get(row), highs.get(row)
	if math.IsNaN(high) {
		high = low
	}
	return low, high
}

// texts is a vector of short strings that can only be appended to.
type texts struct {
	pages []textPage
}

type textPage struct {
	data []byte
	ends []uint32
}

func (t *texts) add(text []byte) {
	n := len(t.pages)
	if n == 0 || len(t.pages[n-1].ends) == pageRows {
		page := textPage{ends: make([]uint32, 0, pageRows)}
		if n > 0 {
			page.data = slices.Grow(page.data, len(t.pages[n-1].data))
		}
		t.pages = append(t.pages, page)
		n++
	}
	page := &t.pages[n-1]
	page.data = append(page.data, text...)
	page.ends = append(page.ends, uint32(len(page.data)))
}

func (t *texts) get(row int) []byte {
	page, i := &t.pages[row>>pageBits], row&pageMask
	if i == 0 {
		return page.data[:page.ends[0]]
	}
	return page.data[page.ends[i-1]:page.ends[i]]
}

// A dictionary numbers strings from 0, in the order of their arrival.
type dictionary struct {
	names  []string
	codeOf map[string]uint32
}

func (d *dictionary) intern(text []byte) uint32 {
	code, known := d.codeOf[string(text)]
	if !known {
		if d.codeOf == nil {
			d.codeOf = map[string]uint32{}
		}
		code = uint32(len(d.names))
		d.names = append(d.names, string(text))
		d.codeOf[d.names[code]] = code
	}
	return code
}

// lists holds a set of strings for each row, as linked lists whose nodes are
// numbered from 1.
type lists struct {
	head, next, name packed
	nodes            int
	dictionary
}

// recent bounds the search for a repeat when a string joins a list, and so the
// cost of a row with very many. get removes the repeats that slip through.
const recent = 64

// add returns the place of the string in its row's list, counted from 0 in the
// order of arrival. That is exact while the list is shorter than recent.
func (l *lists) add(row int, text []byte) (place int) {
	code, length, found := l.intern(text), 0, -1
	for node := l.head.get(row); node != 0 && length < recent; node, length = l.next.get(int(node)), length+1 {
		if l.name.get(int(node)) == code {
			found = length
		}
	}
	if found >= 0 {
		return length - 1 - found
	}
	l.nodes++
	l.name.set(l.nodes, code)
	l.next.set(l.nodes, l.head.get(row))
	l.head.set(row, uint32(l.nodes))
	return length
}

func (l *lists) get(row int) []string {
	var list []string
	for node := l.head.get(row); node != 0; node = l.next.get(int(node)) {
		list = append(list, l.names[l.name.get(int(node))])
	}
	slices.Sort(list)
	return slices.Compact(list)
}
