package shell

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/base/wording"
)

func TestAShellGivesBackTheSameWords(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	words := []string{
		"plain", "", "two  words", "it's", `"$HOME" $(echo x) ` + "`echo y`", "*", "~", "a=b", "#", "!!", "{a,b}", `back\slash`,
		"line\nbreak's", "tab\t1", "\x1b[31m", "фото", "right\u202eto left", "bad\xffbyte",
	}
	line := Line(words)
	if wording.Line(line) != line {
		t.Errorf("printing would change %q", line)
	}
	out, err := exec.Command("bash", "-c", `printf '%s\0' `+line).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("%s gave %q, %v", line, got, err)
	}
}

func TestCommand(t *testing.T) {
	for _, test := range []struct {
		call       Call
		name, want string
	}{
		{Call{Logs: []string{"a b.csv", "-c.csv"}, Flags: []string{"--invariant", "ok"}}, "plan", "mtcause plan 'a b.csv' ./-c.csv --invariant ok --all"},
		{Call{Logs: []string{"a.csv", "-"}}, "plan", ""},
		{Call{Logs: []string{"/dev/fd/63"}}, "plan", ""},
		{Call{Suite: []string{"pytest", "-x"}}, "analyze", "mtcause test --all -- pytest -x"},
		{Call{Suite: []string{"pytest"}}, "plan", ""},
	} {
		if got := Line(test.call.Command(test.name, "--all")); got != test.want {
			t.Errorf("%+v gave %q, want %q", test.call, got, test.want)
		}
	}
}

func TestNewFileOverwritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, want := range []string{"report.html", "report-2.html", "report-3.html"} {
		if got := NewFile("report", ".html"); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		if err := os.WriteFile(want, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
