package decide

import (
	"testing"

	"github.com/mtcause/mtcause/internal/experiment"
)

func TestAMixMustFailAsTheWholeDoes(t *testing.T) {
	const (
		first  = "--- FAIL: TestSum (0.01s)\n    sum_test.go:12: wrong sum in /tmp/tmpabc/x\n"
		second = "--- FAIL: TestMean (0.00s)\npanic: nil pointer [pc=0x5b1e68]\ntesting.tRunner(0xc0001)\nruntime.goexit()\n"
		end    = "FAIL\tstats\t0.021s\n"
	)
	l := likeness{usual: linesOf("building\nok stats 0.3s", nil)}
	whole := experiment.Exit{Code: 1, Output: "building\n" + first + second + end}
	for output, want := range map[string]bool{
		second + first + end: true,
		"--- FAIL: TestSum (12s)\n\tsum_test.go:9: wrong sum in /tmp/tmpxyz/x\r\n" + end:                               true,
		first + second + "--- FAIL: TestNew (0.00s)\n" + end:                                                           true,
		"building\nsum.go:3: undefined: add\nFAIL\tstats [build failed]\n":                                             false,
		"--- FAIL: TestOther (0.00s)\npanic: nil pointer [pc=0x1]\ntesting.tRunner(0xc0002)\nruntime.goexit()\n" + end: false,
		"building\n": false,
	} {
		if got := l.alike(whole, experiment.Exit{Code: 1, Output: output}); got != want {
			t.Errorf("%q: alike is %v", output, got)
		}
	}
	silent := experiment.Exit{Code: 1, Output: "building"}
	if !l.alike(silent, experiment.Exit{Code: 1}) || l.alike(silent, experiment.Exit{Code: 139}) {
		t.Error("silent failures do not go by their exit codes")
	}
}
