// Package decide runs the closed loop on an experiment.
//
// Only draws from the mix go to the log. The cases that the loop chooses stay
// aside, so that whoever analyses the log sees the stated mix.
package decide

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/internal/plan/loop"
	"github.com/mtcause/mtcause/logs"
)

const (
	// batchPrefix begins the name of each of the loop's batches in the journal, and
	// releasedPrefix that of those which the loop of release 9a7c824 chose.
	batchPrefix    = "round "
	releasedPrefix = "loop "
	// mostEarlier bounds the cases from before the loop that steer it. It was chosen by hand.
	mostEarlier = 2000
)

// MaxBudget is the most cases that a loop may be given.
const MaxBudget = 100_000

// Unexplained is the code of the warning that violations are left over.
const Unexplained = "unexplained"

// Result is the summary of a run, with what its closed loop found.
type Result struct {
	*experiment.Summary
	Loop *Report `json:"loop"`
}

// Report is what the closed loop found.
type Report struct {
	// Decided is false if the budget ran out first.
	Decided bool `json:"decided"`
	Budget  int  `json:"budget"`
	// Cases counts those that the loop ran, and Earlier the draws that it found in
	// the log. Drawn counts the draws from the mix among both.
	Cases   int `json:"cases"`
	Earlier int `json:"earlier"`
	Drawn   int `json:"drawn"`
	// Confirmed holds the components that pairs have shown to cause violations.
	Confirmed []loop.Confirmation `json:"confirmed"`
	// Observed names the suspects that cannot be switched alone.
	Observed []string `json:"observed"`
	// Unconfirmed names those that the loop suspects, but pairs have not confirmed. No error rate holds for them.
	Unconfirmed []string `json:"unconfirmed"`
	// Faults names what each fault needs, confirmed or not.
	Faults [][]string `json:"-"`
	// Uncleared names the other hunks that the largest passing mix lacks.
	Uncleared  []string         `json:"uncleared"`
	Invariants []loop.Invariant `json:"invariants"`
	// Early says that it stopped once the rest had passed, with no search for further causes.
	Early bool `json:"early"`
	// Unlike counts the mixes of hunks that failed in another way than the whole change.
	Unlike int  `json:"unlike"`
	Inputs bool `json:"-"`
	// Deterministic says that the verdicts were taken to be repeatable, so one pair confirmed.
	Deterministic bool `json:"deterministic"`
	Hasty         bool `json:"-"`
	// Smallest holds, for each fault, the id of its violated case with the fewest components on.
	Smallest []string     `json:"smallest"`
	Warnings warning.List `json:"warnings"`
}

func (r *Report) confirms(name string) bool {
	return slices.ContainsFunc(r.Confirmed, func(c loop.Confirmation) bool { return c.Component == name })
}

// Violated reports whether some case violated an invariant.
func (r *Report) Violated() bool {
	return slices.ContainsFunc(r.Invariants, func(inv loop.Invariant) bool { return inv.Violations > 0 })
}

// driver is the loop.System of an experiment. Each round is a batch, so a loop that
// starts again takes the rounds that have run from the journal.
type driver struct {
	experiment *experiment.Experiment
	space      plan.Space
	run        *experiment.Run
	// records holds the draws from before the loop, and then the loop's cases.
	records []experiment.Record
	// left is what remains of the budget.
	rounds, left int
	// given counts the earlier draws that the loop was told of, and earlier all of them.
	given, earlier int
	likeness       likeness
	// unlike counts the mixes of hunks that failed in another way than the whole change.
	unlike int
}

// inLoop reports whether a closed loop asked for a case.
func inLoop(r experiment.Record) bool {
	return strings.HasPrefix(r.Batch, batchPrefix) || strings.HasPrefix(r.Batch, releasedPrefix)
}

// Options bounds a loop.
type Options struct {
	// Budget is the most cases to run.
	Budget int
	// Hasty stops once the rest passes with the causes repaired, where one case can show that,
	// and gives up sooner while nothing is violated.
	Hasty bool
}

// Run runs cases until it is known which components cause violations.
// It writes those that it chose beside the run's log, whose path is given.
func Run(ctx context.Context, e *experiment.Experiment, run *experiment.Run, log string, opts Options) (*Report, error) {
	d := &driver{experiment: e, space: plan.SpaceOf(e.Mix()), run: run, left: opts.Budget}
	if c := e.Change(); c != nil { // in the order of the patch, in which neighbours are related
		byName := d.space
		d.space.Variables = nil
		for _, h := range c.Hunks {
			d.space.Variables = append(d.space.Variables, byName.Variables[byName.Find(h.Name)])
		}
	}
	var released []experiment.Record
	for _, r := range run.Records() {
		if strings.HasPrefix(r.Batch, batchPrefix) {
			break
		}
		if strings.HasPrefix(r.Batch, releasedPrefix) {
			released = append(released, r)
		} else if r.Batch == "" && released == nil {
			d.records = append(d.records, r)
		}
	}
	report, err := d.decide(ctx, released, opts.Hasty)
	if err != nil && len(run.Records()) == 0 {
		return nil, err
	}
	// Also after an interruption, or the log would pass for all that has run.
	return report, cmp.Or(err, writePlanned(log, run.Records()))
}

func (d *driver) decide(ctx context.Context, released []experiment.Record, hasty bool) (*Report, error) {
	r := &Report{Hasty: hasty, Budget: d.left, Earlier: len(d.records), Observed: []string{}, Smallest: []string{}, Warnings: warning.List{}}
	e := d.experiment
	d.earlier = r.Earlier
	d.given = min(r.Earlier, mostEarlier)
	opts := loop.Options{
		Budget: r.Budget, Seed: e.Seed, Earlier: d.outcomes(d.records[:d.given]),
		Inputs: e.HasInputs(), Deterministic: e.Deterministic(), Hasty: hasty,
	}
	if c := e.Change(); c != nil {
		opts.Groups = c.Files()
		opts.Whole = slices.Repeat([]int{1}, len(d.space.Variables)) // each hunk is skipped or applied
	}
	opts.Begun = d.takeOver(released)
	findings, err := loop.Run(ctx, d.space, d, opts)
	if err != nil {
		return nil, err
	}
	unconfirmed, tied := findings.Leads()
	r.Decided = findings.Decided
	r.Confirmed = findings.Confirmed()
	r.Unconfirmed = unconfirmed
	r.Faults = findings.Faults()
	r.Uncleared = findings.Uncleared()
	r.Early = findings.Early
	r.Unlike = d.unlike
	r.Inputs = opts.Inputs
	r.Invariants = findings.Invariants()
	r.Deterministic = opts.Deterministic
	for _, i := range findings.Smallest() {
		r.Smallest = append(r.Smallest, d.record(i).ID())
	}
	if err := d.observe(ctx, r, tied); err != nil {
		return nil, err
	}
	r.Cases = len(d.records) - d.earlier
	r.Drawn = len(d.draws())

	if !r.Decided && r.Violated() {
		r.Warnings.Add("undecided", nil, "Rates and shares may be far from those of random cases: "+
			"until a fault is pinned down, it counts as often as the chosen cases met it.")
	}
	if r.Early && !e.Plain() {
		r.Warnings.Add("early", nil, "Rates and shares count only the causes found, and rest on few cases.")
	}
	if n := findings.Unexplained(); n > 0 && r.Decided && len(r.Confirmed) > 0 && len(r.Observed) == 0 {
		r.Warnings.Add(Unexplained, nil, "What was found does not explain %s. The cause may be chance, the input, "+
			"or something that is not varied.", wording.Counted(n, "violated case"))
	}
	names := neverChecked(d.records)
	r.Warnings.AddIfAny("never-checked", names, "No case checked %s, so nothing here speaks for that. "+
		"`run --cases 20` says what stood in the way.", wording.List(names, "or", 12))
	return r, nil
}

// takeOver adds the cases of the released loop to this one's.
func (d *driver) takeOver(released []experiment.Record) (begun []loop.Past) {
	numbers := map[int]int{} // the loop's number for each of the journal's
	for i, o := range d.outcomes(released) {
		r := released[i]
		begun = append(begun, loop.Past{Outcome: o, Drawn: !r.Aside, InputOf: numbers[r.Origin.Case]})
		numbers[r.Number] = d.given + i + 1
	}
	d.records = append(d.records, released...)
	d.left = max(0, d.left-len(released))
	return begun
}

// record returns the record of the loop's case with an index.
func (d *driver) record(i int) experiment.Record {
	if i >= d.given {
		i += d.earlier - d.given
	}
	return d.records[i]
}

func (d *driver) Run(ctx context.Context, cases []loop.Case) ([]loop.Outcome, error) {
	requests := make([]experiment.Request, len(cases))
	for i, c := range cases {
		requests[i] = experiment.Request{Reason: c.Reason, Aside: !c.Drawn}
		if c.Row != nil {
			requests[i].Setting = d.space.Setting(c.Row)
		}
		if c.InputOf > 0 {
			requests[i].SameInputAs = d.record(c.InputOf - 1).ID()
		}
	}
	d.rounds++
	records, err := d.run.Batch(ctx, fmt.Sprint(batchPrefix, d.rounds), requests)
	d.records = append(d.records, records...)
	d.left -= len(records)
	return d.outcomes(records), err
}

func (d *driver) outcomes(records []experiment.Record) (outcomes []loop.Outcome) {
	for _, r := range records {
		o := loop.Outcome{Row: d.space.Row(r.Chosen), Violated: map[string]bool{}}
		o.StageFailed = slices.Contains(slices.Collect(maps.Values(r.Components)), logs.Failed) && !d.experiment.Plain()
		for name, f := range r.Invariants {
			// A plain command that does not complete does not pass, so that is one question.
			if f.Held != nil && (name != experiment.Completes || !d.experiment.Plain()) {
				o.Violated[name] = f.Violated()
			}
		}
		if d.experiment.Change() != nil && d.likeness.unlike(r, o.Row) {
			clear(o.Violated)
			d.unlike++
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// neverChecked returns the invariants on which no record has a verdict.
func neverChecked(records []experiment.Record) []string {
	checked := map[string]bool{}
	for _, r := range records {
		for name, f := range r.Invariants {
			checked[name] = checked[name] || f.Held != nil
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(checked)), func(name string) bool { return checked[name] })
}

// draws returns the cases from the mix that the filter kept.
func (d *driver) draws() []experiment.Record {
	return slices.DeleteFunc(slices.Clone(d.records), func(r experiment.Record) bool { return r.Aside || r.Dropped })
}

// Draws counts the cases that a loop drew from the mix.
func Draws(records []experiment.Record) (n int) {
	for _, r := range records {
		if inLoop(r) && !r.Aside {
			n++
		}
	}
	return n
}
