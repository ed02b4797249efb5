package compare

import (
	"context"

	"github.com/mtcause/mtcause/internal/ask/locations"
	"github.com/mtcause/mtcause/logs"
)

// locate finds the code behind the cases that turned red in the later log. Those that
// were red before have other faults, and are no evidence.
func (r *Result) locate(ctx context.Context, later *logs.Table) error {
	turned := map[string]bool{}
	for _, turn := range r.TurnedRed {
		turned[turn.Case] = turned[turn.Case] || !turn.Flaky
	}
	answer, warnings, err := locations.Find(ctx, later, func(row int) bool { return turned[later.CaseID(row)] })
	r.Answer = answer
	r.Warnings = append(r.Warnings, warnings...)
	return err
}
