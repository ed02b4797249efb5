package logs

// stretchRows divides pageRows, so that a stretch lies in one page.
const stretchRows = 128

// A stretch holds back the codes of consecutive rows that give the same variables in the
// same order, as most lines of a log do. Such a row's cells need no vetting, and its
// codes are packed a column at a time, which is several times faster than a row at a time.
type stretch struct {
	// variables are those of the last record that was stored cell by cell. It is empty if
	// no other can follow that one.
	variables []*variable
	// invariants lists those among them.
	invariants []*variable
	// codes holds, for each variable, the codes of the rows from first on.
	codes       [][stretchRows]uint32
	first, rows int
	// numbers is set if the record that was last offered holds any.
	numbers bool
}

// start makes a record that has just been stored the pattern for those after its row.
func (s *stretch) start(r *record, row int) {
	s.variables, s.invariants, s.first = s.variables[:0], s.invariants[:0], row+1
	for i := 0; i < len(r.cells) && !r.event; i++ {
		v := r.cells[i].token.variable
		if r.cells[i].joins {
			s.variables = s.variables[:0]
			return
		}
		s.variables = append(s.variables, v)
		if v.role == Invariant {
			s.invariants = append(s.invariants, v)
		}
	}
}

// offer reports whether a record can be the next row. If so its codes are noted, but they
// count only after keep.
func (s *stretch) offer(r *record) bool {
	if r.event || len(r.cells) != len(s.variables) || len(r.cells) == 0 {
		return false
	}
	for len(s.codes) < len(s.variables) {
		s.codes = append(s.codes, [stretchRows]uint32{})
	}
	cells, codes, row := r.cells[:len(s.variables)], s.codes[:len(s.variables)], s.rows%stretchRows
	numbers := false
	for i, v := range s.variables {
		t := cells[i].token
		if t.variable != v || cells[i].joins {
			return false
		}
		codes[i][row] = t.code
		numbers = numbers || t.kind.holdsNumber()
	}
	s.numbers = numbers
	return true
}

// keep adds the record that was last offered.
func (s *stretch) keep(r *record) {
	row := s.first + s.rows
	for i := 0; s.numbers && i < len(r.cells); i++ {
		r.cells[i].storeNumber(row)
	}
	s.rows++
	if (row+1)%stretchRows == 0 {
		s.flush()
	}
}

// flush stores the rows that were held back. It must come before any other use of a
// variable's codes.
func (s *stretch) flush() {
	for i := 0; s.rows > 0 && i < len(s.variables); i++ {
		s.variables[i].codes.fill(s.first, s.codes[i][:s.rows])
	}
	s.first, s.rows = s.first+s.rows, 0
}
