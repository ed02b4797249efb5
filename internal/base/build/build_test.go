package build

import (
	"runtime/debug"
	"testing"
)

func TestOf(t *testing.T) {
	checkout := &debug.BuildInfo{
		Main:     debug.Module{Version: "v1.2.0+dirty"},
		Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "abc123"}, {Key: "vcs.modified", Value: "true"}},
	}
	download := &debug.BuildInfo{Main: debug.Module{Version: "v0.0.0-20260102030405-0123456789ab"}}
	for want, got := range map[string]Build{
		"v1.2.0+dirty, commit abc123, with local changes":         Of(checkout),
		"v0.0.0-20260102030405-0123456789ab, commit 0123456789ab": Of(download),
		"(devel), commit not recorded":                            Of(nil),
	} {
		if got.String() != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
