package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mtcause/mtcause/internal/experiment/inputs"
)

// lookahead is how many cases per job may finish ahead of a slow one. They wait
// in memory, because the log is written in order. Chosen by hand.
const lookahead = 32

// FewCases is how many cases it takes to say that a command does the same whatever is
// varied. Chosen by hand.
const FewCases = 24

// Options are the settings of a run that do not affect its cases.
type Options struct {
	// Jobs is the number of cases that run at once; 0 means one per CPU.
	Jobs int
	// Restart discards the cases that the log has.
	Restart bool
	// Finished, if set, is called as each case is logged, with the number of the
	// batch's cases that are done and its size.
	Finished func(r Record, done, total int)
}

// Run is an experiment with its open log. It is not safe for concurrent use.
type Run struct {
	maker *inputMaker
	opts  Options
	store *store
	// system is started when the first case has to run.
	system  *system
	records []Record
	resumed int
	// reported holds the components of all cases so far.
	reported map[string]bool
	twins    twins
}

// Open opens a log for an experiment, and resumes it if it exists.
func Open(e *Experiment, logPath string, opts Options) (*Run, error) {
	fingerprint, err := e.fingerprint()
	if err != nil {
		return nil, err
	}
	store, records, err := openStore(logPath, header{1, fingerprint, e.Seed}, opts.Restart)
	if err != nil {
		return nil, err
	}
	opts.Jobs = cmp.Or(opts.Jobs, runtime.GOMAXPROCS(0))
	r := &Run{maker: newInputMaker(e), opts: opts, store: store, resumed: len(records), reported: map[string]bool{}, twins: twins{}}
	for _, record := range records {
		r.keep(record)
		if t, first := r.twins.find(r.maker, record.design); first {
			t.set(record)
		}
	}
	return r, nil
}

// Close releases the log, and removes what the build made.
func (r *Run) Close() error {
	err := r.store.close()
	if r.system != nil {
		err = errors.Join(err, r.system.close())
	}
	return err
}

// Records returns all cases so far, dropped ones too, without their inputs.
func (r *Run) Records() []Record { return slices.Clip(r.records) }

// Random makes sure that the log has n cases drawn from the mix, and returns them.
func (r *Run) Random(ctx context.Context, n int) ([]Record, error) {
	return r.Batch(ctx, "", make([]Request, n))
}

// Planned runs the cases of a plan, as a batch.
func (r *Run) Planned(ctx context.Context, plan *Plan) ([]Record, error) {
	if plan.Reordered {
		r.maker.warnings = append(r.maker.warnings,
			"the plan's cases ran with their states, but on new inputs; for a case's own input, use --replay or `same_input_as`")
	}
	return r.Batch(ctx, plan.Name, plan.Requests)
}

// Batch runs the requests, appends them to the log and returns their records, in
// order. The first requests are not run again if the log has so many cases of a
// batch with this name. So a caller whose requests follow from the seed and from
// earlier records resumes after a kill by starting again from its first batch.
func (r *Run) Batch(ctx context.Context, name string, requests []Request) ([]Record, error) {
	var done []Record
	for _, record := range r.records {
		if record.Batch == name && len(done) < len(requests) {
			if !r.answers(record, requests[len(done)]) {
				return nil, fmt.Errorf("%s: case %s was planned differently before: %s",
					r.store.log.Name(), record.ID(), startOver)
			}
			done = append(done, record)
		}
	}
	designs, err := r.design(name, requests[len(done):])
	if err != nil || len(designs) == 0 {
		return done, err
	}
	if r.system == nil {
		if r.system, err = startSystem(ctx, r.maker.Experiment); err != nil {
			return nil, err
		}
	}
	for _, record := range r.records {
		r.system.slowestEnd = max(r.system.slowestEnd, record.Took)
	}
	err = r.execute(ctx, designs, func(record Record) {
		done = append(done, record)
		if r.opts.Finished != nil {
			r.opts.Finished(record, len(done), len(requests))
		}
	})
	return done, err
}

// execute runs cases in parallel, and logs them in order. One goroutine starts the
// cases, and queues a channel for the record of each; another waits on those in turn.
func (r *Run) execute(ctx context.Context, designs []design, logged func(Record)) error {
	// The spreader is rebuilt from the records, so a resumed run picks the same inputs.
	r.maker.spreader = inputs.Spreader{}
	for _, record := range inputs.Latest(r.records) {
		r.maker.remember(record.Origin)
	}
	earlier := r.records // the logging goroutine appends to r.records
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.opts.Jobs + 2) // with the two goroutines below
	queue := make(chan chan Record, lookahead*r.opts.Jobs)
	group.Go(func() error { return r.logInOrder(ctx, queue, logged) })
	group.Go(func() error {
		defer close(queue)
		for i := range designs {
			d := r.chooseInput(earlier, designs, i)
			result := make(chan Record, 1)
			select {
			case queue <- result:
			case <-ctx.Done():
				return ctx.Err()
			}
			t, first := r.twins.find(r.maker, d)
			group.Go(func() error {
				record, err := r.runOrCopy(ctx, d, t, first)
				if err == nil {
					result <- record
				}
				return err
			})
		}
		return nil
	})
	return group.Wait()
}

// runOrCopy runs a case if it is the first of its twins, and otherwise waits for that one.
func (r *Run) runOrCopy(ctx context.Context, d design, t *twin, first bool) (Record, error) {
	if !first {
		return t.copyFor(ctx, d)
	}
	record, err := newTrial(ctx, r.system, r.maker, d, r.maker.input(d.Origin)).run()
	if err == nil {
		t.set(record)
	}
	return record, err
}

// chooseInput picks the input of designs[i], whose Origin so far names only a
// case: itself, or one whose input it shares.
func (r *Run) chooseInput(earlier []Record, designs []design, i int) design {
	switch d := &designs[i]; {
	case d.Origin.Case == d.Number:
		d.Origin = r.maker.choose(d.Number)
	case d.Origin.Case <= len(earlier):
		d.Origin = earlier[d.Origin.Case-1].Origin
	default:
		d.Origin = designs[d.Origin.Case-1-len(earlier)].Origin
	}
	r.maker.remember(designs[i].Origin)
	return designs[i]
}

func (r *Run) logInOrder(ctx context.Context, queue <-chan chan Record, logged func(Record)) error {
	for result := range queue {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case record := <-result:
			r.markUnknown(record)
			if err := r.store.append(record); err != nil {
				return err
			}
			logged(r.keep(record.withoutInputs()))
			if err := r.neverWorked(); err != nil {
				return err
			}
		}
	}
	return nil
}

// neverWorked returns an error at the moment when the first FewCases have all crashed, so a
// resumed run goes on. A program that is no worker must also have left every request unread:
// then no state or input is to blame, and an experiment in which most cases crash is not cut short.
func (r *Run) neverWorked() error {
	if len(r.records) != FewCases {
		return nil
	}
	mayWork := func(c Record) bool { return c.Crash == nil || !c.Crash.Unread && !r.maker.file.Worker }
	if slices.ContainsFunc(r.records, mayWork) {
		return nil
	}
	return fmt.Errorf("the command failed in every case of the first %d, first in c1: %v; mend that and run again with --restart, or repeat without it to go on",
		FewCases, r.records[0].Crash)
}

// markUnknown keeps a component that a crashed program could not report from
// being read as skipped.
func (r *Run) markUnknown(record Record) {
	if record.Crash == nil || record.Dropped {
		return
	}
	for name := range r.reported {
		if _, known := record.Components[name]; !known {
			record.Components[name] = ""
		}
	}
}

// keep adds a logged record to those in memory.
func (r *Run) keep(record Record) Record {
	for name := range record.Components {
		r.reported[name] = true
	}
	r.records = append(r.records, record)
	return record
}
