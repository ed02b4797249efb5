package progress

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func shown(t *testing.T, p pace, work time.Duration) string {
	var out strings.Builder
	synctest.Test(t, func(*testing.T) {
		m := start(&out, "reading", p)
		m.Set(2, 4)
		time.Sleep(work)
		m.Stop()
		m.Stop()
	})
	return out.String()
}

func TestMeter(t *testing.T) {
	for _, c := range []struct {
		name string
		pace pace
		work time.Duration
		want string
	}{
		{"short work is silent", terminalPace, time.Second, ""},
		{"a terminal's line is erased", terminalPace, 2100 * time.Millisecond, "reading: 50% (2s)\r\r\x1b[K"},
		{"a file gets few plain lines", filePace, 70 * time.Second, "reading: 50% (30s)\nreading: 50% (1m0s)\n"},
	} {
		if got := shown(t, c.pace, c.work); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestShortStagesAddUp(t *testing.T) {
	var out strings.Builder
	synctest.Test(t, func(*testing.T) {
		whole := start(&out, "working", terminalPace)
		for _, label := range []string{"reading", "analysing"} {
			stage := Start(whole, label)
			time.Sleep(1050 * time.Millisecond)
			stage.Stop()
		}
		fmt.Fprintln(whole, "a warning")
		time.Sleep(200 * time.Millisecond)
		End(whole)
	})
	if want := "analysing (2s)\r\r\x1b[Ka warning\nworking (2s)\r\r\x1b[K"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
