package experiment

import (
	"context"
	"encoding/json"
	"maps"
)

// twins keeps a deterministic experiment from running a case twice. A case with the
// states and the input of an earlier one takes that one's record.
type twins map[string]*twin

type twin struct {
	// done is closed once record is set.
	done   chan struct{}
	record Record
}

// find returns the first twin of a case, and whether the case is that one itself and has
// to run. Without --deterministic, each does.
func (all twins) find(m *inputMaker, d design) (t *twin, first bool) {
	if !m.deterministic {
		return &twin{done: make(chan struct{})}, true
	}
	input := ""
	switch {
	case m.hasFollowUps(): // they are drawn anew each time that an input is
		input = design{Number: d.Origin.Case}.ID()
	case m.HasInputs():
		input = m.name(d.Origin)
	}
	states, _ := json.Marshal(d.Chosen) // maps of strings always encode
	key := input + string(states)
	if first = all[key] == nil; first {
		all[key] = &twin{done: make(chan struct{})}
	}
	return all[key], first
}

func (t *twin) set(r Record) {
	t.record = r.withoutInputs()
	t.record.Components = maps.Clone(r.Components)
	close(t.done)
}

// copyFor waits for the twin's record, and gives it to another case.
func (t *twin) copyFor(ctx context.Context, d design) (Record, error) {
	select {
	case <-ctx.Done():
		return Record{}, ctx.Err()
	case <-t.done:
	}
	r := t.record
	r.design = d
	r.Components = maps.Clone(r.Components)
	r.Executions = 0
	return r, nil
}
