package progress

import (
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
		{"a terminal's line is erased", terminalPace, 2100 * time.Millisecond, "\r\x1b[Kreading: 50% (2s)\r\r\x1b[K"},
		{"a file gets few plain lines", filePace, 70 * time.Second, "reading: 50% (30s)\nreading: 50% (1m0s)\n"},
	} {
		if got := shown(t, c.pace, c.work); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
