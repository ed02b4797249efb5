package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/ingest/config"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Settings holds what the user states beside the log. Any of it may be nil.
type Settings struct {
	Graph *dag.Graph
	// FlagBaselines are written as name=state, and override ConfigBaselines.
	FlagBaselines   []string
	ConfigBaselines map[string]config.Baseline
	// Progress is passed on to rca.Analyze.
	Progress func(done, total int)
}

// Options checks the settings against a log. What the graph or a baseline names is
// no mistake if the other log has it, since components come and go between two
// runs. A log that stands alone is its own other.
func (s Settings) Options(log *derive.Result, other *logs.Table) (opts rca.Options, err error) {
	opts = rca.Options{Owned: log.Owned, Progress: s.Progress}
	if s.Graph != nil {
		opts.Graph = s.Graph.Clone()
		for _, name := range other.Names() {
			if s.Graph.Has(name) && log.Table.Column(name) == nil {
				opts.Graph.Hide(name)
			}
		}
	}
	opts.Baselines, err = s.baselines(log.Table, other)
	return opts, err
}

// Fit reports whether a log can be analysed under the settings, with no other beside it.
func (s Settings) Fit(log *derive.Result) bool {
	_, err := s.Options(log, log.Table)
	return err == nil && log.Table.Ready() == nil
}

// baselines takes a component's baseline from a flag, or else the config.
func (s Settings) baselines(t, other *logs.Table) (map[string]string, error) {
	chosen := map[string]string{}
	choose := func(name, state string) error {
		spelt, err := baselineState(t, name, state)
		if err == nil {
			chosen[name] = spelt
		} else if _, errInOther := baselineState(other, name, state); errInOther == nil {
			return nil
		}
		return err
	}
	flagged := map[string]bool{}
	for _, pair := range s.FlagBaselines {
		name, state, ok := cutBaseline(t, pair)
		if !ok {
			return nil, fmt.Errorf("--baseline %q: write it as name=state, such as cache=skipped", pair)
		}
		if err := choose(name, state); err != nil {
			return nil, fmt.Errorf("--baseline %q: %w", pair, err)
		}
		flagged[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(s.ConfigBaselines)) {
		if b := s.ConfigBaselines[name]; !flagged[name] {
			if err := choose(name, b.State); err != nil {
				return nil, b.At.Errorf("%w", err)
			}
		}
	}
	return chosen, nil
}

// cutBaseline splits name=state, where either side may hold a "=" of its own.
func cutBaseline(t *logs.Table, pair string) (name, state string, ok bool) {
	for i := range len(pair) {
		if pair[i] == '=' && t.Column(pair[:i]) != nil {
			return pair[:i], pair[i+1:], true
		}
	}
	name, state, ok = strings.Cut(pair, "=")
	return strings.TrimSpace(name), state, ok
}

// baselineState returns a state as the table spells it.
func baselineState(t *logs.Table, name, state string) (string, error) {
	c := t.Column(name)
	if c == nil || c.Role() != logs.Component {
		return "", fmt.Errorf("the log has no component %q%s", name, suggest.Hint(name, t.Names(logs.Component)))
	}
	usable := slices.DeleteFunc(slices.Clone(c.States()), func(s string) bool { return s == logs.Failed })
	switch i := c.Find(state); {
	case i == logs.NotLogged:
		return "", fmt.Errorf("%q is never %q in the log%s", name, state, suggest.Hint(state, usable))
	case c.States()[i] == logs.Failed:
		return "", fmt.Errorf("a repair cannot hold %q in a failure%s", name, suggest.Hint("", usable))
	default:
		return c.States()[i], nil
	}
}
