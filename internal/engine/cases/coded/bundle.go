package coded

import "slices"

const (
	// A variable is dense if it leaves its commonest state in more than one row of denseShare.
	// A bundle of up to eight such then mostly has a feature to list.
	denseShare = 8
	// rowsPerPattern keeps the cost of unfolding a bundle's patterns below that of counting
	// even a small part of the rows.
	rowsPerPattern = 256
)

// A listing gives each row the feature or pattern first + code, unless the code is omitted.
type listing struct {
	codes   []uint8
	first   int32
	omitted uint8
}

func (d *Data) alone(v int) listing {
	return listing{d.Vars[v].Codes, d.offset[v], uint8(d.Commonest(v))}
}

// bundle lists some variables, as many together as the rows make worth while.
func (d *Data) bundle(vars []int) (listings []listing) {
	most := min(d.Rows/rowsPerPattern, MaxStates)
	for len(vars) > 0 {
		n := 1
		patterns := d.Vars[vars[0]].States
		for n < len(vars) && patterns*d.Vars[vars[n]].States <= most {
			patterns *= d.Vars[vars[n]].States
			n++
		}
		if n == 1 {
			listings = append(listings, d.alone(vars[0]))
		} else {
			listings = append(listings, d.together(vars[:n]))
		}
		vars = vars[n:]
	}
	return listings
}

// together numbers the patterns of some variables, with their states as digits.
func (d *Data) together(vars []int) listing {
	l := listing{codes: make([]uint8, d.Rows), first: int32(d.Feature(len(d.Vars), len(d.patterns)))}
	patterns := [][]int32{nil}
	for _, v := range vars {
		states := d.Vars[v].States
		for row, code := range d.Vars[v].Codes {
			l.codes[row] = l.codes[row]*uint8(states) + code
		}
		l.omitted = l.omitted*uint8(states) + uint8(d.Commonest(v))

		var longer [][]int32
		for _, features := range patterns {
			for state := range states {
				if state == d.Commonest(v) {
					longer = append(longer, features)
				} else {
					longer = append(longer, append(slices.Clip(features), int32(d.Feature(v, state))))
				}
			}
		}
		patterns = longer
	}
	d.patterns = append(d.patterns, patterns...)
	return l
}
