package report

// The headings of the figures that every form of the report shows. Each has to make sense
// to someone who has not read the manual.
const (
	// blameHeading is for a component's Shapley value, as a share of the violations.
	blameHeading = "blame"
	// gainHeading is for the violations that go away if only that component is repaired.
	gainHeading = "fixing it removes"
	// causedHeading is for the chance that a condition causes a violation where it holds.
	causedHeading = "due to this"
	// degreeHeading is for a component's part of the mean degree of violation.
	degreeHeading = "adds to degree"
	// neededHeading is for the further cases that would blame or clear a component.
	neededHeading = "more cases to be sure"
)

// blameKey says why the two figures differ, as they can with several suspects. It stands under
// the first ranking.
const blameKey = "blame splits each violation among its causes; a fix removes it if no other cause is enough"
