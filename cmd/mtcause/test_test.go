//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestCtrlCStopsASuiteAndLeavesNothing(t *testing.T) {
	t.Parallel()
	module, scratch := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module slow\n",
		"slow_test.go": `package slow
import ("fmt"; "os"; "testing"; "time")
func TestSlow(t *testing.T) { os.WriteFile("pid", []byte(fmt.Sprint(os.Getpid())), 0600); time.Sleep(time.Hour) }`,
	} {
		if err := os.WriteFile(filepath.Join(module, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "mtcause", "test", "--", "go", "test")
	cmd.Dir, cmd.Env, cmd.Stderr = module, append(os.Environ(), "TMPDIR="+scratch), &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pid := 0
	eventually(t, "the test starts", func() bool {
		text, _ := os.ReadFile(filepath.Join(module, "pid"))
		pid, _ = strconv.Atoi(string(text))
		return pid > 0
	})
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 || stderr.String() != "mtcause: interrupted\n" {
		t.Errorf("got %v and %q, want exit code 130 and one line", err, &stderr)
	}
	eventually(t, "the test ends", func() bool {
		// Where nothing reaps orphans, it stays as a zombie.
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z")
	})
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
