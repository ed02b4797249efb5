package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/base/yamlfile"
	"github.com/mtcause/mtcause/internal/experiment/change"
)

// Passes is the invariant of a plain command: it exits with 0.
const Passes = "passes"

// onMark stands, in a plain command, for the switches that are on, and onVariable holds
// them in its environment.
const (
	onMark     = "on"
	onVariable = "MTCAUSE_ON"
)

// Command is a plain command: one that knows nothing of mtcause, and whose exit code is
// its verdict. Its JSON form is part of a journal's fingerprint.
type Command struct {
	Args []string
	// Either Varied or Change says what differs between cases.
	Varied  []Varied
	Change  *change.Change
	Timeout time.Duration `json:"-"`
	// LeastWait, if set, lets a mix of hunks be given up before Timeout, but not before this.
	LeastWait time.Duration `json:"-"`
}

// Varied is a switch or, if it has variants, a setting.
type Varied struct {
	Name     string
	Variants []string
}

// ForCommand returns the experiment that varies a plain command.
func ForCommand(c Command) (*Experiment, error) {
	e := &Experiment{Cases: defaultCases, Seed: 1, plain: &c}
	e.file = file{Command: c.Args, Timeout: c.Timeout, Cases: e.Cases, Components: map[string]states{}}
	if err := c.check(); err != nil {
		return nil, err
	}
	isSwitch := states{value.List{false, true}, []float64{1, 1}}
	for _, v := range c.Varied {
		var variants states
		for _, variant := range v.Variants {
			variants.Values = append(variants.Values, variant)
			variants.Weights = append(variants.Weights, 1)
		}
		if e.file.Components[v.Name] = variants; v.Variants == nil {
			e.file.Components[v.Name] = isSwitch
		}
	}
	if c.Change != nil {
		for _, h := range c.Change.Hunks {
			e.file.Components[h.Name] = isSwitch
		}
	}
	return e, e.compile(yamlfile.Named("--vary"))
}

// Plain reports whether the experiment is that of a plain command.
func (e *Experiment) Plain() bool { return e.plain != nil }

// Change returns the change whose hunks the experiment switches, or nil.
func (e *Experiment) Change() *change.Change {
	if e.plain == nil {
		return nil
	}
	return e.plain.Change
}

var (
	// mark matches {NAME}, and also the ${NAME} of a script, which is left alone.
	mark       = regexp.MustCompile(`\$?\{[^{}]+\}`)
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// marks returns the names that the arguments have in braces.
func (c *Command) marks() (names []string) {
	for _, arg := range c.Args {
		for _, m := range mark.FindAllString(arg, -1) {
			if m[0] != '$' {
				names = append(names, m[1:len(m)-1])
			}
		}
	}
	return names
}

// check makes sure that whatever is varied can reach the command.
func (c *Command) check() error {
	marks := c.marks()
	if c.Args[0] == "{"+onMark+"}" {
		return errors.New("the command begins with {on}: name the program first")
	}
	for _, v := range c.Varied {
		misspelt := slices.IndexFunc(marks, func(m string) bool {
			known := slices.ContainsFunc(c.Varied, func(other Varied) bool { return other.Name == m })
			return !known && m != onMark && suggest.Hint(m, []string{v.Name}) != ""
		})
		switch {
		case v.Name == onMark || v.Name == Passes || "{"+v.Name+"}" == scratchMark:
			return fmt.Errorf("--vary: the name %q has a meaning of its own: choose another", v.Name)
		case len(v.Variants) == 1:
			return fmt.Errorf("--vary %s=%s gives %[1]s one variant, so nothing varies: list several, as in --vary NAME=-std=c99,-std=c11",
				v.Name, v.Variants[0])
		case v.Variants == nil || slices.Contains(marks, v.Name):
		case misspelt >= 0:
			return fmt.Errorf("the command has {%s}, which no --vary names; did you mean {%s}?", marks[misspelt], v.Name)
		case !identifier.MatchString(v.Name):
			return fmt.Errorf("--vary %s: its variant would not reach the command: put {%[1]s} in an argument", v.Name)
		}
	}
	return nil
}

// expand returns the arguments and the environment of a case. A state is put in once,
// as it is: no mark within it counts.
func (c *Command) expand(chosen value.Object, scratch string) (args, env []string) {
	var on []string
	texts := map[string]string{strings.Trim(scratchMark, "{}"): scratch}
	for _, v := range c.Varied {
		switch state := chosen[v.Name]; state {
		case true:
			on = append(on, v.Name)
			texts[v.Name] = "1"
		case false:
			texts[v.Name] = ""
		default:
			texts[v.Name] = value.Text(state)
		}
		// A switch that is off is not set, unless this program's own environment sets it.
		if identifier.MatchString(v.Name) && cmp.Or(texts[v.Name], os.Getenv(v.Name)) != "" {
			env = append(env, v.Name+"="+texts[v.Name])
		}
	}
	texts[onMark] = strings.Join(on, " ")
	env = append(env, onVariable+"="+texts[onMark])
	for _, arg := range c.Args {
		if arg == "{"+onMark+"}" {
			args = append(args, on...)
			continue
		}
		args = append(args, mark.ReplaceAllStringFunc(arg, func(m string) string {
			if text, known := texts[m[1:len(m)-1]]; known && m[0] != '$' {
				return text
			}
			return m
		}))
	}
	return args, env
}

// CommandLine returns the words that run a case of a plain command by hand. They set only
// those variables of the environment whose states the arguments do not carry.
func (e *Experiment) CommandLine(s Setting) []string {
	chosen, _ := e.mix.values(s)
	args, env := e.plain.expand(chosen, os.TempDir())
	marks := e.plain.marks()
	env = slices.DeleteFunc(env, func(entry string) bool {
		name, text, _ := strings.Cut(entry, "=")
		_, isSwitch := chosen[name].(bool)
		if name == onVariable {
			return text == "" || slices.Contains(marks, onMark)
		}
		return slices.Contains(marks, name) || isSwitch && slices.Contains(marks, onMark)
	})
	if len(env) == 0 {
		return args
	}
	return slices.Concat([]string{"env"}, env, args)
}
