package gosuite

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/experiment/process"
)

// A binary is one package's tests, and how the go command would have run them.
type binary struct {
	Path string
	Args []string
	Dir  string
	// SearchPath is PATH, which the go command extends by its own folder.
	SearchPath string
	// pkg is the import path.
	pkg string
}

// keepWord, as this program's first argument, makes it the -exec of `go test`.
const keepWord = "mtcause-keep-test-binary"

// That copy must not get as far as main, whichever program this package is part of.
func init() {
	if len(os.Args) < 4 || os.Args[1] != keepWord {
		return
	}
	if err := keep(os.Args[2], os.Args[3], os.Args[4:]); err != nil {
		fmt.Fprintln(os.Stderr, "mtcause:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// keep saves a test binary, which the go command is about to remove, in a new
// folder within parent.
func keep(parent, path string, args []string) error {
	folder, err := os.MkdirTemp(parent, "")
	if err != nil {
		return err
	}
	b := binary{Path: filepath.Join(folder, filepath.Base(path)), Args: args, SearchPath: os.Getenv("PATH")}
	if b.Dir, err = os.Getwd(); err != nil {
		return err
	}
	// GOTMPDIR has put it on the same file system.
	if err := os.Link(path, b.Path); err != nil {
		return err
	}
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "binary.json"), data, 0o600)
}

// build has the user's own command build every test binary with coverage of the
// whole module, and keeps them instead of running them.
func (s *Suite) build(ctx context.Context) ([]*binary, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	kept, err := os.MkdirTemp(s.Supervisor.Scratch, "binaries")
	if err != nil {
		return nil, err
	}
	overlay, err := writeOverlay(s.source.modules, s.Supervisor.Scratch)
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, m := range s.source.modules {
		patterns = append(patterns, m.Path+"/...")
	}
	args := []string{
		"test", "-count=1", "-coverpkg=" + strings.Join(patterns, ","), "-overlay=" + overlay,
		fmt.Sprintf(`-exec="%s" %s "%s"`, self, keepWord, kept),
	}
	_, stop := s.Progress("building")
	_, err = s.goCommand(ctx, append(args, s.command.args...)...)
	stop()
	if err != nil {
		return nil, s.explain(err, "the suite does not build; mend what go test reports above")
	}
	return s.readBinaries(kept)
}

func (s *Suite) readBinaries(kept string) ([]*binary, error) {
	folders, err := os.ReadDir(kept)
	if err != nil {
		return nil, err
	}
	binaries := make([]*binary, len(folders))
	for i, folder := range folders {
		data, err := os.ReadFile(filepath.Join(kept, folder.Name(), "binary.json"))
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &binaries[i]); err != nil {
			return nil, err
		}
		binaries[i].pkg = s.source.importPath(binaries[i].Dir)
	}
	slices.SortFunc(binaries, func(a, b *binary) int { return cmp.Compare(a.pkg, b.pkg) })
	return binaries, nil
}

// prepare finds the main modules, of which a workspace has several, and test2json.
func (s *Suite) prepare(ctx context.Context) error {
	const noModule = "go test needs a module here; run it in a folder with a go.mod, or below one"
	listed, err := s.goCommand(ctx, "list", "-m", "-json=Path,Dir")
	if err != nil {
		return s.explain(err, noModule)
	}
	var modules []module
	for d := json.NewDecoder(bytes.NewReader(listed)); d.More(); {
		var m module
		if err := d.Decode(&m); err != nil {
			return err
		}
		if m.Dir == "" {
			return errors.New(noModule)
		}
		modules = append(modules, m)
	}
	if s.source, err = newSource(modules); err != nil {
		return err
	}
	tool, err := s.goCommand(ctx, "tool", "-n", "test2json")
	s.test2json = strings.TrimSpace(string(tool))
	return s.explain(err, "this Go has no test2json; see above")
}

// A goFailure is the error of a go command that ran and failed. It holds its stderr.
type goFailure string

func (f goFailure) Error() string { return string(f) }

// explain passes on what a failed go command printed, and returns a message in its place.
func (s *Suite) explain(err error, message string) error {
	if printed, failed := errors.AsType[goFailure](err); failed {
		io.WriteString(s.Output, string(printed))
		return errors.New(message)
	}
	return err
}

func (s *Suite) goCommand(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	code, err := s.Supervisor.Stream(ctx, process.Job{
		Args: append([]string{s.command.program}, args...), Dir: s.command.folder,
		Env: []string{"GOTMPDIR=" + s.Supervisor.Scratch}, Stdout: &stdout, Stderr: &stderr,
	})
	if err == nil && code != 0 {
		err = goFailure(cmp.Or(stderr.String(), stdout.String()))
	}
	return stdout.Bytes(), err
}
