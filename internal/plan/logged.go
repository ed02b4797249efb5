package plan

import (
	"slices"

	"github.com/mtcause/mtcause/logs"
)

// Asked returns, for each state of a log's column, what a plan asks for to have it
// again, or "" if it cannot ask: a failure is a run, and time cannot be set. Given a
// space, only its states can be asked for.
func Asked(column *logs.Column, space *Space) []string {
	var settable []string
	if space != nil {
		if v := space.Find(column.Name()); v >= 0 {
			settable = space.Variables[v].States
		}
	}
	isTime := column.Name() == "time" && column.Role() == logs.Factor
	states := slices.Clone(column.States())
	for i, state := range states {
		if state == logs.Failed && column.Role() == logs.Component {
			states[i] = logs.OK
			if slices.ContainsFunc(column.States(), isVariant) {
				states[i] = "" // which variant failed is not logged
			}
		}
		if isTime || space != nil && !slices.Contains(settable, states[i]) {
			states[i] = ""
		}
	}
	return states
}

func isVariant(state string) bool {
	return state != logs.OK && state != logs.Skipped && state != logs.Failed
}
