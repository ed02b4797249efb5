// Package experiment runs metamorphic tests on an external command and logs
// them: generator → executions → validator → filter → log.
//
// Everything random about a case follows from the seed and the case's number, so
// a log does not depend on the number of jobs or on interruptions.
package experiment

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/internal/experiment/inputs"
	"github.com/mtcause/mtcause/internal/experiment/validate"
)

const (
	// Completes is the invariant that a crash or a time-out violates.
	Completes = "completes"
	// MaxCases is the most cases in one batch.
	MaxCases = 1_000_000

	// These limits, like MaxCases, were chosen by hand.
	maxRepeats = 100_000
	maxSpread  = 1000

	defaultCases = 200
)

// file is an experiment as it is written. Its JSON form holds whatever decides
// the cases, and its digest ties a journal to the experiment. So a stored run stops
// resuming if a field here, or of a struct within, is renamed, reordered or retyped,
// or is added without omitempty.
type file struct {
	Version     int                  `yaml:"version" json:"-"`
	Build       []string             `yaml:"build"`
	Command     []string             `yaml:"command"`
	Worker      bool                 `yaml:"worker" json:"-"`
	Timeout     time.Duration        `yaml:"timeout" json:"-"`
	Cases       int                  `yaml:"cases" json:"-"`
	Seed        uint64               `yaml:"seed" json:"-"`
	Components  map[string]states    `yaml:"components"`
	Factors     map[string]states    `yaml:"factors"`
	After       map[string][]string  `yaml:"after" json:",omitempty"`
	Constraints []string             `yaml:"constraints"`
	Inputs      sourceFile           `yaml:"inputs"`
	Filter      string               `yaml:"filter"`
	Relations   map[string]*relation `yaml:"relations"`
}

// relation is a metamorphic relation: how follow-ups are made, and what must hold.
type relation struct {
	FollowUp  inputs.Chain   `yaml:"follow_up" json:"-"`
	FollowUps []inputs.Chain `yaml:"follow_ups"`
	Repeats   *int           `yaml:"repeats"`
	When      string         `yaml:"when"`
	Check     validate.Check `yaml:"check"`

	name string
	when *formula.Formula
}

// Experiment is a checked experiment file.
type Experiment struct {
	// Cases and Seed are the file's, and may be changed before Open.
	Cases int
	Seed  uint64

	file      file
	path      string
	mix       Mix
	sources   *sources
	filter    *formula.Formula
	relations []*relation
	// roles says what each declared name is, in words.
	roles map[string]string
	// plain is nil unless the experiment is that of a plain command, which has no path.
	plain         *Command
	deterministic bool
}

// Load reads an experiment. Paths in it are relative to the file.
func Load(path string) (*Experiment, error) {
	e := &Experiment{path: path, file: file{Cases: defaultCases, Seed: 1, Timeout: time.Minute}}
	at, err := yamlfile.Read(path, &e.file)
	if err != nil {
		return nil, err
	}
	e.Cases = e.file.Cases
	e.Seed = e.file.Seed
	if err := e.compile(at); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *Experiment) compile(at yamlfile.Place) error {
	for _, step := range []func(yamlfile.Place) error{
		e.checkBasics, e.checkNames, e.checkOrder, e.compileMix, e.compileRelations, e.compileSources,
	} {
		if err := step(at); err != nil {
			return err
		}
	}
	return nil
}

// SetDeterministic says that the states and the input decide a case's verdicts, so that
// none is run twice. It must come before Open.
func (e *Experiment) SetDeterministic(on bool) { e.deterministic = on }

// Deterministic reports what SetDeterministic has set.
func (e *Experiment) Deterministic() bool { return e.deterministic }

// HasInputs reports whether two cases with the same states can differ in what they give
// the program, its seed apart.
func (e *Experiment) HasInputs() bool {
	return e.file.Inputs.File != "" || e.file.Inputs.Generate != nil || e.hasFollowUps()
}

func (e *Experiment) hasFollowUps() bool {
	return slices.ContainsFunc(e.relations, func(r *relation) bool { return len(r.FollowUps) > 0 })
}

func (e *Experiment) dir() string { return filepath.Dir(e.path) }

func (e *Experiment) checkBasics(at yamlfile.Place) (err error) {
	switch f := e.file; {
	case len(f.Command) == 0:
		return at.Key("command").Errorf("the experiment has no command: add `command: [program, argument]`")
	case f.Cases < 1 || f.Cases > MaxCases:
		return at.Key("cases").Errorf("cases is %d: choose from 1 to a million", f.Cases)
	case f.Timeout <= 0:
		return at.Key("timeout").Errorf("timeout is %v: choose a time such as 30s", f.Timeout)
	case f.Filter != "":
		e.filter, err = formula.Compile(at.Key("filter"), f.Filter, formula.Executed)
	}
	return err
}

// checkNames keeps apart the names that share a namespace in the log.
func (e *Experiment) checkNames(at yamlfile.Place) error {
	e.roles = map[string]string{Completes: "the built-in invariant", "time": "a column of every log"}
	for _, group := range []struct {
		role  string
		at    yamlfile.Place
		names []string
	}{
		{aComponent, at.Key("components"), sortedKeys(e.file.Components)},
		{aFactor, at.Key("factors"), sortedKeys(e.file.Factors)},
		{aFactor, at.Key("inputs").Key("factors"), sortedKeys(e.file.Inputs.Factors)},
		{"a relation", at.Key("relations"), sortedKeys(e.file.Relations)},
	} {
		for _, name := range group.names {
			if name == "" || name != strings.TrimSpace(name) {
				return group.at.Key(name).Errorf("%q cannot name %s: use a word without outer spaces", name, group.role)
			}
			if other, taken := e.roles[name]; taken {
				return group.at.Key(name).Errorf("%q is already %s: choose another name", name, other)
			}
			e.roles[name] = group.role
		}
	}
	return nil
}

// The roles that a program may report on, as in Experiment.roles.
const (
	aComponent = "a component"
	aFactor    = "a factor"
)

// checkOrder makes sure that `after` joins declared components, without a cycle.
func (e *Experiment) checkOrder(at yamlfile.Place) error {
	order := dag.New()
	for _, name := range sortedKeys(e.file.After) {
		at := at.Key("after").Key(name)
		for _, component := range append([]string{name}, e.file.After[name]...) {
			if e.roles[component] != aComponent {
				hint := suggest.Hint(component, sortedKeys(e.file.Components))
				return at.Errorf("%q is not under `components`, so add it there%s", component, hint)
			}
		}
		for _, earlier := range e.file.After[name] {
			if err := order.AddEdge(earlier, name); err != nil {
				return at.Errorf("%w", err)
			}
		}
	}
	return nil
}

func (e *Experiment) compileRelations(at yamlfile.Place) error {
	for _, name := range sortedKeys(e.file.Relations) {
		r := cmp.Or(e.file.Relations[name], &relation{})
		r.name = name
		if err := r.compile(at.Key("relations").Key(name)); err != nil {
			return err
		}
		e.relations = append(e.relations, r)
	}
	return nil
}

func (r *relation) compile(at yamlfile.Place) (err error) {
	r.Repeats = cmp.Or(r.Repeats, new(1))
	switch {
	case r.FollowUp != nil && r.FollowUps != nil:
		return at.Key("follow_ups").Errorf("%q has both follow_up and follow_ups: keep one", r.name)
	case *r.Repeats < 1 || *r.Repeats > maxRepeats:
		return at.Key("repeats").Errorf("repeats is %d: choose from 1 to %d", *r.Repeats, maxRepeats)
	}
	for i, chain := range r.FollowUps {
		if err := chain.Compile(at.Key("follow_ups").Index(i)); err != nil {
			return err
		}
	}
	if r.FollowUp != nil {
		r.FollowUps = []inputs.Chain{r.FollowUp}
		if err := r.FollowUp.Compile(at.Key("follow_up")); err != nil {
			return err
		}
	}
	if r.When != "" {
		if r.when, err = formula.Compile(at.Key("when"), r.When, formula.Followed); err != nil {
			return err
		}
	}
	return r.Check.Compile(at.Key("check"), len(r.FollowUps), *r.Repeats)
}

// fingerprint changes when the experiment's cases would, but for the seed.
func (e *Experiment) fingerprint() (string, error) {
	return digest(struct {
		File          file
		Inputs        string
		Plain         *Command `json:",omitempty"`
		Deterministic bool     `json:",omitempty"`
	}{e.file, e.sources.digest, e.plain, e.deterministic})
}

// digest is the first 8 bytes of the SHA-256 of v's JSON, in hexadecimal.
func digest[T any](v T) (string, error) {
	data, err := json.Marshal(v)
	return fmt.Sprintf("%.8x", sha256.Sum256(data)), err
}

// stream returns the random numbers for one purpose in one case. Streams do not
// affect each other, so a new relation leaves the others' follow-ups as they were.
func (e *Experiment) stream(number int, purpose string, index int) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s", e.Seed, number, index, purpose))))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
