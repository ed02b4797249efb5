package decide

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/logs"
)

// PlannedSuffix, added to a log's path, gives the path of the log of the cases
// that the loop chose.
const PlannedSuffix = ".planned"

// IsRunFile reports whether a path is that of a run's log, or of a file that goes with one.
func IsRunFile(path string) bool {
	return experiment.HasJournal(strings.TrimSuffix(strings.TrimSuffix(path, PlannedSuffix), experiment.JournalSuffix))
}

// writePlanned writes the cases that stayed aside from a log.
func writePlanned(log string, records []experiment.Record) error {
	return atomicfile.Write(log+PlannedSuffix, func(w io.Writer) error {
		planned := logs.NewWriter(w)
		for _, r := range records {
			if r.Aside && !r.Dropped {
				if err := planned.Write(r.Case()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// DropStalePlanned removes the planned cases of a log that has none, as after a restart.
func DropStalePlanned(s *experiment.Summary) error {
	if s.Aside > 0 {
		return nil
	}
	if err := os.Remove(s.Log + PlannedSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// LogWarnings tells whoever analyses the logs of a closed loop which mix they hold.
func LogWarnings(paths []string) (warnings warning.List) {
	for _, path := range paths {
		planned := path + PlannedSuffix
		if strings.HasSuffix(path, ".jsonl"+PlannedSuffix) || strings.HasSuffix(path, ".ndjson"+PlannedSuffix) {
			warnings.Add("planned-mix", []string{path}, "The closed loop chose the cases of %s, so these rates "+
				"and shares are not those of the experiment's mix. Leave it out to get those.", path)
		} else if info, err := os.Stat(planned); err == nil && info.Size() > 0 && !slices.Contains(paths, planned) {
			warnings.Add(warning.PlannedAside, []string{planned}, "These are only the closed loop's draws, "+
				"which are random cases. For what all its cases show, give %s too, or repeat the `run --until-decided` command. "+
				"For more draws, use `run --cases`.", planned)
		}
	}
	return warnings
}
