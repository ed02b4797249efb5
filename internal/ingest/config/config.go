// Package config reads the optional YAML file that holds what flags hold, and
// baselines, tolerances and derived invariants.
package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
)

// file is a config as it is written. The second group of keys stands for flags.
type file struct {
	Version int `yaml:"version"`

	Invariant     []string `yaml:"invariant"`
	Factor        []string `yaml:"factor"`
	Component     []string `yaml:"component"`
	Ignore        []string `yaml:"ignore"`
	Covered       []string `yaml:"covered"`
	Violated      []string `yaml:"violated"`
	Held          []string `yaml:"held"`
	Path          string   `yaml:"path"`
	Decimal       string   `yaml:"decimal"`
	Encoding      string   `yaml:"encoding"`
	SeparateFiles bool     `yaml:"separate_files"`
	SkipBadLines  bool     `yaml:"skip_bad_lines"`
	SpansBy       string   `yaml:"spans_by"`
	MaxLatency    string   `yaml:"max_latency"`
	Graph         string   `yaml:"graph"`
	Format        string   `yaml:"format"`
	FailOn        string   `yaml:"fail_on"`
	Output        []string `yaml:"output"`
	All           bool     `yaml:"all"`

	Baselines  map[string]string   `yaml:"baselines"`
	Tolerances map[string]float64  `yaml:"tolerances"`
	Derived    map[string]string   `yaml:"derived"`
	Parts      map[string]partFile `yaml:"parts"`
	Composite  string              `yaml:"composite"`
}

type partFile struct {
	Invariants []string `yaml:"invariants"`
	MayFail    string   `yaml:"may_fail"`
}

// Config is a checked config file. The zero value is an empty one.
type Config struct {
	Flags      []Flag
	Baselines  map[string]Baseline
	Tolerances map[string]float64
	Rules      derive.Rules

	at yamlfile.Place
}

// IdleTolerances warns of each tolerance whose invariant has no degrees in a log.
func (c *Config) IdleTolerances(t *logs.Table) (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Tolerances)) {
		if column := t.Column(name); column != nil && !column.Graded() {
			warnings = append(warnings, c.at.Key("tolerances").Key(name).Errorf(
				`the tolerance of %q changes nothing, since its verdicts have no degree: log them as {"degree":0.3}`, name).Error())
		}
	}
	return warnings
}

// Flag is what the config says for one flag.
type Flag struct {
	Name string
	// Values holds one value for each time that the flag would be given.
	Values []string
	// Only names the one command that the flag is for, if there is just one.
	Only string
	At   yamlfile.Place
}

// Baseline is the state in which a repair holds a component.
type Baseline struct {
	State string
	At    yamlfile.Place
}

// Read reads a config. Paths in it are relative to the file.
func Read(path string) (*Config, error) {
	var f file
	at, err := yamlfile.Read(path, &f)
	if err != nil {
		return nil, err
	}
	c := &Config{Flags: f.flags(at, filepath.Dir(path)), Tolerances: f.Tolerances, Baselines: map[string]Baseline{}, at: at}
	for name, state := range f.Baselines {
		c.Baselines[name] = Baseline{state, at.Key("baselines").Key(name)}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Tolerances)) {
		if f.Tolerances[name] < 0 {
			return nil, at.Key("tolerances").Key(name).Errorf("the tolerance of %q is %v: use 0 or more", name, f.Tolerances[name])
		}
	}
	c.Rules, err = f.rules(at)
	return c, err
}

func (f *file) flags(at yamlfile.Place, dir string) (flags []Flag) {
	add := func(key, only string, values ...string) {
		if len(values) > 1 || len(values) == 1 && values[0] != "" {
			flags = append(flags, Flag{strings.ReplaceAll(key, "_", "-"), values, only, at.Key(key)})
		}
	}
	add("invariant", "", f.Invariant...)
	add("factor", "", f.Factor...)
	add("component", "", f.Component...)
	add("ignore", "", f.Ignore...)
	add("covered", "", f.Covered...)
	add("violated", "", f.Violated...)
	add("held", "", f.Held...)
	add("path", "", f.Path)
	add("decimal", "", f.Decimal)
	add("encoding", "", f.Encoding)
	add("separate_files", "", strconv.FormatBool(f.SeparateFiles))
	add("skip_bad_lines", "", strconv.FormatBool(f.SkipBadLines))
	add("spans_by", "", f.SpansBy)
	add("max_latency", "", f.MaxLatency)
	add("graph", "", within(dir, f.Graph)...)
	add("format", "", f.Format)
	add("fail_on", "analyze", f.FailOn)
	add("output", "analyze", within(dir, f.Output...)...)
	if f.All {
		add("all", "analyze", "true")
	}
	return flags
}

func within(dir string, paths ...string) (joined []string) {
	for _, path := range paths {
		if path != "" && !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		joined = append(joined, path)
	}
	return joined
}

func (f *file) rules(at yamlfile.Place) (derive.Rules, error) {
	r := derive.Rules{
		Derived: map[string]derive.Expression{}, Parts: map[string]derive.PartRule{},
		Composite: cmp.Or(f.Composite, "composite"), CompositeAt: at.Key("parts"),
	}
	if f.Composite != "" {
		if r.CompositeAt = at.Key("composite"); len(f.Parts) == 0 {
			return r, r.CompositeAt.Errorf("composite names the invariant that is made of `parts`, and there are none: add them, or use `derived`")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Derived)) {
		e := derive.Expression{Text: f.Derived[name], At: at.Key("derived").Key(name)}
		if strings.TrimSpace(e.Text) == "" {
			return r, e.At.Errorf("%q has no expression: write one, such as `mirror and rotate`", name)
		}
		r.Derived[name] = e
	}
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(f.Parts)) {
		p, at := f.Parts[name], at.Key("parts").Key(name)
		if len(p.Invariants) == 0 {
			return r, at.Errorf("the part %q has no invariant: add `invariants: [NAME]`", name)
		}
		for _, invariant := range p.Invariants {
			if owner, taken := owners[invariant]; taken {
				return r, at.Errorf("%q already belongs to %q: give it to one part, once", invariant, owner)
			}
			owners[invariant] = name
		}
		r.Parts[name] = derive.PartRule{Invariants: p.Invariants, MayFail: derive.Expression{Text: p.MayFail, At: at.Key("may_fail")}, At: at}
	}
	return r, nil
}
