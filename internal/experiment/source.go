package experiment

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/internal/experiment/inputs"
)

// pilotInputs is how many inputs give the ranges by which distance is scaled.
// Chosen by hand.
const pilotInputs = 100

// sourceFile is the `inputs` section.
type sourceFile struct {
	File     string            `yaml:"file"`
	Generate *inputs.Generator `yaml:"generate"`
	// Spread is the number of candidates for each source input.
	Spread  *int              `yaml:"spread"`
	Factors map[string]string `yaml:"factors"`
}

// sources holds what is needed to make source inputs.
type sources struct {
	listed  []listedInput
	digest  string
	factors map[string]*formula.Formula
}

type listedInput struct {
	line  int
	value value.Value
}

func (e *Experiment) compileSources(at yamlfile.Place) (err error) {
	at = at.Key("inputs")
	in := &e.file.Inputs
	e.sources = &sources{factors: map[string]*formula.Formula{}}
	in.Spread = cmp.Or(in.Spread, new(1))
	for _, name := range sortedKeys(in.Factors) {
		e.sources.factors[name], err = formula.Compile(at.Key("factors").Key(name), in.Factors[name], []string{"input"})
		if err != nil {
			return err
		}
	}
	switch {
	case *in.Spread < 1 || *in.Spread > maxSpread:
		return at.Key("spread").Errorf("spread is %d: choose from 1 to %d candidates", *in.Spread, maxSpread)
	case in.File != "" && in.Generate != nil:
		return at.Errorf("inputs has both file and generate: keep one")
	case in.Generate != nil:
		return in.Generate.Check(at.Key("generate"))
	case in.File == "":
		return nil // every input is null
	}
	path := in.File
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.dir(), path)
	}
	f, err := os.Open(path)
	if err != nil {
		return at.Key("file").Errorf("%w; the path is relative to this file", err)
	}
	defer f.Close()
	var values value.List
	err = value.ReadLines(f, path, func(line int, v value.Value) error {
		e.sources.listed = append(e.sources.listed, listedInput{line, v})
		values = append(values, v)
		return nil
	})
	if err != nil {
		return err
	}
	_, isList := values[0].(value.List)
	if isList && len(values) == 1 && strings.EqualFold(filepath.Ext(path), ".json") {
		return at.Key("file").Errorf("%s holds one list: write each input on its own line, or end the name in .jsonl if the list is the only input", in.File)
	}
	e.sources.digest, err = digest(values)
	return err
}

// origin identifies a source input: the case that first drew it, and which of
// that case's candidates it was.
type origin struct {
	Case      int `json:"case"`
	Candidate int `json:"candidate,omitempty"`
}

// possibleFor reports whether the case with this number can have the origin.
func (o origin) possibleFor(number int) bool {
	inLog := 1 <= o.Case && o.Case <= number
	return inLog && 0 <= o.Candidate && o.Candidate < maxSpread
}

// inputMaker makes the source inputs of an experiment with a given seed.
type inputMaker struct {
	*Experiment
	// order shuffles the listed inputs. Cases go through them again and again.
	order    []int
	space    value.Space
	spreader inputs.Spreader
	// warnings holds what looks wrong about the relations, given the inputs.
	warnings []string
}

func newInputMaker(e *Experiment) *inputMaker {
	m := &inputMaker{Experiment: e, order: e.stream(0, "order", 0).Perm(len(e.sources.listed))}
	pilot := make(value.List, pilotInputs)
	for i := range pilot {
		pilot[i] = m.input(origin{Case: 1, Candidate: i})
	}
	m.space = value.NewSpace(pilot)
	for _, r := range e.relations {
		for _, chain := range r.FollowUps {
			if field, near := chain.MisspeltField(pilot); field != "" {
				m.warnings = append(m.warnings, fmt.Sprintf(
					"relation %s sets the field %q, which the source inputs lack; did you mean %q?", r.name, field, near))
			}
		}
	}
	return m
}

// listedAt returns the line of the inputs file that an origin stands for.
func (m *inputMaker) listedAt(o origin) listedInput {
	spread := *m.file.Inputs.Spread
	position := (o.Case-1)*spread + o.Candidate
	// Each pass starts anywhere. Else cases that draw an input at a fixed interval,
	// as pairs do, would meet the same few lines for ever.
	start := m.stream(position/len(m.order), "pass", 0).IntN(len(m.order))
	return m.sources.listed[m.order[(start+position)%len(m.order)]]
}

// input makes the source input of an origin, the same each time.
func (m *inputMaker) input(o origin) value.Value {
	switch generator := m.file.Inputs.Generate; {
	case generator != nil:
		return generator.Draw(m.stream(o.Case, "input", o.Candidate))
	case len(m.order) > 0:
		return m.listedAt(o).value
	}
	return nil
}

// name is what the log calls an input.
func (m *inputMaker) name(o origin) string {
	if len(m.order) > 0 {
		return fmt.Sprint("line ", m.listedAt(o).line)
	}
	return fmt.Sprint("i", o.Case)
}

// followUp applies one of a relation's chains. Its random choices belong to the
// input, so that two cases with one source also have the same follow-ups.
func (m *inputMaker) followUp(o origin, r *relation, index int, env formula.Env, pipe inputs.Pipe) (value.Value, error) {
	rng := m.stream(o.Case, fmt.Sprintf("follow-up %d of %s", index, r.name), o.Candidate)
	return r.FollowUps[index].Apply(env, rng, pipe)
}

// choose picks the source input of a new case. It is not safe for concurrent use.
func (m *inputMaker) choose(number int) origin {
	if *m.file.Inputs.Spread == 1 {
		return origin{Case: number}
	}
	groups := make([][]value.Point, *m.file.Inputs.Spread)
	for i := range groups {
		groups[i] = m.group(origin{number, i})
	}
	return origin{number, m.spreader.Farthest(groups)}
}

func (m *inputMaker) remember(o origin) {
	if *m.file.Inputs.Spread > 1 {
		m.spreader.Remember(m.group(o))
	}
}

// group returns a source and those of its follow-ups that are known in advance.
func (m *inputMaker) group(o origin) []value.Point {
	env := formula.Env{Input: m.input(o)}
	points := []value.Point{m.space.Point(env.Input)}
	for _, r := range m.relations {
		for i, chain := range r.FollowUps {
			if !chain.Static() {
				continue
			}
			// A chain that fails is reported when its case runs.
			if v, err := m.followUp(o, r, i, env, nil); err == nil {
				points = append(points, m.space.Point(v))
			}
		}
	}
	return points
}
