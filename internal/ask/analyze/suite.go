package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/cases/matrix"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Suite sorts the tests of a test runner's reports by where they are red. Here a test is a
// case id, as in the runner's own count, and it is red if it fails or ends in an error.
type Suite struct {
	// Tests adds up the Green ones, those that were always Skipped, and those in Groups.
	Tests   int `json:"tests"`
	Green   int `json:"green"`
	Skipped int `json:"skipped"`
	// Jobs counts those of a matrix, and Configurations their distinct states.
	Jobs           int `json:"jobs"`
	Configurations int `json:"configurations"`
	// Groups is sorted by kind, in the order of the constants, and then by evidence.
	Groups []Group `json:"groups"`
}

// A Group holds the tests that are red in one way.
type Group struct {
	Kind Kind `json:"kind"`
	// When is nil unless the kind is Only or Mostly.
	When map[string]rca.Clause `json:"when"`
	// Lead is set if there is such a condition, and the log does not show that it is the cause.
	Lead bool `json:"lead"`
	// Tests is sorted by falling rate, and then by id.
	Tests []Test `json:"tests"`

	evidence float64
}

// Kind says where a group's tests are red.
type Kind string

const (
	// Only means under a condition, and never elsewhere.
	Only Kind = "only"
	// Mostly means far more often under a condition.
	Mostly Kind = "mostly"
	// Everywhere means in every run.
	Everywhere Kind = "everywhere"
	// Flaky means that runs with the same states disagree, and no condition fits.
	Flaky Kind = "flaky"
	// Scattered means that no condition fits, and no repeat shows whether they are flaky.
	Scattered Kind = "scattered"
)

var kinds = []Kind{Only, Mostly, Everywhere, Flaky, Scattered}

// A Test is one that was red.
type Test struct {
	Case string `json:"case"`
	// Red counts the red ones among its Runs. RedThere and RunsThere keep to its group's condition.
	Red       int64 `json:"red"`
	Runs      int64 `json:"runs"`
	RedThere  int64 `json:"red_there"`
	RunsThere int64 `json:"runs_there"`
	Flaky     bool  `json:"flaky"`
	// Message is the commonest of its failures'.
	Message string `json:"message"`
	// Invariants names those that it violated.
	Invariants []string `json:"invariants"`
}

// When returns a lead's clauses as those of a condition.
func When(lead *matrix.Lead) map[string]rca.Clause {
	when := map[string]rca.Clause{}
	for _, clause := range lead.Clauses {
		var c rca.Clause
		c.States, c.Above, c.AtMost = clause.Describe(rca.NotLogged)
		when[clause.Column.Name()] = c
	}
	return when
}

// A sorter makes the Suite of a result.
type sorter struct {
	*Result
	configurations coded.Hashes
	settings       []*logs.Column
	// checked, red and own say of each row whether it has a verdict, whether it violates an
	// invariant, and whether it has one other than Completes.
	checked, red, own []bool
	// violated holds the invariants that each red id violates.
	violated map[string][]*rca.Invariant
	// jobs holds a row of each.
	jobs matrix.Cells
}

// sortTests returns nil for a log that is no suite.
func (r *Result) sortTests() *Suite {
	t := r.Table
	if !t.Suite() {
		return nil
	}
	s := &sorter{Result: r, configurations: matrix.Configurations(t), settings: matrix.Settings(t)}
	s.markRows()

	ran := map[string]bool{}
	rowsOf := map[string][]int{}
	configurations := map[uint64]bool{}
	for row := range t.Rows() {
		id := t.CaseID(row)
		if wasRun, known := ran[id]; !known || s.checked[row] && !wasRun {
			ran[id] = s.checked[row]
		}
		if s.checked[row] && s.violated[id] != nil {
			rowsOf[id] = append(rowsOf[id], row)
		}
		if job := t.Test(row).Job; job != "" {
			s.jobs.Add(matrix.Hash(job), row, 1, false)
			configurations[s.configurations[row]] = true
		}
	}
	suite := &Suite{Tests: len(ran), Jobs: len(s.jobs.List), Configurations: len(configurations), Groups: s.groups(rowsOf)}
	for _, wasRun := range ran {
		if !wasRun {
			suite.Skipped++
		}
	}
	suite.Green = suite.Tests - suite.Skipped - len(rowsOf)
	return suite
}

func (s *sorter) markRows() {
	t := s.Table
	s.checked, s.red, s.own = make([]bool, t.Rows()), make([]bool, t.Rows()), make([]bool, t.Rows())
	s.violated = map[string][]*rca.Invariant{}
	for i := range s.Invariants {
		inv := &s.Invariants[i]
		c := t.Column(inv.Name)
		for row := range c.Rows() {
			verdict := matrix.Verdict(c, row)
			s.checked[row] = s.checked[row] || verdict != logs.NotChecked
			s.own[row] = s.own[row] || inv.Name != logs.Completes
			if verdict != logs.Violated {
				continue
			}
			s.red[row] = true
			if id := t.CaseID(row); !slices.Contains(s.violated[id], inv) {
				s.violated[id] = append(s.violated[id], inv)
			}
		}
	}
}

// groups takes the checked rows of each red id.
func (s *sorter) groups(rowsOf map[string][]int) []Group {
	// Among many flaky tests, some fit a condition by chance. A gain of e^x in likelihood has a
	// chance of at most e^−x, so this leaves about one such test in twenty suites.
	needed := math.Log(float64(len(rowsOf)) / 0.05)
	groups := []Group{}
	place := map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(rowsOf)) {
		own := s.groupOf(id, rowsOf[id], needed)
		key := fmt.Sprint(own.Kind, rca.Condition{When: own.When})
		if at, known := place[key]; known {
			groups[at].Tests = append(groups[at].Tests, own.Tests...)
			groups[at].Lead = groups[at].Lead && own.Lead
			groups[at].evidence = max(groups[at].evidence, own.evidence)
		} else {
			place[key] = len(groups)
			groups = append(groups, own)
		}
	}

	for _, g := range groups {
		slices.SortStableFunc(g.Tests, func(a, b Test) int { return cmp.Compare(b.Red*a.Runs, a.Red*b.Runs) })
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind),
			cmp.Compare(max(b.evidence, 0)*float64(len(b.Tests)), max(a.evidence, 0)*float64(len(a.Tests))),
			len(b.Tests)-len(a.Tests), cmp.Compare(b.evidence, a.evidence))
	})
	return groups
}

// groupOf returns a group of one test.
func (s *sorter) groupOf(id string, rows []int, needed float64) Group {
	t := s.Table
	test := Test{Case: id, Message: s.commonestMessage(rows)}
	for _, inv := range s.violated[id] {
		test.Invariants = append(test.Invariants, inv.Name)
	}
	var cells matrix.Cells
	var jobs matrix.Jobs
	for _, row := range rows {
		jobs.Add(t, s.configurations[row], row, s.red[row])
		cells.Add(s.configurations[row], row, float64(t.Count(row)), s.red[row])
		test.Flaky = test.Flaky || t.Test(row).Flaky
	}
	if !slices.ContainsFunc(rows, func(row int) bool { return s.own[row] }) {
		s.addOtherJobs(&cells, rows)
	}
	for _, cell := range cells.List {
		test.Red += int64(cell.Violated)
		test.Runs += int64(cell.Violated + cell.Held)
	}
	test.Flaky = test.Flaky || len(jobs.Disagree()) > 0

	g := Group{Kind: Scattered}
	lead := matrix.FindLead(s.settings, cells.List, needed)
	switch {
	// That a rerun passed explains a failure better than a condition that merely fits.
	case lead != nil && (!test.Flaky || lead.Evidence > needed):
		g = Group{Kind: Mostly, When: When(lead), Lead: !s.confirms(id, lead), evidence: lead.Evidence}
		for _, cell := range cells.List {
			if lead.Meets(cell.Row) {
				test.RedThere += int64(cell.Violated)
				test.RunsThere += int64(cell.Violated + cell.Held)
			}
		}
		if test.RedThere == test.Red {
			g.Kind = Only
		}
	case test.Flaky:
		g.Kind = Flaky
	case test.Red == test.Runs:
		g.Kind = Everywhere
	}
	g.Tests = []Test{test}
	return g
}

// addOtherJobs counts as green the jobs that lack a failure outside any test, since only a
// package that does not build is listed as such.
func (s *sorter) addOtherJobs(cells *matrix.Cells, rows []int) {
	listed := map[string]bool{}
	for _, row := range rows {
		listed[s.Table.Test(row).Job] = true
	}
	for _, job := range s.jobs.List {
		if !listed[s.Table.Test(job.Row).Job] {
			cells.Add(s.configurations[job.Row], job.Row, 1, false)
		}
	}
}

// confirms reports whether all of a lead's variables are suspects, both over all invariants
// and for one that the test violates.
func (s *sorter) confirms(id string, lead *matrix.Lead) bool {
	overall := s.Suspects()
	own := SuspectIn(s.violated[id])
	return !slices.ContainsFunc(lead.Clauses, func(c matrix.Clause) bool {
		return own[c.Column.Name()] == nil || !slices.Contains(overall, c.Column.Name())
	})
}

func (s *sorter) commonestMessage(rows []int) (commonest string) {
	counts := map[string]int{}
	for _, row := range rows {
		if message := s.Table.Message(row); message != "" {
			counts[message]++
			if cmp.Or(counts[message]-counts[commonest], cmp.Compare(commonest, message)) > 0 {
				commonest = message
			}
		}
	}
	return commonest
}
