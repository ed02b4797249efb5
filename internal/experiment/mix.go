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
	"github.com/mtcause/mtcause/internal/base/vocabulary"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/logs"
)

// drawTries is how often Complete draws before it gives up on the constraints.
// Chosen by hand.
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
	role   logs.Role
}

// Mix returns the experiment's stated mix.
func (e *Experiment) Mix() Mix { return e.mix }

// states is one state, a list of equally likely ones, or states with weights.
type states struct {
	Values  value.List
	Weights []float64
}

func (s *states) UnmarshalYAML(node *yaml.Node) error {
	items := node.Content
	stride := 1
	switch node.Kind {
	case yaml.ScalarNode:
		items = []*yaml.Node{node}
	case yaml.MappingNode:
		stride = 2 // a state, then its weight
	}
	switches := 0
	for item := range slices.Chunk(items, stride) {
		state, err := decodeState(item[0])
		if err != nil {
			return err
		}
		weight := 1.0
		if stride == 2 {
			isNumber := item[1].Tag != "!!null" && item[1].Decode(&weight) == nil
			if !isNumber || !(weight >= 0 && weight < 1e100) {
				return fmt.Errorf("line %d: the weight of %s is %q: use a number, 0 or more",
					item[1].Line, item[0].Value, item[1].Value)
			}
		}
		s.Values = append(s.Values, state)
		s.Weights = append(s.Weights, weight)
		if unquoted := item[0].Style == 0; unquoted && slices.Contains(switchWords, strings.ToLower(item[0].Value)) {
			switches++
		}
	}
	if switches > 1 && switches == len(s.Values) {
		return fmt.Errorf("line %d: %s and %s would reach the program as text, and most languages take any text for true: write false and true, or put them in quotes",
			node.Line, items[0].Value, items[stride].Value)
	}
	return nil
}

func decodeState(node *yaml.Node) (value.Value, error) {
	var literal value.Literal
	err := node.Decode(&literal)
	switch v := literal.Value; {
	case err != nil:
		return nil, err
	case v == nil || !isScalar(v) || strings.TrimSpace(value.Text(v)) == "":
		return nil, fmt.Errorf("line %d: %s is no state: use a word, a number, true or false", node.Line, value.Brief(v))
	case node.Tag == "!!float" && versionLike.MatchString(node.Value):
		return nil, fmt.Errorf("line %d: %s would reach the program as the number %v: put it in quotes if it is a version, or write %[3]v",
			node.Line, node.Value, v)
	}
	return literal.Value, nil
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
		at := at.Key(name)
		s := declared[name]
		total := floats.Sum(s.Weights)
		if total == 0 {
			return nil, at.Errorf("%q has no state to draw: list some, as in [false, true]", name)
		}
		logged, err := asLogged(role, s.Values)
		if err != nil {
			return nil, at.Errorf("%w", err)
		}
		v := Variable{Name: name, States: logged, values: s.Values, role: role}
		for i, state := range logged {
			if state == "" {
				return nil, at.Errorf("a log takes %s for a missing value: rename it", value.Brief(s.Values[i]))
			}
			if first := slices.Index(logged, state); first < i {
				return nil, at.Errorf("%s and %s are one state in a log: rename or remove one",
					value.Brief(s.Values[first]), value.Brief(s.Values[i]))
			}
			v.Chances = append(v.Chances, s.Weights[i]/total)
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
	if v.role == logs.Factor {
		return vocabulary.FindSpelling(v.States, state)
	}
	return vocabulary.Find(v.States, state)
}

// draw takes one random number. If rounding leaves some of it over, the last state
// with any chance is drawn.
func (v Variable) draw(rng *rand.Rand) (state string) {
	u := rng.Float64()
	for i, chance := range v.Chances {
		if chance > 0 && u >= 0 {
			state = v.States[i]
			u -= chance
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
	// Rejection sampling: the draws follow the mix, given the constraints.
	tries := drawTries
	if len(given.Components) == len(m.Components) && len(given.Factors) == len(m.Factors) {
		tries = 1 // nothing is left to chance
	}
	for range tries {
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

// drawRest draws the given variables too, so that fixing one leaves the others' draws as
// they were.
func drawRest(variables []Variable, given map[string]string, rng *rand.Rand) map[string]string {
	all := make(map[string]string, len(variables))
	for _, v := range variables {
		all[v.Name] = v.draw(rng)
	}
	maps.Copy(all, given)
	return all
}

// respell returns a setting with its states spelt as in States.
func (m Mix) respell(s Setting) (_ Setting, err error) {
	if s.Components, err = respell(m.Components, s.Components, "component"); err == nil {
		s.Factors, err = respell(m.Factors, s.Factors, "factor")
	}
	return s, err
}

func respell(variables []Variable, given map[string]string, role string) (map[string]string, error) {
	byName := func(v Variable, name string) int { return strings.Compare(v.Name, name) }
	spelt := map[string]string{}
	for _, name := range sortedKeys(given) {
		i, found := slices.BinarySearchFunc(variables, name, byName)
		if !found {
			var names []string
			for _, v := range variables {
				names = append(names, v.Name)
			}
			return nil, fmt.Errorf("the experiment sets no %s %q, so add it under `%[1]ss` or make the plan with --experiment%[3]s",
				role, name, suggest.Hint(name, names))
		}
		v := variables[i]
		typed := given[name]
		state := v.Find(typed)
		if state < 0 {
			return nil, fmt.Errorf("the experiment gives %q no state %q%s", name, typed, suggest.Hint(typed, v.States))
		}
		spelt[name] = v.States[state]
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
