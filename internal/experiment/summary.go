package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/wording"
)

// Summary describes all cases of a log, those of earlier runs too.
type Summary struct {
	Version int    `json:"version"`
	Log     string `json:"log"`
	// Cases counts the cases in the log, Dropped those that the filter kept out,
	// and Aside those that were asked to stay out. Resumed counts those of all
	// three kinds that earlier runs had finished.
	Cases      int `json:"cases"`
	Dropped    int `json:"dropped"`
	Aside      int `json:"aside"`
	Resumed    int `json:"resumed"`
	Crashed    int `json:"crashed"`
	TimedOut   int `json:"timed_out"`
	Executions int `json:"executions"`
	// Relations is sorted by the violations found, most first.
	Relations []RelationSummary `json:"relations"`
	// Own holds the violations of each invariant that the program checks itself.
	Own      map[string]int `json:"own_invariants"`
	Problems []Problem      `json:"problems"`
	// Warnings holds what is probably a mistake in the experiment.
	Warnings []string `json:"warnings"`
}

// RelationSummary says how useful a relation was.
type RelationSummary struct {
	Name       string `json:"name"`
	Checked    int    `json:"checked"`
	Violations int    `json:"violations"`
	// Only counts the violations in cases where no other relation had one.
	Only int `json:"only"`
	// Missed counts the cases that missed its precondition, and TooFew those whose
	// samples were too small for its test.
	Missed int `json:"missed"`
	TooFew int `json:"too_few"`
	// ByChance is the most false alarms to expect of a stochastic test.
	ByChance *float64 `json:"by_chance"`
	// Executions and Distance are means over the checked cases.
	Executions *float64 `json:"executions_per_case"`
	Distance   *float64 `json:"mean_distance"`
	// Example is the id of the first case that violated it.
	Example *string `json:"example"`
}

// Problem counts the cases with one kind of trouble, and quotes the first.
type Problem struct {
	Where   string `json:"where"`
	Cases   int    `json:"cases"`
	Case    string `json:"case"`
	Message string `json:"message"`
	// total is the number of cases that could have had the problem.
	total int
}

// Summary describes the log so far.
func (r *Run) Summary() *Summary {
	s := &Summary{
		Version: 1, Log: r.store.log.Name(), Resumed: r.resumed,
		Relations: []RelationSummary{}, Problems: []Problem{}, Warnings: append([]string{}, r.maker.warnings...),
	}
	var kept []Record
	for _, record := range r.records {
		s.Executions += record.Executions
		switch {
		case record.Dropped:
			s.Dropped++
			continue
		case record.Aside:
			s.Aside++
			continue
		case record.Crash != nil && record.Crash.TimedOut:
			s.TimedOut++
		case record.Crash != nil:
			s.Crashed++
		}
		kept = append(kept, record)
	}
	s.Cases = len(kept)
	s.Own = r.ownViolations(kept)
	s.addProblem("an expression on the input", r.records, func(r Record) string { return r.Problem })
	executed := slices.DeleteFunc(slices.Clone(r.records), func(r Record) bool { return r.Dropped })
	s.addProblem("the command", executed, func(r Record) string {
		if r.Crash == nil {
			return ""
		}
		return r.Crash.Error()
	})
	for _, relation := range r.maker.relations {
		s.Relations = append(s.Relations, r.summarizeRelation(relation, kept))
		reached := slices.DeleteFunc(slices.Clone(executed), func(r Record) bool {
			f := r.Invariants[relation.name]
			return f.Held == nil && f.Problem == ""
		})
		s.addProblem("relation "+relation.name, reached, func(r Record) string {
			return r.Invariants[relation.name].Problem
		})
	}
	slices.SortStableFunc(s.Relations, func(a, b RelationSummary) int {
		return cmp.Or(b.Violations-a.Violations, b.Only-a.Only)
	})
	return s
}

// ownViolations counts the violations of each invariant that the experiment does not
// declare. One that always held is listed with 0.
func (r *Run) ownViolations(records []Record) map[string]int {
	counts := map[string]int{}
	for _, record := range records {
		for name, f := range record.Invariants {
			if _, declared := r.maker.roles[name]; declared {
				continue
			}
			n := counts[name]
			if f.Violated() {
				n++
			}
			counts[name] = n
		}
	}
	return counts
}

// addProblem adds a Problem if message finds one in any of the records.
func (s *Summary) addProblem(where string, records []Record, message func(Record) string) {
	p := Problem{Where: where, total: len(records)}
	for _, r := range records {
		if m := message(r); m != "" {
			p.Cases++
			p.Case = cmp.Or(p.Case, r.ID())
			p.Message = cmp.Or(p.Message, m)
		}
	}
	if p.Cases > 0 {
		s.Problems = append(s.Problems, p)
	}
}

func (r *Run) summarizeRelation(of *relation, records []Record) RelationSummary {
	s := RelationSummary{Name: of.name}
	var executions, distance float64
	for _, record := range records {
		f := record.Invariants[of.name]
		switch {
		case f.Held != nil:
			s.Checked++
			executions += float64(f.Executions)
			distance += f.Distance
		case f.Missed:
			s.Missed++
		case f.Test != nil && f.Problem == "":
			s.TooFew++
		}
		if !f.Violated() {
			continue
		}
		s.Violations++
		s.Example = cmp.Or(s.Example, new(record.ID()))
		alsoViolated := func(other *relation) bool { return other != of && record.Invariants[other.name].Violated() }
		if !slices.ContainsFunc(r.maker.relations, alsoViolated) {
			s.Only++
		}
	}
	if n := float64(s.Checked); n > 0 {
		s.Executions = new(executions / n)
		s.Distance = new(distance / n)
	}
	if level := of.Check.FalseAlarms(); level > 0 {
		s.ByChance = new(level * float64(s.Checked))
	}
	return s
}

// Broken returns an error if something failed in every case that reached it. That
// points to a mistake in the experiment, not to a bug that analysis could find.
func (s *Summary) Broken() error {
	for _, p := range s.Problems {
		if p.Cases == p.total {
			return fmt.Errorf("%s failed in every case, first in %s: %s; mend that, then run again with --restart",
				p.Where, p.Case, p.Message)
		}
	}
	if s.Cases+s.Aside == 0 {
		return fmt.Errorf("the filter dropped all %s: loosen it, then run again with --restart",
			wording.Counted(s.Dropped, "case"))
	}
	return nil
}
