package gosuite

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// FuzzSource checks that any cover profile and any panic name only the module's own function.
func FuzzSource(f *testing.F) {
	dir := f.TempDir()
	const code = "package m\n\nfunc Half(n int) int {\n\tn /= 2\n\treturn n\n}\n"
	if err := os.CopyFS(dir, fstest.MapFS{"m.go": {Data: []byte(code)}}); err != nil {
		f.Fatal(err)
	}
	f.Add("mode: set\nm/m.go:3.22,6.2 2 1\nm/gone.go:1.1,2.2 1 0\n", "goroutine 7 [running]:\nm.Half()\n\tDIR/m.go:4 +0x1d\n")
	f.Fuzz(func(t *testing.T, profile, output string) {
		s := &source{modules: []module{{"m", dir}}, here: dir, files: map[string]*file{}}
		covered, _ := s.covered([]byte(profile))
		for unit, lines := range covered {
			if unit != "m.go#Half" || slices.Min(lines) < 4 || slices.Max(lines) > 5 {
				t.Errorf("%s has the lines %v", unit, lines)
			}
		}
		for _, frame := range s.stack(strings.ReplaceAll(output, "DIR", dir)) {
			if !strings.HasPrefix(frame, "m.go#Half:") {
				t.Errorf("a frame is %s", frame)
			}
		}
	})
}
