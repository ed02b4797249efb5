package experiment

import (
	"errors"
	"testing"

	"github.com/mtcause/mtcause/internal/experiment/process"
)

// FuzzReply checks that whatever a command or a worker prints is a reply, or costs one case.
func FuzzReply(f *testing.F) {
	f.Add(`{"output":[1,{"a":1e3}],"components":{"c":true},"factors":{"w":0.5},"invariants":{"r":{"degree":0.3},"s":null}}`)
	f.Add(`{"output": NaN}`)
	s := &system{Experiment: &Experiment{roles: map[string]string{"c": aComponent}}}
	f.Fuzz(func(t *testing.T, line string) {
		printed, err := parsePrinted([]byte(line))
		if err == nil {
			_, err = s.checkReply(printed)
		}
		if _, crashed := errors.AsType[*process.Crash](err); err != nil && !crashed {
			t.Errorf("the error would end the run: %v", err)
		}
	})
}
