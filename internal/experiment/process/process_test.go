package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for the commands that are run.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "act" {
		os.Exit(m.Run())
	}
	switch role, rest := os.Args[2], os.Args[3:]; role {
	case "echo":
		io.Copy(os.Stdout, os.Stdin)
		fmt.Print(rest)
	case "crash":
		fmt.Fprint(os.Stderr, "first", strings.Repeat(".", 1e5), "last")
		os.Exit(3)
	case "flood":
		for {
			os.Stdout.Write(make([]byte, 1<<20))
		}
	case "linger": // holds a connection to the test for as long as it lives
		if conn, err := net.Dial("tcp", rest[0]); err == nil {
			defer conn.Close()
			fmt.Println("connected")
			time.Sleep(time.Minute)
		}
	case "parent":
		io.Copy(io.Discard, os.Stdin)
		child := exec.Command(os.Args[0], "act", "linger", rest[0])
		out, _ := child.StdoutPipe()
		child.Start()
		out.Read(make([]byte, 20))
		if rest[1] == "stay" {
			time.Sleep(time.Minute)
		}
	case "supervisor":
		k, _ := NewSupervisor("")
		k.Run(context.Background(), act("parent", rest[0], "stay"), nil, 0)
	case "sleep":
		time.Sleep(time.Minute)
	}
}

func act(args ...string) []string {
	self, _ := os.Executable()
	return append([]string{self, "act"}, args...)
}

func supervisor(t *testing.T) *Supervisor {
	k, err := NewSupervisor("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := k.Close(); err != nil {
			t.Error(err)
		}
	})
	return k
}

func TestArgumentsMeetNoShell(t *testing.T) {
	out, err := supervisor(t).Run(t.Context(), act("echo", "$HOME; *"), []byte("in"), 0)
	if string(out) != "in[$HOME; *]" || err != nil {
		t.Errorf("%q, %v", out, err)
	}
}

func TestCrashes(t *testing.T) {
	k := supervisor(t)
	for role, want := range map[string]string{"crash": "exit status 3: first...", "flood": "more than 64 MB", "sleep": "timed out after 50ms"} {
		timeout := time.Minute
		if role == "sleep" {
			timeout = 50 * time.Millisecond
		}
		_, err := k.Run(t.Context(), act(role), nil, timeout)
		crash, ok := errors.AsType[*Crash](err)
		if !ok || !strings.Contains(err.Error(), want) || crash.TimedOut != (role == "sleep") {
			t.Fatalf("%s: %v", role, err)
		}
		if role == "crash" && (!strings.HasSuffix(crash.Stderr, "last") || len(crash.Stderr) > 3*keptStderr) {
			t.Errorf("stderr is %q", crash.Stderr)
		}
	}
	_, err := k.Run(t.Context(), []string{"./no such program"}, nil, 0)
	if _, isCrash := errors.AsType[*Crash](err); err == nil || isCrash {
		t.Errorf("a missing program gave %v", err)
	}
}

// expectGrandchildToEnd has start create a grandchild that connects to the test,
// calls stop, and waits for the connection to close.
func expectGrandchildToEnd(t *testing.T, start func(address string) (stop func())) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	deadline := time.Now().Add(30 * time.Second)
	listener.SetDeadline(deadline)
	stop := start(listener.Addr().String())
	conn, err := listener.Accept()
	stop()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	conn.SetDeadline(deadline)
	if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the grandchild lives on")
	}
}

func TestGrandchildEndsWithItsCommand(t *testing.T) {
	expectGrandchildToEnd(t, func(address string) func() {
		if _, err := supervisor(t).Run(t.Context(), act("parent", address, "leave"), nil, 0); err != nil {
			t.Error(err)
		}
		return func() {}
	})
}

func TestGrandchildEndsWithTheContext(t *testing.T) {
	expectGrandchildToEnd(t, func(address string) func() {
		ctx, cancel := context.WithCancel(t.Context())
		k, done := supervisor(t), make(chan error)
		go func() {
			_, err := k.Run(ctx, act("parent", address, "stay"), nil, 0)
			done <- err
		}()
		return func() {
			cancel()
			if err := <-done; !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, which would be logged as a crash", err)
			}
		}
	})
}

func TestGrandchildEndsWhenWeAreKilled(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	expectGrandchildToEnd(t, func(address string) func() {
		args := act("supervisor", address)
		cmd := exec.Command(args[0], args[1:]...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return func() {
			cmd.Process.Kill()
			cmd.Wait()
		}
	})
}
