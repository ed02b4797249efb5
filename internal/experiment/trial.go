package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/mtcause/mtcause/internal/base/formula"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/experiment/inputs"
	"github.com/mtcause/mtcause/internal/experiment/process"
)

var (
	// errCrashed ends a relation whose execution crashed. The record has the crash.
	errCrashed = errors.New("crashed")
	errMissed  = errors.New("missed a precondition")
)

// trial is one case while it runs. Its relations share the source's executions.
type trial struct {
	ctx    context.Context
	system *system
	supply *supply
	record Record
	env    formula.Env
	// chosen holds the factors that the program is told about.
	chosen        value.Object
	states        observed
	sourceCrashed bool
	// watch, if set, is told of every execution.
	watch func(Execution)
}

func newTrial(ctx context.Context, sys *system, sup *supply, d design, input value.Value) *trial {
	components, factors := sup.mix.values(d.Chosen)
	return &trial{
		ctx: ctx, system: sys, supply: sup, chosen: factors, states: observed{},
		record: Record{design: d, InputName: sup.name(d.Origin), Invariants: map[string]Finding{}},
		env:    formula.Env{Input: input, Source: formula.Side{Input: input}, Components: components, Factors: maps.Clone(factors)},
	}
}

// run returns an error only if the whole run must end.
func (t *trial) run() (Record, error) {
	err := t.admit()
	for i := 0; i < len(t.system.relations) && err == nil; i++ {
		err = t.test(t.system.relations[i])
	}
	switch _, halted := errors.AsType[haltError](err); {
	case halted:
		return Record{}, err
	case errors.Is(err, errMissed):
		t.record.Dropped = true
	case err != nil && !errors.Is(err, errCrashed):
		t.record.Dropped, t.record.Problem = true, err.Error()
	}
	return t.finish(), nil
}

// admit executes the source and applies the filter, the cheaper one first.
func (t *trial) admit() error {
	for _, name := range sortedKeys(t.system.sources.factors) {
		v, err := t.system.sources.factors[name].Eval(t.env)
		if err == nil && !isScalar(v) {
			err = fmt.Errorf("%s is no word, number or truth value", value.Brief(v))
		}
		if err != nil {
			return fmt.Errorf("factor %q: %w", name, err)
		}
		t.env.Factors[name] = v
	}
	filter := t.system.filter
	if filter != nil && t.needsSource(filter) {
		if err := t.executeSource(1); err != nil {
			return err
		}
	}
	if err := require(filter, t.env, "filter"); err != nil {
		return err
	}
	return t.executeSource(1)
}

// needsSource reports whether an expression waits for the source's reply: for
// its output, or for a factor that the program measures.
func (t *trial) needsSource(f *formula.Formula) bool {
	if f.Uses("output", "source") {
		return true
	}
	_, err := f.Eval(t.env)
	return err != nil && f.Uses("factors")
}

// require returns errMissed unless the precondition is nil or holds.
func require(precondition *formula.Formula, env formula.Env, name string) error {
	if precondition == nil {
		return nil
	}
	holds, err := precondition.Holds(env)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case !holds:
		return errMissed
	}
	return nil
}

// executeSource makes sure that the source has run so many times.
func (t *trial) executeSource(times int) error {
	source := &t.env.Source
	for len(source.Outputs) < times {
		if t.sourceCrashed {
			return errCrashed
		}
		r, err := t.execute("source", source.Input, "", len(source.Outputs))
		if err != nil {
			t.sourceCrashed = true
			return err
		}
		if len(source.Outputs) == 0 {
			source.Output, t.env.Output = r.output, r.output
			maps.Copy(t.env.Factors, r.factors)
		}
		source.Outputs = append(source.Outputs, r.output)
	}
	return nil
}

// execute runs the system once. Executions with equal seeds and repeat get one seed.
func (t *trial) execute(role string, input value.Value, seeds string, repeat int) (reply, error) {
	call := Call{input, t.env.Components, t.chosen, t.supply.stream(t.record.Number, "seed "+seeds, repeat).Int32()}
	r, err := t.system.execute(t.ctx, call)
	crash, _ := errors.AsType[*process.Crash](err)
	t.record.Executions++
	if t.watch != nil {
		t.watch(Execution{Role: role, Stdin: call, Output: r.output, Crash: crash})
	}
	if crash != nil {
		t.record.Crash = cmp.Or(t.record.Crash, crash)
		return r, errCrashed
	}
	if err != nil {
		return r, err
	}
	t.states.add(t.env.Components, r.components)
	for name, f := range r.invariants {
		if old, seen := t.record.Invariants[name]; !seen || severity(f) > severity(old) {
			t.record.Invariants[name] = f
		}
	}
	return r, nil
}

// severity orders the verdicts of several executions on one invariant.
func severity(f Finding) float64 {
	switch {
	case f.Held == nil:
		return -1
	case f.Degree != nil:
		return *f.Degree
	case *f.Held:
		return 0
	}
	return 1
}

// test records the finding on one relation.
func (t *trial) test(r *relation) error {
	var f Finding
	env, err := t.followUps(r, &f)
	if err == nil {
		f.Outcome, err = r.Check.Judge(env, t.pipe)
	}
	if _, halted := errors.AsType[haltError](err); halted {
		return err
	}
	crashed := errors.Is(err, errCrashed)
	f.Missed = errors.Is(err, errMissed) || errors.Is(err, inputs.ErrTooFew)
	if err != nil && !crashed && !f.Missed {
		f.Held, f.Degree, f.Problem = nil, nil, err.Error()
	}
	points := []value.Point{t.supply.space.Point(env.Input)}
	for _, side := range env.FollowUps {
		points = append(points, t.supply.space.Point(side.Input))
		if crashed || f.Violated() {
			f.FollowUps = append(f.FollowUps, value.Literal{Value: side.Input})
		}
	}
	f.Distance = inputs.MeanDistance(points)
	t.record.Invariants[r.name] = f
	return nil
}

// followUps executes all that a relation needs, and returns what its check sees.
func (t *trial) followUps(r *relation, f *Finding) (formula.Env, error) {
	late := r.when != nil && r.when.Uses("follow_up", "follow_ups")
	if !late {
		if err := require(r.when, t.env, "when"); err != nil {
			return t.env, err
		}
	}
	if err := t.executeSource(*r.Repeats); err != nil {
		return t.env, err
	}
	env := t.env
	env.Source.Outputs = env.Source.Outputs[:*r.Repeats]
	for i := range r.FollowUps {
		if err := t.followUp(r, i, &env); err != nil {
			return env, err
		}
	}
	f.Executions = *r.Repeats * (1 + len(r.FollowUps))
	if late {
		return env, require(r.when, env, "when")
	}
	return env, nil
}

// followUp executes one follow-up and adds it to env.
func (t *trial) followUp(r *relation, index int, env *formula.Env) error {
	input, err := t.supply.followUp(t.record.Origin, r, index, *env, t.pipe)
	if err != nil {
		return err
	}
	env.FollowUps = append(env.FollowUps, formula.Side{Input: input})
	side := &env.FollowUps[index]
	role, seeds := fmt.Sprintf("%s, follow-up %d", r.name, index+1), ""
	if !r.Check.SharesSeeds() {
		seeds = role
	}
	for repeat := range *r.Repeats {
		reply, err := t.execute(role, input, seeds, repeat)
		if err != nil {
			return err
		}
		side.Outputs = append(side.Outputs, reply.output)
	}
	side.Output = side.Outputs[0]
	env.FollowUp = env.FollowUps[0]
	return nil
}

func (t *trial) pipe(command []string, v value.Value) (value.Value, error) {
	printed, err := t.system.pipe(t.ctx, command, v)
	if crash, ok := errors.AsType[*process.Crash](err); ok {
		err = fmt.Errorf("%s: %w", command[0], crash)
	}
	return printed, err
}

func (t *trial) finish() Record {
	r := t.record
	if r.Dropped {
		r.Invariants = nil
		return r
	}
	var completes Finding
	completes.Held = new(r.Crash == nil)
	r.Invariants[Completes] = completes
	if len(t.states) == 0 {
		t.states.add(t.env.Components, nil)
	}
	r.Components, r.After = t.states.merged(), t.system.file.After
	r.Factors = map[string]value.Literal{}
	for name, v := range t.env.Factors {
		r.Factors[name] = value.Literal{Value: v}
	}
	if r.Violated() {
		r.Input = &value.Literal{Value: t.env.Input}
	}
	return r
}
