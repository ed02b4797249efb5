package experiment

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mtcause/mtcause/logs"
)

// JournalSuffix, added to a log's path, gives the path of its journal.
const JournalSuffix = ".journal"

// header is the first line of a journal. Each later line is a Record.
type header struct {
	Version    int    `json:"version"`
	Experiment string `json:"experiment"`
	Seed       uint64 `json:"seed"`
}

// store is a log and its journal. A case goes to the journal first, and its line
// in the log follows from its record. So after a kill the journal's whole lines
// are the truth, and the log is a prefix of what they give.
type store struct {
	log, journal *os.File
	// fresh is the header of a log that starts over. What the files hold stays
	// until a case replaces it, so that a run that cannot start loses nothing.
	fresh *header
}

const startOver = "add --restart to discard its cases, or choose another -o"

// openStore opens a log for appending, and returns the records it has so far.
func openStore(path string, want header, restart bool) (_ *store, records []Record, err error) {
	_, err = os.Stat(path)
	deleted := errors.Is(err, fs.ErrNotExist)
	if hasContent(path) && !hasContent(path+JournalSuffix) {
		return nil, nil, fmt.Errorf("%s exists but %[1]s%s does not, so it cannot be resumed: move it away, or choose another -o", path, JournalSuffix)
	}
	s := &store{}
	if s.log, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, nil, err
	}
	switch s.journal, err = os.OpenFile(path+JournalSuffix, os.O_RDWR|os.O_CREATE, 0o666); {
	case err != nil:
	case lockedByOther(s.journal):
		err = fmt.Errorf("%s: another run is writing this log: wait for it, or choose another -o", path)
	case deleted: // to delete a log is to start over
		err = s.cutJournal(0)
	case !restart:
		records, err = s.resume(want)
	}
	if err != nil {
		s.log.Close()
		s.journal.Close()
		return nil, nil, err
	}
	if len(records) == 0 {
		s.fresh = &want
	}
	return s, records, nil
}

// HasJournal reports whether a path is that of a log which a run has written.
func HasJournal(log string) bool {
	f, err := os.Open(log + JournalSuffix)
	if err != nil {
		return false
	}
	defer f.Close()
	var h header
	return json.NewDecoder(f).Decode(&h) == nil && h.Version > 0 && h.Experiment != ""
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// reset empties both files and writes the header, if the log is to start over.
func (s *store) reset() error {
	if s.fresh == nil {
		return nil
	}
	h := *s.fresh
	s.fresh = nil
	// Windows cannot truncate through a handle that appends.
	if err := os.Truncate(s.log.Name(), 0); err != nil {
		return err
	}
	if err := s.cutJournal(0); err != nil {
		return err
	}
	return json.NewEncoder(s.journal).Encode(h)
}

func (s *store) cutJournal(size int64) error {
	if err := s.journal.Truncate(size); err != nil {
		return err
	}
	_, err := s.journal.Seek(size, io.SeekStart)
	return err
}

// resume drops a torn line from the journal, and completes the log from it.
func (s *store) resume(want header) (records []Record, _ error) {
	logged, err := io.ReadAll(s.log)
	if err != nil {
		return nil, err
	}
	var whole bytes.Buffer
	got, size, err := readJournal(s.journal, func(r Record) error {
		records = append(records, r.withoutInputs())
		return writeCase(&whole, r)
	})
	switch path := s.log.Name(); {
	case err != nil:
		return nil, fmt.Errorf("%w; %s", err, startOver)
	case !bytes.HasPrefix(whole.Bytes(), logged):
		return nil, fmt.Errorf("%s has changed since it was written: %s", path, startOver)
	case len(records) == 0:
		return nil, nil
	case got.Seed != want.Seed:
		return nil, fmt.Errorf("%s was run with seed %d, not %d: %s", path, got.Seed, want.Seed, startOver)
	case got != want:
		return nil, fmt.Errorf("the experiment has changed since %s was begun: %s", path, startOver)
	}
	if err := s.cutJournal(size); err != nil {
		return nil, err
	}
	_, err = s.log.Write(whole.Bytes()[len(logged):])
	return records, err
}

// readJournal passes on each record, and returns the size of the whole lines.
func readJournal(f *os.File, each func(Record) error) (h header, size int64, _ error) {
	lines := bufio.NewReader(f)
	for number := 0; ; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return h, size, nil
		} else if err != nil {
			return h, size, err
		}
		size += int64(len(line))
		if number == 0 {
			err = readHeader(line, &h)
		} else {
			err = readRecord(line, number, each)
		}
		if err != nil {
			return h, size, fmt.Errorf("%s:%d: %w", f.Name(), number+1, err)
		}
	}
}

func readHeader(line []byte, h *header) error {
	if json.Unmarshal(line, h) != nil || h.Version == 0 {
		return errors.New("this is no journal of `mtcause run`")
	}
	if h.Version != 1 {
		return fmt.Errorf("version %d is not known: upgrade mtcause", h.Version)
	}
	return nil
}

func readRecord(line []byte, number int, each func(Record) error) error {
	var r Record
	err := json.Unmarshal(line, &r)
	if err != nil || r.Number != number || !r.Origin.possibleFor(number) {
		return errors.New("this line is damaged")
	}
	return each(r)
}

func writeCase(w io.Writer, r Record) error {
	if r.Dropped || r.Aside {
		return nil
	}
	return logs.NewWriter(w).Write(r.Case())
}

func (s *store) append(r Record) error {
	// The line is made first, so that the journal never gets a case that no log can hold.
	var line bytes.Buffer
	if err := writeCase(&line, r); err != nil {
		return err
	}
	if err := s.reset(); err != nil {
		return err
	}
	if err := json.NewEncoder(s.journal).Encode(r); err != nil {
		return err
	}
	_, err := line.WriteTo(s.log)
	return err
}

// close leaves no files behind if no case was ever written.
func (s *store) close() error {
	err := errors.Join(s.log.Close(), s.journal.Close())
	if err == nil && !hasContent(s.journal.Name()) && !hasContent(s.log.Name()) {
		err = errors.Join(os.Remove(s.log.Name()), os.Remove(s.journal.Name()))
	}
	return err
}
