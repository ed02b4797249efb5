package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mtcause/mtcause/internal/base/parallel"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/logs"
)

// A test is a part of a log that shares no case with the rest: some rows, and the invariants
// that they check. It is nearly always one.
type test struct {
	invariants []string
	rows       []int
}

// A suite is a log of many tests. Each passes through the stages on a table of its own rows,
// so that the work is linear in the cases, and not in cases × invariants.
type suite struct {
	table *logs.Table
	order *structure.Order
	opts  Options
	// tests leaves out Completes, which all of them check.
	tests          []test
	configurations coded.Hashes
}

// newSuite returns nil for a log that is analysed whole: one that comes from no test runner
// and has fewer tests than each has cases, or one whose invariants belong to components.
func newSuite(t *logs.Table, order *structure.Order, opts Options) *suite {
	names := t.Names(logs.Invariant)
	wide := func(tests int) bool { return int64(tests)*int64(tests) > t.Cases() && tests > 1 }
	if len(opts.Owned) > 0 || !t.Suite() && !wide(len(names)) {
		return nil
	}
	tests := splitTests(t, slices.DeleteFunc(names, func(name string) bool { return name == logs.Completes }))
	if !t.Suite() && !wide(len(tests)) {
		return nil
	}
	return &suite{table: t, order: order, opts: opts, tests: tests, configurations: matrix.Configurations(t)}
}

// splitTests joins the invariants that share a row, by union-find.
func splitTests(t *logs.Table, invariants []string) (tests []test) {
	joined := make([]int, len(invariants))
	root := func(i int) int {
		for joined[i] != i {
			joined[i] = joined[joined[i]]
			i = joined[i]
		}
		return i
	}
	first := make([]int32, t.Rows()) // 1 + the first invariant that mentions a row
	for i, name := range invariants {
		joined[i] = i
		for row := range t.Column(name).Rows() {
			if first[row] == 0 {
				first[row] = int32(1 + i)
			}
			a, b := root(i), root(int(first[row])-1)
			joined[max(a, b)] = min(a, b)
		}
	}

	place := make([]int, len(invariants))
	for i, name := range invariants {
		if root(i) == i {
			place[i] = len(tests)
			tests = append(tests, test{})
		}
		place[i] = place[root(i)]
		tests[place[i]].invariants = append(tests[place[i]].invariants, name)
	}
	for row, i := range first {
		if i > 0 {
			tests[place[i-1]].rows = append(tests[place[i-1]].rows, row)
		}
	}
	return tests
}

// analyze returns the invariants by name. Tests whose cases differ only in their names, as
// the green ones of a matrix do, are analysed once.
func (s *suite) analyze(ctx context.Context) []*Invariant {
	tests := slices.Clone(s.tests)
	if c := s.table.Column(logs.Completes); c != nil && c.Role() == logs.Invariant {
		tests = append(tests, test{[]string{logs.Completes}, slices.Collect(c.Rows())})
	}
	patterns := make(coded.Hashes, len(tests))
	parallel.For(len(tests), func(i int) { patterns[i] = s.pattern(tests[i]) })
	patternOf, distinct := patterns.Number()
	examples := make([]test, len(distinct))
	for i, t := range slices.Backward(tests) {
		examples[patternOf[i]] = t
	}

	found := make([][]*Invariant, len(examples))
	forEach(ctx, len(examples), s.opts.Progress, func(i int) {
		part := s.table.Select(examples[i].rows, examples[i].invariants...)
		system := s.system(ctx, part, jobUnits(part))
		for _, name := range examples[i].invariants {
			found[i] = append(found[i], system.analyze(ctx, part.Column(name), nil))
		}
	})
	if ctx.Err() != nil {
		return nil
	}

	var all []*Invariant
	for i, t := range tests {
		for n, name := range t.invariants {
			inv := *found[patternOf[i]][n]
			inv.Stages.Verdicts = new(*inv.Stages.Verdicts)
			inv.Stages.Verdicts.Invariant = name
			inv.rows = t.rows
			all = append(all, &inv)
		}
	}
	slices.SortFunc(all, func(a, b *Invariant) int {
		return cmp.Compare(a.Stages.Verdicts.Invariant, b.Stages.Verdicts.Invariant)
	})
	return all
}

// system codes a part of the table. A baseline that the part never shows does not bind it.
func (s *suite) system(ctx context.Context, part *logs.Table, units cases.Units) *system {
	system := newSystem(ctx, part, s.order, nil, units)
	forced := map[int]coded.States{}
	for name, state := range s.opts.Baselines {
		if system.force(part, map[string]string{name: state}) == nil {
			for v, states := range system.forced {
				if earlier, twin := forced[v]; twin && earlier.Meets(states) {
					states = states.And(earlier)
				}
				forced[v] = states
			}
		}
	}
	system.forced = forced
	return system
}

// pattern hashes all that a test's analysis depends on. It sorts the test's rows, so that
// those of two tests with one pattern correspond.
func (s *suite) pattern(t test) uint64 {
	column := s.table.Column(t.invariants[0])
	if len(t.invariants) > 1 || column.Graded() || column.Name() == logs.Completes || s.order.Declares(column.Name()) {
		return matrix.Hash(t.invariants[0])
	}

	// Ids and jobs matter only for which rows share them.
	ids, jobs := make(coded.Hashes, len(t.rows)), make(coded.Hashes, len(t.rows))
	for i, row := range t.rows {
		ids[i], jobs[i] = matrix.Hash(s.table.CaseID(row)), matrix.Hash(s.table.Test(row).Job)
	}
	idOf, _ := ids.Number()
	jobOf, distinctJobs := jobs.Number()
	type keyed struct {
		key uint64
		row int
	}
	sorted := make([]keyed, len(t.rows))
	for i, row := range t.rows {
		var id, job, flaky uint64
		if ids[i] != 0 {
			id = 1 + uint64(idOf[i])
		}
		if jobs[i] != 0 && len(distinctJobs) < len(jobs) {
			job = 1 + uint64(jobOf[i])
		}
		if s.table.Test(row).Flaky {
			flaky = 1
		}
		verdict := uint64(len(matrix.Verdict(column, row))) // the three differ in length
		key := matrix.Combine(s.configurations[row], verdict, id, job, flaky, uint64(s.table.Input(row)), uint64(s.table.Count(row)))
		sorted[i] = keyed{key, row}
	}
	slices.SortStableFunc(sorted, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	var pattern uint64
	for i, k := range sorted {
		t.rows[i] = k.row
		pattern = matrix.Combine(pattern, k.key)
	}
	return pattern
}

// jobUnits makes each job of a matrix one piece of evidence. Its cases may fail together.
// A case that fails again in another job is no mere repeat, though: that tells a fault
// of the configuration from a flaky test.
func jobUnits(t *logs.Table) cases.Units {
	ids, jobs := make(coded.Hashes, t.Rows()), make(coded.Hashes, t.Rows())
	inMatrix := false
	for row := range jobs {
		job := t.Test(row).Job
		ids[row], jobs[row] = matrix.Hash(t.CaseID(row), job), matrix.Hash(job)
		inMatrix = inMatrix || job != ""
	}
	if !inMatrix {
		return cases.Units{}
	}
	return cases.Units{IDs: ids, Clusters: jobs}
}

// rank ranks the components by the tests one by one, and by the tests together.
func (s *suite) rank(ctx context.Context, invariants []*Invariant) []evidence.Overall {
	components := s.table.Names(logs.Component)
	pools := s.pools()
	if len(pools) == 0 || len(components) == 0 {
		return evidence.RankOverall(components, parts(invariants))
	}
	pooled := make([]*Invariant, len(pools))
	for i, p := range pools {
		if pooled[i] = s.analyzePool(ctx, p); pooled[i] == nil {
			return nil
		}
	}
	return evidence.RankPooled(components, parts(invariants), parts(pooled), pools[0].worth)
}

// checkBaselines reports a baseline that no test can have.
func checkBaselines(t *logs.Table, baselines map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(baselines)) {
		if err := checkName(t, name, logs.Component); err != nil {
			return err
		}
		c := t.Column(name)
		if state := c.Find(baselines[name]); state == logs.NotLogged || c.States()[state] == logs.Failed {
			return fmt.Errorf("the log shows no working state %q of %q%s", baselines[name], name, suggest.Hint(baselines[name], c.States()))
		}
	}
	return nil
}
