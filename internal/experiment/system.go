package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/experiment/change"
	"github.com/mtcause/mtcause/internal/experiment/process"
	"github.com/mtcause/mtcause/internal/experiment/validate"
)

// scratchMark stands, in a command, for a folder that lasts as long as the run.
const scratchMark = "{tmp}"

// system runs the commands of an experiment.
type system struct {
	*Experiment
	supervisor *process.Supervisor
	workers    pool[process.Worker]
	copies     pool[change.Copy]
	// started says that a plain command has run at least once.
	started atomic.Bool
	// slowestEnd is the longest Record.Took of the earlier batches.
	slowestEnd time.Duration
}

// haltError ends the run, whereas any other error only concerns one case.
type haltError struct{ error }

func (h haltError) Unwrap() error { return h.error }

// startSystem runs the experiment's build command, if it has one.
func startSystem(ctx context.Context, e *Experiment) (*system, error) {
	supervisor, err := process.NewSupervisor(e.dir())
	if err != nil {
		return nil, err
	}
	s := &system{Experiment: e, supervisor: supervisor}
	if len(e.file.Build) == 0 {
		return s, nil
	}
	if _, err = s.run(ctx, e.file.Build, nil, 0); err == nil {
		return s, nil
	}
	if _, crashed := errors.AsType[*process.Crash](err); crashed {
		err = fmt.Errorf("%s: the build command failed: %w", e.path, err)
	}
	return nil, errors.Join(err, supervisor.Close())
}

// close stops the workers, and removes the scratch folder. No execution may be running.
func (s *system) close() error {
	var stopping sync.WaitGroup
	for _, w := range s.workers.idle {
		stopping.Go(w.Stop)
	}
	stopping.Wait()
	return s.supervisor.Close()
}

func (s *system) withScratch(command []string) []string {
	args := slices.Clone(command)
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, scratchMark, s.supervisor.Scratch)
	}
	return args
}

// run runs a command. The error is a *process.Crash, or else a haltError.
func (s *system) run(ctx context.Context, command []string, stdin []byte, timeout time.Duration) ([]byte, error) {
	stdout, err := s.supervisor.Run(ctx, s.withScratch(command), stdin, timeout)
	if _, crashed := errors.AsType[*process.Crash](err); err == nil || crashed {
		return stdout, err
	}
	if ctx.Err() != nil {
		return nil, haltError{err}
	}
	return nil, s.cannotStart(command[0], err)
}

func (s *system) cannotStart(program string, err error) error {
	var remedy string
	switch words := strings.Contains(program, " "); {
	case s.Plain() && words:
		remedy = "there is no shell, so give its words apart, or use sh -c"
	case s.Plain():
		remedy = "name an executable on the PATH, or a path such as ./check.sh"
	case words:
		remedy = "there is no shell, so write the command as a list: [program, argument]"
	default:
		remedy = "name a program on the PATH, or a path from this file's folder, such as ./program"
	}
	err = fmt.Errorf("cannot start %q (%w): %s", program, err, remedy)
	if !s.Plain() {
		err = fmt.Errorf("%s: %w", s.path, err)
	}
	return haltError{err}
}

// pipe gives v to a command as JSON, and returns the JSON that it prints.
func (s *system) pipe(ctx context.Context, command []string, v any) (value.Value, error) {
	stdin, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	stdout, err := s.run(ctx, command, append(stdin, '\n'), s.file.Timeout)
	if err != nil {
		return nil, err
	}
	return parsePrinted(stdout)
}

func parsePrinted(stdout []byte) (value.Value, error) {
	printed, err := value.Parse(stdout)
	if err != nil {
		remedy := "print anything else to stderr"
		if notFinite.Match(stdout) {
			remedy = "JSON has no NaN or Infinity, so print null or text for them"
		}
		start := value.Brief(string(stdout))
		reason := fmt.Sprintf("printed %s, which is not one JSON value (%v); %s", start, err, remedy)
		return nil, &process.Crash{Reason: reason}
	}
	return printed, nil
}

// notFinite matches what Python's json module prints for such numbers.
var notFinite = regexp.MustCompile(`(^|[:,\[])\s*(NaN|-?Infinity)\s*($|[,\]}])`)

// Call is what the system under test reads from stdin.
type Call struct {
	Input      value.Value  `json:"input"`
	Components value.Object `json:"components"`
	Factors    value.Object `json:"factors"`
	Seed       int32        `json:"seed"`
}

// reply is what the system under test prints.
type reply struct {
	output              value.Value
	components, factors value.Object
	invariants          map[string]Finding
	// exit and took are set for a plain command, even if that timed out.
	exit *Exit
	took time.Duration
}

// execute runs the system under test once. A reply that breaks the protocol is a
// *process.Crash.
func (s *system) execute(ctx context.Context, call Call) (reply, error) {
	switch {
	case s.Plain():
		return s.runPlain(ctx, call.Components)
	case s.file.Worker:
		return s.askWorker(ctx, call)
	}
	printed, err := s.pipe(ctx, s.file.Command, call)
	if err != nil {
		return reply{}, err
	}
	return s.checkReply(printed)
}

// checkReply is parseReply with a *process.Crash as its error.
func (s *system) checkReply(printed value.Value) (reply, error) {
	r, err := s.parseReply(printed)
	if err != nil {
		return reply{}, &process.Crash{Reason: err.Error()}
	}
	return r, nil
}

func (s *system) parseReply(printed value.Value) (r reply, err error) {
	object, ok := printed.(value.Object)
	if !ok {
		return r, fmt.Errorf(`printed %s: wrap it as {"output": …}`, value.Brief(printed))
	}
	for _, key := range sortedKeys(object) {
		switch v := object[key]; key {
		case "output":
			r.output = v
		case "components":
			r.components, err = s.parseStates(v, aComponent)
		case "factors":
			r.factors, err = s.parseStates(v, aFactor)
		case "invariants":
			r.invariants, err = s.parseVerdicts(v)
		default:
			hint := suggest.Hint(key, []string{"output", "components", "factors", "invariants"})
			err = errors.New("no such key is known" + hint)
		}
		if err != nil {
			return r, fmt.Errorf("printed %q: %w", key, err)
		}
	}
	return r, nil
}

// parseNames reads an object whose keys must be free to name the given role.
func (s *system) parseNames(v value.Value, role string) (value.Object, error) {
	object, ok := v.(value.Object)
	if !ok && v != nil {
		return nil, fmt.Errorf("%s must be an object, with names as keys", value.Brief(v))
	}
	for _, name := range sortedKeys(object) {
		if other, taken := s.roles[name]; taken && other != role {
			return nil, fmt.Errorf("%q is already %s: choose another name", name, other)
		}
		if strings.TrimSpace(name) == "" {
			return nil, errors.New("a name is empty")
		}
	}
	return object, nil
}

func (s *system) parseStates(v value.Value, role string) (value.Object, error) {
	object, err := s.parseNames(v, role)
	for _, name := range sortedKeys(object) {
		if !isScalar(object[name]) {
			return nil, fmt.Errorf("%q is %s: use a word, a number, true or false", name, value.Brief(object[name]))
		}
	}
	return object, err
}

func (s *system) parseVerdicts(v value.Value) (map[string]Finding, error) {
	object, err := s.parseNames(v, "an invariant")
	findings := map[string]Finding{}
	for _, name := range sortedKeys(object) {
		var f Finding
		graded, _ := object[name].(value.Object)
		if degree, ok := value.Number(graded["degree"]); ok {
			f.Outcome = validate.Graded(degree)
		} else if held, ok := object[name].(bool); ok {
			f.Held = &held
		} else if object[name] != nil {
			return nil, fmt.Errorf(`%q is %s: use true, false, null or {"degree": 0.3}`,
				name, value.Brief(object[name]))
		}
		findings[name] = f
	}
	return findings, err
}

func isScalar(v value.Value) bool {
	switch v.(type) {
	case value.List, value.Object:
		return false
	}
	return true
}
