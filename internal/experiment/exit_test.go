package experiment

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/mtcause/mtcause/internal/experiment/change"
	"github.com/mtcause/mtcause/logs"
)

// The run is opened anew for each case, so the limit must come from the journal.
func TestAMixThatHangsIsLeftUnjudged(t *testing.T) {
	for _, program := range []string{"sh", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs " + program)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	log := filepath.Join(t.TempDir(), "log.jsonl")
	t.Chdir(t.TempDir())
	must(t, exec.Command("sh", "-c", "unset GIT_DIR GIT_INDEX_FILE; git init -q && "+
		"git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m Start && touch a b").Run())
	c, err := change.Read(t.Context(), change.Options{Revision: "HEAD"})
	must(t, err)
	e, err := ForCommand(Command{
		Args:   []string{"sh", "-c", "test -e a || exit 0; test -e b || sleep 600; exit 1"},
		Change: c, Timeout: time.Minute, LeastWait: time.Millisecond,
	})
	must(t, err)
	for _, mix := range []struct {
		a, b string
		code int
	}{{logs.OK, logs.OK, 1}, {logs.Skipped, logs.Skipped, 0}, {logs.OK, logs.Skipped, cannotJudge}} {
		run, err := Open(e, log, Options{Jobs: 1})
		must(t, err)
		request := Request{Setting: Setting{Components: map[string]string{"a:1": mix.a, "b:1": mix.b}}}
		records, err := run.Batch(t.Context(), mix.a+mix.b, []Request{request})
		must(t, err)
		must(t, run.Close())
		if r := records[0]; r.Exit.Code != mix.code || (r.Invariants[Passes].Held == nil) != (mix.code == cannotJudge) {
			t.Errorf("%v: got %+v and %+v", mix, r.Exit, r.Invariants[Passes])
		}
	}
}
