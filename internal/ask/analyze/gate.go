package analyze

import (
	"fmt"

	"github.com/mtcause/mtcause/internal/base/warning"
	"github.com/mtcause/mtcause/internal/base/wording"
)

// What a gate can fail on.
const (
	OnSuspect   = "suspect"
	OnViolation = "violation"
)

// Gate names the suspects or violated invariants that trip a gate, and returns ""
// if it passes. It is an error if the log could pass only for want of cases.
func (r *Result) Gate(failOn string) (tripped string, err error) {
	if !r.AnyChecked() {
		return "", fmt.Errorf("--fail-on %s cannot judge a log in which no invariant was checked; see whether the tests ran", failOn)
	}
	var found []string
	switch failOn {
	case OnSuspect:
		found = r.Suspects()
	case OnViolation:
		for _, inv := range r.Invariants {
			if inv.Violations > 0 {
				found = append(found, inv.Name)
			}
		}
	}
	if _, partial := r.Warnings.Find(warning.PlannedAside); partial && len(found) == 0 {
		return "", fmt.Errorf("--fail-on %s cannot pass a closed loop's log without the cases that it chose; give its .planned file too", failOn)
	}
	if w, cut := r.Warnings.Find(warning.CutOff); cut && r.Suite != nil && len(found) == 0 {
		return "", fmt.Errorf("--fail-on %s cannot judge: %s", failOn, w.Message)
	}
	return wording.List(found, "and", 5), nil
}
