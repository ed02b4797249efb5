package experiment

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/experiment/process"
)

// askWorker is execute for an experiment whose command stays alive. A worker that gives
// no proper reply is killed, since its next line could not be trusted either.
func (s *system) askWorker(ctx context.Context, call Call) (r reply, err error) {
	line, err := json.Marshal(call)
	if err != nil {
		return r, err
	}
	w := s.workers.take()
	if w != nil && !w.Ready() {
		w.Kill()
		w = nil
	}
	used := w != nil
	if !used {
		if w, err = s.supervisor.StartWorker(s.withScratch(s.file.Command)); err != nil {
			return r, s.cannotStart(s.file.Command[0], err)
		}
	}
	answer, err := w.Ask(ctx, append(line, '\n'), s.file.Timeout)
	var printed value.Value
	if err == nil {
		printed, err = parsePrinted(answer)
	}
	if err == nil {
		r, err = s.checkReply(printed)
	}
	if err == nil {
		s.workers.put(w)
		return r, nil
	}
	w.Kill()
	switch {
	case ctx.Err() != nil:
		return r, haltError{ctx.Err()}
	case used && errors.Is(err, process.ErrRetired): // it left after its last reply, which is not this case's fault
		return s.askWorker(ctx, call)
	}
	return r, err
}
