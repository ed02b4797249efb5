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
	"github.com/mtcause/mtcause/internal/experiment/validate"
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
	maker  *inputMaker
	record Record
	env    formula.Env
	// chosen holds the factors that the program is told about.
	chosen        value.Object
	states        observed
	sourceCrashed bool
	// onExecution, if set, is told of every execution.
	onExecution func(Execution)
}

func newTrial(ctx context.Context, sys *system, maker *inputMaker, d design, input value.Value) *trial {
	components, factors := maker.mix.values(d.Chosen)
	return &trial{
		ctx: ctx, system: sys, maker: maker, chosen: factors, states: observed{},
		record: Record{design: d, InputName: maker.name(d.Origin), Invariants: map[string]Finding{}},
		env: formula.Env{
			Input: input, Source: formula.Side{Input: input}, Components: components, Factors: maps.Clone(factors),
		},
	}
}

// run returns an error only if the whole run must end.
func (t *trial) run() (Record, error) {
	err := t.filterSource()
	for i := 0; i < len(t.system.relations) && err == nil; i++ {
		err = t.test(t.system.relations[i])
	}
	switch _, halted := errors.AsType[haltError](err); {
	case halted:
		return Record{}, err
	case errors.Is(err, errMissed):
		t.record.Dropped = true
	case err != nil && !errors.Is(err, errCrashed):
		t.record.Dropped = true
		t.record.Problem = err.Error()
	}
	return t.finish(), nil
}

// filterSource computes the input's factors, applies the filter and executes the source.
// The source runs before the filter only if the filter needs its reply.
func (t *trial) filterSource() error {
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
			source.Output = r.output
			t.env.Output = r.output
			maps.Copy(t.env.Factors, r.factors)
		}
		source.Outputs = append(source.Outputs, r.output)
	}
	return nil
}

// execute runs the system once. Executions with equal seedGroup and repeat get one seed;
// the source's group is "".
func (t *trial) execute(role string, input value.Value, seedGroup string, repeat int) (reply, error) {
	seed := t.maker.stream(t.record.Number, "seed "+seedGroup, repeat).Int32()
	call := Call{input, t.env.Components, t.chosen, seed}
	r, err := t.system.execute(t.ctx, call)
	crash, _ := errors.AsType[*process.Crash](err)
	t.record.Executions++
	if t.onExecution != nil {
		t.onExecution(Execution{Role: role, Stdin: call, Output: r.output, Crash: crash, Exit: r.exit})
	}
	if r.exit != nil && (r.exit.Code != 0 || t.system.allHunks(t.env.Components, false)) {
		t.record.Exit = r.exit
	}
	if t.system.isEnd(t.env.Components) {
		t.record.Took = r.took
	}
	for name, f := range r.invariants {
		if old, seen := t.record.Invariants[name]; !seen || severity(f) > severity(old) {
			t.record.Invariants[name] = f
		}
	}
	if crash != nil {
		t.record.Crash = cmp.Or(t.record.Crash, crash)
		return r, errCrashed
	}
	if err != nil {
		return r, err
	}
	t.states.add(t.env.Components, r.components)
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
		f.Held = nil
		f.Degree = nil
		f.Problem = err.Error()
	}
	points := []value.Point{t.maker.space.Point(env.Input)}
	for _, side := range env.FollowUps {
		points = append(points, t.maker.space.Point(side.Input))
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
	// The precondition is tested first, unless it looks at the follow-ups.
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
	input, err := t.maker.followUp(t.record.Origin, r, index, *env, t.pipe)
	if err != nil {
		return err
	}
	env.FollowUps = append(env.FollowUps, formula.Side{Input: input})
	side := &env.FollowUps[index]
	role := fmt.Sprintf("%s, follow-up %d", r.name, index+1)
	seedGroup := ""
	if !r.Check.SharesSeeds() {
		seedGroup = role
	}
	for repeat := range *r.Repeats {
		reply, err := t.execute(role, input, seedGroup, repeat)
		if err != nil {
			return err
		}
		side.Outputs = append(side.Outputs, reply.output)
	}
	side.Output = side.Outputs[0]
	env.FollowUp = env.FollowUps[0]
	return nil
}

// pipe is system.pipe for a transformation or a validator, whose crash names the command.
func (t *trial) pipe(command []string, v value.Value) (value.Value, error) {
	printed, err := t.system.pipe(t.ctx, command, v)
	if crash, ok := errors.AsType[*process.Crash](err); ok {
		err = fmt.Errorf("%s: %w", command[0], crash)
	}
	return printed, err
}

// finish completes the record, once all relations are tested.
func (t *trial) finish() Record {
	r := t.record
	if r.Dropped {
		r.Invariants = nil
		return r
	}
	r.Invariants[Completes] = Finding{Outcome: validate.Outcome{Held: new(r.Crash == nil)}}
	if len(t.states) == 0 { // no execution replied, so the chosen states are all that is known
		t.states.add(t.env.Components, nil)
	}
	r.Components = t.states.merged()
	r.After = t.system.file.After
	r.Factors = map[string]value.Literal{}
	for name, v := range t.env.Factors {
		r.Factors[name] = value.Literal{Value: v}
	}
	if r.Violated() {
		r.Input = &value.Literal{Value: t.env.Input}
	}
	return r
}
