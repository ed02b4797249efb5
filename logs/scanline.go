package logs

import (
	"math/bits"
)

// A keySet holds keys of case lines and event lines, a bit each.
type keySet uint32

const (
	keyCase keySet = 1 << iota
	keyRun
	keyInput
	keyTime
	keyCount
	keyVersion
	keyFactors
	keyComponents
	keyInvariants
	keyExecutions
	keyComponent
	keyStatus
	keyAfter
	keyExecution
	keyInvariant
	keyVerdict
	keyDegree

	nestedKeys = keyFactors | keyComponents | keyInvariants | keyComponent | keyInvariant
	eventKeys  = keyComponent | keyStatus | keyInvariant | keyVerdict | keyDegree
)

// keyOf returns the bit of a key, or 0. The bits follow the order of lineKeys.
func keyOf(name []byte) keySet {
	switch string(name) { // the usual keys, at once
	case "case":
		return keyCase
	case "factors":
		return keyFactors
	case "components":
		return keyComponents
	case "invariants":
		return keyInvariants
	case "execution":
		return keyExecution
	case "component":
		return keyComponent
	case "status":
		return keyStatus
	}
	for i, key := range lineKeys {
		if len(name) == len(key) && string(name) == key {
			return 1 << i
		}
	}
	return 0
}

// A scannedLine holds the parts of an event, whose keys come in any order.
type scannedLine struct {
	seen                 keySet
	afterByName          bool // `after` has the form that it takes in a case line
	component, invariant *slot
	status, verdict      scalar
}

// nested scans a case line or an event line.
func (s *scanner) nested(r *record) bool {
	var line scannedLine
	s.lines++
	for more := s.eat('{'); more; more = s.eat(',') {
		name, ok := s.key()
		if !ok {
			return false
		}
		key := keyOf(name)
		if line.seen&key != 0 || key == 0 && !s.other(name, r) || key != 0 && !s.member(key, &line, r) {
			return false
		}
		line.seen |= key
	}
	if line.seen&nestedKeys == 0 || !s.eat('}') || !s.ended() {
		return false
	}
	if line.seen&(keyComponents|keyInvariants) != 0 {
		return line.seen&eventKeys == 0 && line.afterByName == (line.seen&keyAfter != 0)
	}
	r.event = true
	return !line.afterByName && s.event(&line, r)
}

// other scans a key that is not one of lineKeys, unless it could make the line a
// row of a table.
func (s *scanner) other(name []byte, r *record) bool {
	at := s.slot(bare, name)
	if at.holdsVerdicts() || at.line == s.lines {
		return false
	}
	if at.line = s.lines; at.stated() {
		return s.value(at, r)
	}
	if codeShapes[at.name] != "" {
		return s.code(at.name, &r.code)
	}
	r.unknown = append(r.unknown, at.name)
	return s.skip(s.lexicon.limits.depth - 1)
}

func (s *scanner) member(key keySet, line *scannedLine, r *record) bool {
	if key&(eventKeys|keyAfter) == 0 && s.peek() == 'n' {
		return s.literal("null")
	}
	switch key {
	case keyFactors:
		return s.section(section(Factor), r)
	case keyInvariants:
		return s.section(section(Invariant), r)
	case keyComponents:
		if s.peek() != '[' {
			return s.section(section(Component), r)
		}
		return s.strings(func(name []byte) { r.cells = append(r.cells, s.component(name).running()) })
	case keyExecution, keyExecutions:
		return s.strings(r.addExecution)
	case keyAfter:
		if line.afterByName = s.peek() == '{'; line.afterByName {
			return s.arrows(r)
		}
		return s.strings(func(name []byte) { r.after = append(r.after, fieldArrow{from: s.component(name)}) })
	}
	var v scalar
	if !s.scalar(&v) || v.kind == 'n' && key != keyStatus {
		return false
	}
	switch key {
	case keyComponent:
		line.component = s.slot(section(Component), v.text)
	case keyInvariant:
		line.invariant = s.slot(section(Invariant), v.text)
	case keyStatus:
		line.status = v
	case keyVerdict, keyDegree:
		line.verdict = v
	default:
		return s.ofCase(key, &v, r)
	}
	return true
}

// arrows scans the `after` of a case line.
func (s *scanner) arrows(r *record) bool {
	s.objects++
	for more := s.eat('{') && s.peek() != '}'; more; more = s.eat(',') {
		name, ok := s.key()
		if !ok {
			return false
		}
		to := s.slot(section(Component), name)
		if to.stamp == s.objects || !s.strings(func(from []byte) { r.after = append(r.after, fieldArrow{s.component(from), to.field}) }) {
			return false
		}
		to.stamp = s.objects
	}
	return s.eat('}')
}

// ofCase stores a scalar that describes the case as a whole.
func (s *scanner) ofCase(key keySet, v *scalar, r *record) bool {
	if key == keyVersion {
		return string(v.text) == "1"
	}
	if key&s.ignored != 0 {
		return s.slot(bare, []byte(lineKeys[bits.TrailingZeros32(uint32(key))])).store(v, r)
	}
	switch key {
	case keyCase:
		r.id = v.text
	case keyRun:
		r.run = v.text
	case keyInput:
		r.input = v.text
		return !isMissing(string(v.text))
	case keyCount:
		return r.setCount(string(v.text)) == nil
	case keyTime:
		return s.time.store(v, r)
	}
	return true
}

func (s *scanner) component(name []byte) *field {
	if f := s.lexicon.fields[Component][string(name)]; f != nil {
		return f
	}
	return s.lexicon.field(section(Component), string(name))
}

// event turns the parts of an event into cells.
func (s *scanner) event(line *scannedLine, r *record) bool {
	switch {
	case line.invariant == nil && line.seen&s.verdicts != 0:
		return false
	case line.component == nil:
		if line.seen&(keyStatus|keyAfter) != 0 {
			return false
		}
	case line.seen&keyStatus == 0:
		r.cells = append(r.cells, line.component.field.running())
	case !line.component.store(&line.status, r):
		return false
	}
	for i := range r.after {
		r.after[i].to = line.component.field
	}
	switch given := line.seen & (keyVerdict | keyDegree); {
	case line.invariant == nil:
		return given == 0
	case given == keyDegree:
		return storeDegree(line.invariant.field, &line.verdict, r)
	default:
		return given == keyVerdict && line.invariant.store(&line.verdict, r)
	}
}
