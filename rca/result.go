package rca

import "github.com/mtcause/mtcause/dag"

// Status says what the log shows about a component.
type Status string

// A component takes the first status that applies.
const (
	// Unassessable means that the component never varied.
	Unassessable Status = "unassessable"
	// Suspect means that the log shows influence. Over all components, an
	// innocent one is named in at most 5% of logs.
	Suspect Status = "suspect"
	// Cleared means that the interval of its influence ends below a tenth of
	// the violation rate.
	Cleared Status = "cleared"
	// Unclear means that the log cannot tell.
	Unclear Status = "unclear"
)

// NotLogged is the state, in a Clause, of a variable that a case left null.
const NotLogged = "not logged"

// Result is the outcome of Analyze. Its JSON form is what
// `mtcause analyze --format json` prints.
type Result struct {
	Version int   `json:"version"`
	Cases   int64 `json:"cases"`
	// Verdicts says how the log's verdicts were read.
	Verdicts string `json:"verdicts"`
	// Ranking holds every component, best first, over all invariants.
	Ranking []Overall `json:"ranking"`
	// Invariants is sorted by name.
	Invariants []Invariant `json:"invariants"`
	Warnings   []Warning   `json:"warnings"`
	// Graph is the causal graph over all factors, components and invariants.
	Graph *dag.Graph `json:"-"`

	analysis *analysis
}

// Overall is a component's place over all invariants.
type Overall struct {
	Rank      int    `json:"rank"`
	Component string `json:"component"`
	// Violations is the Shapley value in the total number of violations, and
	// nil for an unassessable component.
	Violations *float64 `json:"violations"`
	Status     Status   `json:"status"`
	// Baseline is the state that is best for that total.
	Baseline   *string `json:"baseline"`
	Protective bool    `json:"protective"`
}

// Invariant is the analysis of one invariant. Rates, influences and intervals
// are fractions of the checked cases.
type Invariant struct {
	Name       string  `json:"name"`
	Checked    int64   `json:"checked"`
	Violations int64   `json:"violations"`
	Rate       float64 `json:"rate"`
	// ModelRate is the fitted network's rate: the influences plus Background.
	ModelRate float64 `json:"model_rate"`
	// Background is the rate left when every component is repaired.
	Background float64 `json:"background"`
	// Leak is the chance of a violation in a case that meets no condition.
	Leak float64 `json:"leak"`
	// MeanDegree is nil unless the verdicts carry a degree of violation.
	MeanDegree *float64 `json:"mean_degree"`
	// Ranking holds every component, best first.
	Ranking []Component `json:"ranking"`
	// FixOrder holds the suspects in the greedy order of repair.
	FixOrder []Step `json:"fix_order"`
	// Conditions is sorted by the violations that each explains.
	Conditions []Condition `json:"conditions"`
	// Factors holds the factors that have an effect, largest first.
	Factors []Factor `json:"factors"`
	// Flaky says that cases with the same id and states disagree, or a case's attempts do.
	Flaky bool `json:"flaky"`
	// Lead is the simplest condition that fits the violations. It shows no cause, and is nil
	// if there is a suspect, or if none fits.
	Lead *Condition `json:"lead"`
}

// Interval is a 95% interval: its lower and its upper end.
type Interval [2]float64

// Component is what the log shows about one component and one invariant. The
// estimates of an unassessable component are nil.
type Component struct {
	// Rank starts at 1, and ties share it.
	Rank      int    `json:"rank"`
	Component string `json:"component"`
	Status    Status `json:"status"`
	// Influence is the Shapley value in the violation rate. It can be negative.
	Influence *float64  `json:"influence"`
	Interval  *Interval `json:"interval"`
	// Share is Influence over the rate, and nil when the rate is 0.
	Share *float64 `json:"share"`
	// FixAlone is the drop in the rate when only this component is repaired.
	FixAlone         *float64  `json:"fix_alone"`
	FixAloneInterval *Interval `json:"fix_alone_interval"`
	// Baseline is the state in which a repair holds the component.
	Baseline *string `json:"baseline"`
	// BaselineBy is set where the best state differs with a factor.
	BaselineBy *BaselineBy `json:"baseline_by"`
	// Protective marks a component that is blamed only for being skipped.
	Protective bool `json:"protective"`
	// BlamedFor completes "blamed for …", as in "running with glasses". It is
	// empty for a component without influence.
	BlamedFor string `json:"blamed_for"`
	// AdjustmentSet d-separates the back doors from the component to the
	// invariant. It is nil when no set does.
	AdjustmentSet []string `json:"adjustment_set"`
	// SameAs lists the components that the log cannot tell from this one.
	SameAs []string `json:"same_as"`
	// Difference is the cross-check that needs no model.
	Difference *Difference `json:"difference"`
	// FailsWhen holds, for a suspect that fails, the conditions of its own
	// failures. Their Violations count its failures, and one with an empty When
	// stands for those that need no condition.
	FailsWhen []Condition `json:"fails_when"`
	// MoreCases is roughly how many more cases would decide an unclear
	// component, and nil when more of the same would not.
	MoreCases *int64 `json:"more_cases"`
	// DegreeInfluence is the Shapley value in the mean degree of violation.
	DegreeInfluence *float64 `json:"degree_influence"`
}

// BaselineBy gives a component one baseline for each value of a factor.
type BaselineBy struct {
	Factor string `json:"factor"`
	// Baselines maps a value, or a range in words, to a state.
	Baselines map[string]string `json:"baselines"`
}

// Difference compares the violation rate in some of a component's states with
// the rate in its other states.
type Difference struct {
	States []string `json:"states"`
	Raw    float64  `json:"raw"`
	// Adjusted is stratified over the adjustment set. It is nil when there is
	// no such set, or no stratum holds both sides.
	Adjusted *float64 `json:"adjusted"`
	// Confounder names the variable that makes the two disagree, if they do.
	Confounder *string `json:"confounder"`
}

// Step is one repair of the fix order.
type Step struct {
	Component string `json:"component"`
	// Left is the violation rate after this repair and those before it.
	Left float64 `json:"left"`
}

// Condition is a conjunction of states under which violations occur.
type Condition struct {
	// When maps each variable of the conjunction to what it must be.
	When map[string]Clause `json:"when"`
	// Probability is the chance that it causes a violation where it holds.
	Probability float64 `json:"probability"`
	Cases       int64   `json:"cases"`
	Violations  int64   `json:"violations"`
	// Ended marks a condition that holds only before some time.
	Ended bool `json:"ended"`
	// Examples holds the ids of a few violated cases that meet it.
	Examples []string `json:"examples"`
}

// Factor is the own effect of a property of the input or environment.
type Factor struct {
	Factor string `json:"factor"`
	// Effect is the drop in the rate if every case had the Best values, with
	// the components chosen as they were.
	Effect float64 `json:"effect"`
	Best   Clause  `json:"best"`
}

// Warning is a doubt about the log or the answer. Its message names the remedy.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}
