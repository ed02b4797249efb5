package bayesnet

import (
	"fmt"
	"io"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/textio"
)

// These properties carry what BIF itself cannot. Other readers ignore them.
const (
	versionProperty = "mtcause_version"
	nameProperty    = "mtcause_name"
	statesProperty  = "mtcause_states"
	unseenProperty  = "mtcause_unseen"
)

const maxBIFMiB = 1024

// ReadBIF reads a network in the Bayesian Interchange Format. Errors start with
// name and the line.
//
// Blocks may come in any order. Chances are given by rows, with an optional
// default row, or as one table in which the variable's own state varies slowest.
// A row of only NaN or NA, as bnlearn writes where it had no cases, is uniform and unseen.
// The file may be gzipped. Files past 1 GiB or 2²⁵ chances are refused.
func ReadBIF(r io.Reader, name string) (*Network, error) {
	text, err := textio.ReadAll(r, name, maxBIFMiB)
	if err != nil {
		return nil, err
	}
	p := &bifParser{bifLexer: bifLexer{file: name, rest: text, restLine: 1}, byID: map[string]*bifVariable{}}
	for p.advance(); p.isWord || p.mark != 0; {
		switch line := p.line; {
		case p.keyword("network"):
			p.network()
		case p.keyword("variable"):
			p.variable(line)
		case p.keyword("probability"):
			p.probability(line)
		case !p.accept(';'):
			p.expected("a BIF block (network, variable or probability)")
		}
	}
	if len(p.variables) == 0 {
		p.expected("a variable")
	}
	n := p.assemble()
	if p.err != nil {
		return nil, p.err
	}
	return n, nil
}

type bifParser struct {
	bifLexer
	variables []*bifVariable
	byID      map[string]*bifVariable
	blocks    []*bifBlock
	cells     float64
}

// bifVariable has the names that the file uses, and the real ones.
type bifVariable struct {
	*variable
	line       int
	realName   string
	realStates []string
	unseenRows []int
	block      *bifBlock
}

type bifBlock struct {
	line    int
	family  []string
	entries []bifEntry
}

type entryKind uint8

const (
	rowEntry entryKind = iota
	tableEntry
	defaultEntry
)

type bifEntry struct {
	kind    entryKind
	line    int
	states  bifList
	chances []float64
}

// property reads free text up to a semicolon, as a key and its values.
func (p *bifParser) property() (key string, values []string) {
	p.inProperty = true
	for p.err == nil && p.mark != ';' {
		if p.mark != 0 {
			p.advance()
		} else if word := p.next("; after the property"); key == "" {
			key = word
		} else if word != "=" {
			values = append(values, word)
		}
	}
	p.inProperty = false
	p.advance()
	return key, values
}

func (p *bifParser) network() {
	for p.words('{'); p.inBlock(); {
		line := p.line
		if !p.keyword("property") {
			p.expected("property or }")
		}
		if key, values := p.property(); key == versionProperty && !slices.Equal(values, []string{"1"}) {
			p.failAt(line, fmt.Errorf("the file has version %s, but only 1 is known; upgrade mtcause", strings.Join(values, " ")))
		}
	}
}

func (p *bifParser) variable(line int) {
	id := p.next("a variable's name")
	v := &bifVariable{line: line, realName: id}
	var states []string
	for p.expect('{'); p.inBlock(); {
		switch {
		case p.keyword("type"):
			states = p.states()
		case p.keyword("property"):
			p.variableProperty(v)
		default:
			p.expected("type, property or }")
		}
	}
	if v.realStates == nil {
		v.realStates = states
	}
	var err error
	switch v.variable, err = newVariable(id, states); {
	case err != nil:
		p.failAt(line, fmt.Errorf("variable %q: %w", id, err))
	case p.byID[id] != nil:
		p.failAt(line, fmt.Errorf("variable %q is already defined on line %d", id, p.byID[id].line))
	case len(v.realStates) != len(states):
		p.failAt(line, fmt.Errorf("variable %q has %d states, but its %s lists %d", id, len(states), statesProperty, len(v.realStates)))
	}
	p.variables, p.byID[id] = append(p.variables, v), v
}

func (p *bifParser) states() []string {
	line := p.line
	if !p.keyword("discrete") {
		p.expected("discrete, the only type supported,")
	}
	p.expect('[')
	count := p.next("the number of states")
	p.expect(']')
	declared, _ := strconv.Atoi(count) // what is no number fits no list
	states := p.list('{', '}').of(declared)
	if count != strconv.Itoa(len(states)) {
		p.failAt(line, fmt.Errorf("%s states are declared, but %d are listed; put a state with spaces in quotes", count, len(states)))
	}
	return states
}

func (p *bifParser) variableProperty(v *bifVariable) {
	line := p.line
	key, values := p.property()
	for _, value := range values {
		var err error
		switch key {
		case nameProperty:
			v.realName, err = url.QueryUnescape(value)
		case statesProperty:
			value, err = url.QueryUnescape(value)
			v.realStates = append(v.realStates, value)
		case unseenProperty:
			var row int
			row, err = strconv.Atoi(value)
			v.unseenRows = append(v.unseenRows, row)
		}
		if err != nil {
			p.failAt(line, fmt.Errorf("%s is damaged: %w", key, err))
		}
	}
}

func (p *bifParser) probability(line int) {
	p.expect('(')
	b := &bifBlock{line: line, family: []string{p.next("a variable's name")}}
	b.family = append(b.family, p.words(')')...)
	for p.expect('{'); p.inBlock(); {
		e := bifEntry{line: p.line}
		switch {
		case p.keyword("property"):
			p.property()
			continue
		case p.keyword("table"):
			e.kind = tableEntry
		case p.keyword("default"):
			e.kind = defaultEntry
		case p.mark == '(':
			e.states = p.list('(', ')')
		default:
			p.expected("(states), table, default or }")
		}
		for p.isWord {
			chance, err := strconv.ParseFloat(p.word, 64)
			if p.word == "NA" {
				chance = math.NaN()
			} else if err != nil {
				p.expected("a chance or ;")
			}
			e.chances = append(e.chances, chance)
			p.advance()
		}
		p.expect(';')
		b.entries = append(b.entries, e)
	}
	p.blocks = append(p.blocks, b)
}
