package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mtcause/mtcause/internal/ask/compare"
)

func outputOf(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v", program, args, err)
	}
	return out
}

// TestCompareOnTheStickerPipeline really mends its bugs, or darkens its photos.
func TestCompareOnTheStickerPipeline(t *testing.T) {
	sticker, after := filepath.Join(t.TempDir(), "sticker.exe"), filepath.Join(t.TempDir(), "after.jsonl")
	outputOf(t, "go", "build", "-buildvcs=false", "-o", sticker, "../../examples/sticker")
	for _, c := range []struct {
		args, credited []string
	}{
		// No bug touches both invariants, so one run serves a fix for each.
		{[]string{"--fix", "style", "--fix", "detect"}, []string{"brightness: detect", "mirror: style"}},
		{[]string{"--fix", "glasses", "--fix", "segment"}, []string{"brightness: segment", "mirror: cartoon", "mirror: glasses"}},
		{[]string{"--dark", "0.7", "--seed", "2"}, nil},
	} {
		if err := os.WriteFile(after, outputOf(t, sticker, append(c.args, "--cases", "1000")...), 0o600); err != nil {
			t.Fatal(err)
		}
		var res compare.Result
		out := outputOf(t, "mtcause", "compare", "../../examples/sticker/logs.jsonl", after, "--fail-on", "regression", "--format", "json")
		if err := json.Unmarshal(out, &res); err != nil {
			t.Fatal(err)
		}
		var credited []string
		for _, inv := range res.Invariants {
			for _, part := range inv.Components {
				if credited = append(credited, "no component"); part.Component != nil {
					credited[len(credited)-1] = inv.Name + ": " + *part.Component
				}
			}
			if explained := inv.Behaviour + inv.Inputs; math.Abs(explained-inv.Change) > 0.03 {
				t.Errorf("%v: behaviour and inputs explain %.3f of %s's change of %.3f", c.args, explained, inv.Name, inv.Change)
			}
		}
		if slices.Sort(credited); !slices.Equal(slices.Compact(credited), c.credited) {
			t.Errorf("%v: credited %v, want %v", c.args, credited, c.credited)
		}
	}
}
