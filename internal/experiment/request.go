package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/logs"
)

// Previous, as Request.SameInputAs, means the case just before.
const Previous = "previous"

// Request asks for one case. The zero value asks for a random one.
type Request struct {
	// Setting holds the states to fix, in any spelling. The others are those of
	// the case that SameInputAs names, or else are drawn from the mix.
	Setting
	// SameInputAs is the id of an earlier case, or Previous. The new case gets
	// that one's source input and follow-ups, but its own seeds.
	SameInputAs string `json:"same_input_as,omitempty"`
	Reason      string `json:"reason,omitempty"`
	// Aside keeps the case in the journal and out of the log, which then stays a
	// sample of the mix. A plan file cannot ask for it.
	Aside bool `json:"aside,omitempty"`

	// place is the file and line that the request came from, if any.
	place string
}

// answers reports whether a record has the states that a request asks for.
func (r *Run) answers(record Record, request Request) bool {
	asked, err := r.maker.mix.respell(request.Setting)
	if err != nil || record.Aside != request.Aside {
		return false
	}
	got := record.Chosen.with(asked)
	return maps.Equal(got.Components, record.Chosen.Components) && maps.Equal(got.Factors, record.Chosen.Factors)
}

// with returns a copy of the setting with some states changed.
func (s Setting) with(changes Setting) Setting {
	merge := func(old, changes map[string]string) map[string]string {
		merged := map[string]string{}
		maps.Copy(merged, old)
		maps.Copy(merged, changes)
		return merged
	}
	return Setting{merge(s.Components, changes.Components), merge(s.Factors, changes.Factors)}
}

// design settles the states of the next cases, so that a bad request is found
// before anything runs.
func (r *Run) design(batch string, requests []Request) (designs []design, _ error) {
	for _, request := range requests {
		d, err := r.designOne(request, designs)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(request.place, r.maker.path), err)
		}
		d.Batch = batch
		designs = append(designs, d)
	}
	return designs, nil
}

// designOne designs the case that follows the log's and the pending ones.
func (r *Run) designOne(request Request, pending []design) (d design, err error) {
	number := len(r.records) + len(pending) + 1
	d = design{Number: number, Reason: request.Reason, Aside: request.Aside, Origin: origin{Case: number}}
	if request.SameInputAs != "" {
		like := caseNumber(request.SameInputAs)
		if request.SameInputAs == Previous {
			like = number - 1
		}
		switch {
		case like < 1 || like >= number:
			return d, fmt.Errorf("same_input_as is %q, but the log has no such case: give an id such as c1, or %q",
				request.SameInputAs, Previous)
		case like <= len(r.records):
			request.Setting = r.records[like-1].Chosen.with(request.Setting)
		default:
			request.Setting = pending[like-1-len(r.records)].Chosen.with(request.Setting)
		}
		d.Origin.Case = like
	}
	d.Chosen, err = r.maker.mix.Complete(request.Setting, r.maker.stream(number, "mix", 0))
	return d, err
}

// caseNumber returns the number in a case's id, or 0.
func caseNumber(id string) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(id, "c"))
	return number
}

// Plan is the content of a plan file.
type Plan struct {
	// Name depends only on the requests, and suits Run.Batch.
	Name     string
	Requests []Request
	// Reordered says that lines name cases of a log, whose inputs they do not hold.
	Reordered bool
}

// ReadPlan reads JSON lines of `components`, `factors`, `reason` and
// `same_input_as`. As in a log, `components` may list the names that run.
func (e *Experiment) ReadPlan(r io.Reader, name string) (*Plan, error) {
	var plan Plan
	err := value.ReadLines(r, name, func(line int, v value.Value) error {
		request, err := e.parseRequest(v)
		if object, ok := v.(value.Object); ok && object["case"] != nil && request.SameInputAs == "" {
			plan.Reordered = true
		}
		request.place = fmt.Sprintf("%s:%d", name, line)
		plan.Requests = append(plan.Requests, request)
		if len(plan.Requests) > MaxCases {
			return errors.New("more than a million cases: split the plan")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	sum, err := digest(plan.Requests)
	plan.Name = "plan " + sum
	return &plan, err
}

// PlannedKeys are the keys of a planned case. A line may also state its version.
var PlannedKeys = []string{"components", "factors", "reason", "same_input_as", "case", "path", "labels"}

func (e *Experiment) parseRequest(line value.Value) (r Request, err error) {
	object, ok := line.(value.Object)
	if !ok {
		return r, fmt.Errorf(`%s is no JSON object: write one on each line, such as {"components":{"cache":"ok"}}`, value.Brief(line))
	}
	for _, key := range sortedKeys(object) {
		switch v := object[key]; {
		case v == nil, key == "case", key == "path", key == "labels":
			// These only tell people where the planned case came from.
		case key == "components":
			r.Components, err = parseChoices(key, e.switchedOn(v))
		case key == "factors":
			r.Factors, err = parseChoices(key, v)
		case key == "reason":
			r.Reason = value.Text(v)
		case key == "same_input_as":
			r.SameInputAs = value.Text(v)
		case key != "version":
			err = fmt.Errorf("unknown key %q%s", key, suggest.Hint(key, append(slices.Clip(PlannedKeys), "version")))
		case v != 1:
			err = fmt.Errorf("version %s is not known: upgrade mtcause", value.Brief(v))
		}
		if err != nil {
			return r, err
		}
	}
	r.Setting, err = e.mix.respell(r.Setting)
	return r, err
}

// switchedOn turns a list of names into states: those run, and every other
// component that can be skipped is. Anything else is returned as it is.
func (e *Experiment) switchedOn(v value.Value) value.Value {
	names, ok := v.(value.List)
	if !ok {
		return v
	}
	states := value.Object{}
	for _, c := range e.mix.Components {
		if c.Find(logs.Skipped) >= 0 {
			states[c.Name] = logs.Skipped
		}
	}
	for _, name := range names {
		states[value.Text(name)] = logs.OK
	}
	return states
}

func parseChoices(key string, v value.Value) (map[string]string, error) {
	object, ok := v.(value.Object)
	if !ok {
		return nil, fmt.Errorf("%s is %s: give an object of names and states", key, value.Brief(v))
	}
	choices := map[string]string{}
	for name, state := range object {
		if state != nil {
			choices[name] = value.Text(state)
		}
	}
	return choices, nil
}
