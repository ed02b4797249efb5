package coded

import "slices"

// Variable is one column of the data.
type Variable struct {
	// Codes holds each row's state, from 0 to States−1.
	Codes  []uint8
	States int
	// Ordered is the number of leading states that are ranges of a number, in
	// rising order. Literals on those are thresholds.
	Ordered int
	// Class groups variables that are equally likely causes beforehand, 0 or 1.
	// Naming one costs the logarithm of the size of its class.
	Class int
	// Unlikely holds states that rarely cause an event on their own.
	Unlikely States
	// Blank holds states that say nothing, and so are the last explanation of all.
	Blank States
	// Lone marks a variable that shares no condition with another.
	Lone bool
	// A literal that holds in all of the states Mild, if there are any, must hold
	// in the state Severe too.
	Mild   States
	Severe int
}

// Spares reports whether a literal would leave out the severe state alone.
func (v *Variable) Spares(states States) bool {
	return v.Mild != States{} && v.Mild.Within(states) && !states.Has(v.Severe)
}

// Data is a table of coded states, indexed for counting.
//
// A feature is one state of one variable. Each row lists its features except
// those that are their variable's commonest state, whose counts follow by
// subtraction. A pass over sparse data thus costs only what is present.
// In dense data, a row lists one pattern for the features of several variables.
type Data struct {
	Vars []Variable
	Rows int

	offset   []int32 // first feature of each variable, and their number
	common   []int32 // the feature that rows leave out, for each variable
	start    []int32 // of each row in features
	features []int32
	// patterns holds the features of each pattern. Patterns are numbered after the features.
	patterns [][]int32
	present  int       // the features of all rows, whether listed alone or in a pattern
	bitmaps  []bitmaps // by variable
}

// NewData indexes variables that each have the given number of rows.
func NewData(vars []Variable, rows int) *Data {
	d := &Data{Vars: vars, Rows: rows, bitmaps: make([]bitmaps, len(vars))}
	d.offset = make([]int32, len(vars)+1)
	d.common = make([]int32, len(vars))
	var listings []listing
	var dense []int
	for v, variable := range vars {
		common, count := commonest(variable.Codes)
		d.offset[v+1] = d.offset[v] + int32(variable.States)
		d.common[v] = d.offset[v] + int32(common)
		d.present += rows - count
		if (rows-count)*denseShare > rows {
			dense = append(dense, v)
		} else {
			listings = append(listings, d.alone(v))
		}
	}
	listings = append(listings, d.bundle(dense)...)

	d.start = make([]int32, rows+1)
	for _, l := range listings {
		for row, code := range l.codes {
			d.start[row+1] += differs(code, l.omitted)
		}
	}
	for row := range rows {
		d.start[row+1] += d.start[row]
	}
	d.features = make([]int32, d.start[rows])
	next := slices.Clone(d.start)
	for _, l := range listings {
		for row, code := range l.codes {
			if code != l.omitted {
				d.features[next[row]] = l.first + int32(code)
				next[row]++
			}
		}
	}
	return d
}

func differs(a, b uint8) int32 {
	if a != b {
		return 1
	}
	return 0
}

func commonest(codes []uint8) (state uint8, count int) {
	var counts [MaxStates]int
	for _, code := range codes {
		counts[code]++
	}
	best := 0
	for state, n := range counts {
		if n > counts[best] {
			best = state
		}
	}
	return uint8(best), counts[best]
}

// Feature numbers the states of all variables in one sequence. Past the last
// variable it gives their number.
func (d *Data) Feature(v, state int) int { return int(d.offset[v]) + state }

// Commonest returns the state that a variable has in most rows.
func (d *Data) Commonest(v int) int { return int(d.common[v] - d.offset[v]) }

// State returns a row's states as a function of the variable.
func (d *Data) State(row int) func(v int) int {
	return func(v int) int { return int(d.Vars[v].Codes[row]) }
}

// Size returns the number of steps in a pass over all rows.
func (d *Data) Size() int { return d.present + d.Rows + len(d.Vars) }
