package experiment

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"gonum.org/v1/gonum/floats"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/logs"
)

// drawTries is how often Complete draws before it gives up on the constraints.
const drawTries = 10_000

// Setting holds the states chosen for a case, by name.
type Setting struct {
	Components map[string]string `json:"components"`
	Factors    map[string]string `json:"factors"`
}

// Mix is how an experiment says that states are to be drawn: independently, and
// again until the constraints hold. Its variables are sorted by name.
type Mix struct {
	Components, Factors []Variable
	constraints         []*formula.Formula
}

// Variable is a component or a factor that an experiment can set.
type Variable struct {
	Name string
	// States are spelt as in a logs.Table. Their Chances add up to 1.
	States  []string
	Chances []float64

	// values holds the states as the program gets them.
	values value.List
	column *logs.Column
}

// Mix returns the experiment's stated mix.
func (e *Experiment) Mix() Mix { return e.mix }

// states is one state, a list of equally likely ones, or states with weights.
type states struct {
	Values  value.List
	Weights []float64
}

func (s *states) UnmarshalYAML(node *yaml.Node) error {
	items, stride, switches := node.Content, 1, 0
	switch node.Kind {
	case yaml.ScalarNode:
		items = []*yaml.Node{node}
	case yaml.MappingNode:
		stride = 2
	}
	for item := range slices.Chunk(items, stride) {
		var state value.Literal
		if err := item[0].Decode(&state); err != nil {
			return err
		}
		if state.Value == nil || !isScalar(state.Value) || strings.TrimSpace(value.Text(state.Value)) == "" {
			return fmt.Errorf("line %d: %s is no state: use a word, a number, true or false", item[0].Line, value.Brief(state.Value))
		}
		if item[0].Tag == "!!float" && versionLike.MatchString(item[0].Value) {
			return fmt.Errorf("line %d: %s would reach the program as the number %v: put it in quotes if it is a version, or write %[3]v", item[0].Line, item[0].Value, state.Value)
		}
		weight := 1.0
		if stride == 2 && (item[1].Tag == "!!null" || item[1].Decode(&weight) != nil || !(weight >= 0 && weight < 1e100)) {
			return fmt.Errorf("line %d: the weight of %s is %q: use a number, 0 or more", item[1].Line, item[0].Value, item[1].Value)
		}
		s.Values, s.Weights = append(s.Values, state.Value), append(s.Weights, weight)
		if item[0].Style == 0 && slices.Contains(switchWords, strings.ToLower(item[0].Value)) {
			switches++
		}
	}
	if switches > 1 && switches == len(s.Values) {
		return fmt.Errorf("line %d: %s and %s would reach the program as text, and most languages take any text for true: write false and true, or put them in quotes",
			node.Line, items[0].Value, items[stride].Value)
	}
	return nil
}

// versionLike matches a version such as 3.10, which as a number is 3.1.
var versionLike = regexp.MustCompile(`^[0-9]+\.[1-9][0-9]*0$`)

// switchWords are truth values in YAML 1.1 and text in YAML 1.2. A program that
// expects the former would run a component in the cases that log it as skipped.
var switchWords = []string{"on", "off", "yes", "no"}

func (e *Experiment) compileMix(at yamlfile.Place) (err error) {
	if e.mix.Components, err = variables(at.Key("components"), e.file.Components, logs.Component); err != nil {
		return err
	}
	if e.mix.Factors, err = variables(at.Key("factors"), e.file.Factors, logs.Factor); err != nil {
		return err
	}
	for i, text := range e.file.Constraints {
		f, err := formula.Compile(at.Key("constraints").Index(i), text, formula.Setting)
		if err != nil {
			return err
		}
		e.mix.constraints = append(e.mix.constraints, f)
	}
	if _, err := e.mix.Complete(Setting{}, e.stream(0, "mix", 0)); err != nil {
		return at.Key("constraints").Errorf("%w", err)
	}
	return nil
}

func variables(at yamlfile.Place, declared map[string]states, role logs.Role) (all []Variable, _ error) {
	for _, name := range sortedKeys(declared) {
		s := declared[name]
		total := floats.Sum(s.Weights)
		if total == 0 {
			return nil, at.Key(name).Errorf("%q has no state to draw: list some, as in [false, true]", name)
		}
		column, err := asLogged(role, s.Values)
		if err != nil {
			return nil, at.Key(name).Errorf("%w", err)
		}
		v := Variable{Name: name, values: s.Values, column: column}
		for i, weight := range s.Weights {
			code := column.State(i)
			if code == logs.NotLogged {
				return nil, at.Key(name).Errorf("a log takes %s for a missing value: rename it", value.Brief(s.Values[i]))
			}
			state := column.States()[code]
			if first := slices.Index(v.States, state); first >= 0 {
				return nil, at.Key(name).Errorf("%s and %s are one state in a log: rename or remove one", value.Brief(s.Values[first]), value.Brief(s.Values[i]))
			}
			v.States, v.Chances = append(v.States, state), append(v.Chances, weight/total)
		}
		all = append(all, v)
	}
	return all, nil
}

// Find returns the index in States of a state in any spelling, or -1.
func (v Variable) Find(state string) int {
	if i := slices.Index(v.States, state); i >= 0 {
		return i
	}
	if code := v.column.Find(state); code != logs.NotLogged {
		return slices.Index(v.States, v.column.States()[code])
	}
	return -1
}

func (v Variable) draw(rng *rand.Rand) (state string) {
	u := rng.Float64()
	for i, chance := range v.Chances {
		if chance > 0 && u >= 0 {
			state, u = v.States[i], u-chance
		}
	}
	return state
}

// Complete returns a setting with the given states, spelt as in States, and the
// others drawn from the mix. It is an error if a given name or state is unknown,
// or if the constraints cannot be met.
func (m Mix) Complete(given Setting, rng *rand.Rand) (_ Setting, err error) {
	if given, err = m.respell(given); err != nil {
		return Setting{}, err
	}
	whole := len(given.Components) == len(m.Components) && len(given.Factors) == len(m.Factors)
	for try := 0; try == 0 || try < drawTries && !whole; try++ {
		s := Setting{drawRest(m.Components, given.Components, rng), drawRest(m.Factors, given.Factors, rng)}
		if allowed, err := m.allows(s); allowed || err != nil {
			return s, err
		}
	}
	return Setting{}, errors.New("no choice of states was found that meets the experiment's constraints: loosen them")
}

// Constrained reports whether the mix has any constraint.
func (m Mix) Constrained() bool { return len(m.constraints) > 0 }

// Allows reports whether a whole setting, spelt as in States, meets the constraints.
func (m Mix) Allows(s Setting) bool {
	allowed, _ := m.allows(s)
	return allowed
}

func (m Mix) allows(s Setting) (bool, error) {
	var env formula.Env
	if len(m.constraints) > 0 {
		env.Components, env.Factors = m.values(s)
	}
	for _, f := range m.constraints {
		if holds, err := f.Holds(env); !holds {
			return false, err
		}
	}
	return true, nil
}

func drawRest(variables []Variable, given map[string]string, rng *rand.Rand) map[string]string {
	all := make(map[string]string, len(variables))
	for _, v := range variables {
		all[v.Name] = v.draw(rng)
	}
	maps.Copy(all, given)
	return all
}

func (m Mix) respell(s Setting) (_ Setting, err error) {
	if s.Components, err = respell(m.Components, s.Components, "component"); err == nil {
		s.Factors, err = respell(m.Factors, s.Factors, "factor")
	}
	return s, err
}

func respell(variables []Variable, given map[string]string, role string) (map[string]string, error) {
	spelt := map[string]string{}
	for _, name := range sortedKeys(given) {
		i, found := slices.BinarySearchFunc(variables, name, func(v Variable, name string) int { return strings.Compare(v.Name, name) })
		if !found {
			var names []string
			for _, v := range variables {
				names = append(names, v.Name)
			}
			return nil, fmt.Errorf("the experiment sets no %s %q, so add it under `%[1]ss` or make the plan with --experiment%[3]s", role, name, suggest.Hint(name, names))
		}
		state := variables[i].Find(given[name])
		if state < 0 {
			return nil, fmt.Errorf("the experiment gives %q no state %q%s", name, given[name], suggest.Hint(given[name], variables[i].States))
		}
		spelt[name] = variables[i].States[state]
	}
	return spelt, nil
}

// values returns a setting as the experiment file spells it.
func (m Mix) values(s Setting) (components, factors value.Object) {
	spell := func(variables []Variable, chosen map[string]string) value.Object {
		object := value.Object{}
		for _, v := range variables {
			if i := slices.Index(v.States, chosen[v.Name]); i >= 0 {
				object[v.Name] = v.values[i]
			}
		}
		return object
	}
	return spell(m.Components, s.Components), spell(m.Factors, s.Factors)
}
