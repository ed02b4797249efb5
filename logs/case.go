package logs

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// A Case is one test: what ran, on what, and the verdicts. All fields are optional.
type Case struct {
	// ID names the case, and Input the source input, if several cases reuse it.
	ID, Input string
	// Count is the number of equal cases that this one stands for; 0 means 1.
	Count int64
	// Time is when the case ran: an [Instant], or a build [Number].
	Time Value
	// Executions lists the ids of the case's executions.
	Executions []string

	Factors map[string]Value
	// Components maps a name to Skipped, OK, Failed or a variant, or to "" if its
	// state was not logged. A component that is left out was skipped.
	Components map[string]string
	// After maps a component to those whose output it used.
	After      map[string][]string
	Invariants map[string]Verdict
	// Degrees holds the invariants whose verdict is a degree of violation.
	Degrees map[string]float64

	// Covered maps each unit of code that ran, usually "path#function", to the
	// lines that ran in it, if they are known.
	Covered map[string][]int
	// Stack lists the frames of a failure, innermost first, each as a unit or as "unit:line".
	Stack []string
	// Message is what the failure said.
	Message string

	// Test is set for a case that comes from a test runner's report. A log has no key
	// for it, so a [Writer] leaves it out.
	Test *Test
}

// A Value is the value of a factor. The zero Value is "not logged".
type Value struct {
	kind kind
	text string
}

// Text returns a named value.
func Text(s string) Value { return Value{word, s} }

// Bool returns the named value "true" or "false".
func Bool(b bool) Value { return Text(strconv.FormatBool(b)) }

// Number returns a numeric value. NaN and the infinities are "not logged".
func Number(x float64) Value {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Value{}
	}
	return Value{number, vocabulary.FormatNumber(x)}
}

// Instant returns the value of a point in time, for [Case.Time].
func Instant(t time.Time) Value { return Text(t.Format(time.RFC3339Nano)) }

// String returns the value as text, or "" if it is not logged.
func (v Value) String() string { return v.text }

// Check returns Held if ok is true, and otherwise Violated.
func Check(ok bool) Verdict {
	if ok {
		return Held
	}
	return Violated
}

// fill turns the case into a record.
func (c *Case) fill(r *record, l *lexicon) error {
	if c.Test != nil {
		r.test = c.Test
	}
	if c.ID != "" {
		r.id = []byte(c.ID)
	}
	if c.Input != "" {
		r.input = []byte(c.Input)
	}
	if c.Count != 0 {
		if err := r.setCount(strconv.FormatInt(c.Count, 10)); err != nil {
			return err
		}
	}
	if c.Time.kind != absent {
		when, err := l.field(timeKey, "time").time(c.Time.text)
		if err != nil {
			return err
		}
		r.cells = append(r.cells, when)
	}
	for _, id := range c.Executions {
		r.addExecution([]byte(id))
	}
	for name, value := range c.Factors {
		if f := l.field(section(Factor), name); value.kind == number {
			r.cells = append(r.cells, f.numeral(value.text))
		} else {
			r.cells = append(r.cells, f.quoted(value.text))
		}
	}
	for name, state := range c.Components {
		r.cells = append(r.cells, l.field(section(Component), name).quoted(state))
	}
	for name, sources := range c.After {
		for _, source := range sources {
			r.after = append(r.after, fieldArrow{l.field(section(Component), source), l.field(section(Component), name)})
		}
	}
	if err := c.fillCode(&r.code, l); err != nil {
		return err
	}
	return c.fillVerdicts(r, l)
}

func (c *Case) fillVerdicts(r *record, l *lexicon) error {
	for name, verdict := range c.Invariants {
		r.cells = append(r.cells, l.field(section(Invariant), name).word(string(verdict)))
	}
	for name, degree := range c.Degrees {
		if math.IsNaN(degree) || math.IsInf(degree, 0) {
			return fmt.Errorf("the degree of %s is %v; give a finite number, or a verdict", quote(name), degree)
		}
		graded, err := l.field(section(Invariant), name).graded(degree)
		if err != nil {
			return err
		}
		r.cells = append(r.cells, graded)
	}
	return nil
}

// graded is the cell of a degree, which only an invariant can have.
func (f *field) graded(x float64) (cell, error) {
	if f.role != Invariant && !f.ignored {
		return cell{}, errors.New(quote(f.name) + " has a degree, but is " + f.role.withArticle() + "; only invariants have degrees")
	}
	return f.degree(x), nil
}
