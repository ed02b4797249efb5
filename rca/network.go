package rca

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/engine/cases"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"
	"github.com/mtcause/mtcause/internal/engine/mechanism"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"
	"github.com/mtcause/mtcause/internal/engine/repair"
)

const (
	// caseNode is the root that stands for a row of the log.
	caseNode = "(case)"
	// maxCaseCells bounds rows × variables for which even the variables outside
	// the model keep their ties to the others.
	maxCaseCells = 500_000
)

// Network returns the Bayesian network that was fitted for an invariant, over
// it and all factors and components.
//
// A root named "(case)" carries the joint distribution of the variables that no
// other component decides, and further nodes with names in parentheses hold the
// steps of the mechanisms. A numeric factor's states are ranges, such as "above
// 256 and at most 512".
//
// A component that has no effect on the invariant gets no mechanism, and in a
// large log is a root of its own, unless it is named in about: name those that
// will be queried or observed. Forcing a factor changes only what a mechanism
// draws, and not what comes from the case, such as whether a first stage runs;
// observing it changes both.
func (r *Result) Network(invariant string, about ...string) (*bayesnet.Network, error) {
	inv := r.invariant(invariant)
	if inv == nil || inv.Stages.Verdicts.Checked == 0 {
		var checked []string
		for _, inv := range r.Invariants {
			if inv.Checked > 0 {
				checked = append(checked, inv.Name)
			}
		}
		return nil, fmt.Errorf("the log checks no invariant %q%s", invariant, suggest.Hint(invariant, checked))
	}

	in := inv.Stages
	e := &exporter{
		frame: in.Frame, components: in.Components, fit: in.Mechanism.Fit, model: in.Model,
		net: bayesnet.New(), nodes: in.Model.WithFailures().Nodes, groups: make([]cases.Grouping, len(in.Frame.Vars)),
	}
	for _, name := range about {
		if v, ok := in.Frame.Find(name); ok {
			e.include(v)
		}
	}
	e.addCase()
	for v := range in.Frame.Vars {
		if e.isRoot(v) {
			e.addRoot(v)
		}
	}
	for _, node := range e.nodes {
		if !e.isRoot(node.Var) {
			e.addMechanism(node)
		}
	}
	e.addVerdict(invariant)
	return e.net, e.err
}

// An exporter writes the engine's model as a network of tables and noisy-ORs.
type exporter struct {
	frame      *cases.Frame
	components *mechanism.Components
	fit        *noisyor.Fit
	model      *repair.Model

	net *bayesnet.Network
	// nodes holds the model's nodes and those asked about, parents first.
	nodes []mechanism.Node
	// groups sorts each variable's states into the network's.
	groups []cases.Grouping
	// rows holds a row of the frame for each state of the case node.
	rows []int32
	err  error
}

func (e *exporter) add(name string, states []string, m bayesnet.Mechanism) {
	if e.err == nil {
		e.err = e.net.Add(name, states, m)
	}
}

func (e *exporter) node(v int) *mechanism.Node { return mechanism.Find(e.nodes, v) }

// include gives a component a node, after those on which it depends.
func (e *exporter) include(v int) {
	if e.frame.Vars[v].Factor || e.node(v) != nil {
		return
	}
	node := e.components.Node(v)
	for _, u := range coded.Variables(node.Conditions()) {
		e.include(u)
	}
	e.nodes = append(e.nodes, node)
}

func (e *exporter) isRoot(v int) bool {
	node := e.node(v)
	return node == nil || node.Root()
}

// ranged reports whether a variable's states in the network are ranges. A numeric setting
// keeps its values.
func (e *exporter) ranged(v int) bool { return e.frame.Vars[v].Factor && e.frame.Vars[v].Cuts != nil }

// group cuts a number wherever a mechanism does, or else into quarters. One with a term in
// the leak is also cut into eighths.
func (e *exporter) group(v int) cases.Grouping {
	if !e.ranged(v) {
		return cases.Ungrouped(len(e.frame.Vars[v].Members[0].States))
	}
	all := slices.Clone(e.fit.Conditions)
	for _, node := range e.nodes {
		all = append(all, node.Conditions()...)
	}
	smooth := e.fit.Leak.Term(v) != nil
	eighths := e.frame.Coarse(v).Of
	if !smooth && !slices.Contains(coded.Variables(all), v) {
		return e.frame.Group(v, 4)
	}
	g := cases.Grouping{Of: make([]int, e.frame.Data.Vars[v].States)}
	for state := range g.Of {
		threshold := slices.ContainsFunc(all, func(c coded.Condition) bool {
			states, _ := c.On(v)
			return states.Has(state) != states.Has(state-1)
		})
		if state == 0 || threshold || smooth && eighths[state] != eighths[state-1] || e.frame.Vars[v].Unlogged.Has(state) {
			g.Groups++
		}
		g.Of[state] = g.Groups - 1
	}
	return g
}

// label names the network's state for a member's state.
func (e *exporter) label(v int, m cases.Member, state int) string {
	if !e.ranged(v) {
		return m.States[state]
	}
	if label := clause(&e.frame.Vars[v], m, e.groups[v].States(e.groups[v].Of[state])).String(); label != "" {
		return label
	}
	return "any"
}

// addMember adds a member as a table with one row for each distribution over its
// variable's states.
func (e *exporter) addMember(v int, m cases.Member, parents []string, rows []map[int]float64) {
	var labels []string
	index := make([]int, len(e.groups[v].Of))
	for state := range index {
		label := e.label(v, m, state)
		index[state] = slices.Index(labels, label)
		if index[state] < 0 {
			index[state] = len(labels)
			labels = append(labels, label)
		}
	}
	table := bayesnet.Table{Parents: parents}
	for _, row := range rows {
		chances := make([]float64, len(labels))
		for state := range index {
			chances[index[state]] += row[state]
		}
		table.Rows = append(table.Rows, chances)
	}
	e.add(m.Name, labels, table)
}

// tied reports whether a variable's state comes from the case node.
func (e *exporter) tied(v int) bool {
	small := len(e.frame.Rows)*len(e.frame.Vars) <= maxCaseCells
	inModel := e.node(v) != nil || e.model.Literals(v) != nil
	return small || inModel || e.frame.Vars[v].Factor
}

// addCase adds the case node, with a state for each combination of the tied variables.
func (e *exporter) addCase() {
	hashes := make(coded.Hashes, len(e.frame.Rows))
	for v := range e.frame.Vars {
		e.groups[v] = e.group(v)
		if e.tied(v) {
			hashes.Add(e.frame.Data.Vars[v].Codes, coded.GroupKeys(v, e.groups[v].Of))
		}
	}
	if e.fit.Leak != nil {
		hashes.Add(e.fit.Leak.Index.Class, coded.StateKeys(-1, coded.MaxStates))
	}
	numbers, distinct := hashes.Number()
	weights := make([]float64, len(distinct))
	names := make([]string, len(distinct))
	e.rows = make([]int32, len(distinct))
	for row, n := range numbers {
		weights[n] += e.frame.Count[row] / e.frame.Cases
		names[n] = strconv.Itoa(int(n))
		e.rows[n] = int32(row)
	}
	e.add(caseNode, names, bayesnet.Table{Rows: [][]float64{weights}})
}

// addRoot adds a variable that no mechanism decides: as the case has it, or else with
// its marginal distribution.
func (e *exporter) addRoot(v int) {
	var parents []string
	var rows []map[int]float64
	if e.tied(v) {
		parents = []string{caseNode}
		rows = e.logged(v, func(state int) int { return state })
	} else {
		rows = []map[int]float64{{}}
		for state := range e.frame.Seen(v).All() {
			rows[0][state] = e.frame.Total(v, coded.Only(state)) / e.frame.Cases
		}
	}
	for _, m := range e.frame.Vars[v].Members {
		e.addMember(v, m, parents, rows)
	}
}

// logged returns the variable's state in each state of the case node.
func (e *exporter) logged(v int, change func(state int) int) []map[int]float64 {
	rows := make([]map[int]float64, len(e.rows))
	for i, row := range e.rows {
		rows[i] = map[int]float64{change(e.frame.Code(v, row)): 1}
	}
	return rows
}

var noYes = []string{"no", "yes"}

// noisyOR writes a model over the members' names.
func (e *exporter) noisyOR(m noisyor.Model) bayesnet.NoisyOR {
	var out bayesnet.NoisyOR
	for k, whole := range m.Conditions {
		if m.Leak.Holds(k) {
			continue
		}
		if len(whole) == 0 {
			out.Leak = noisyor.Chance(m.Hazards[k])
			continue
		}
		for _, c := range splitChoices(e.frame, whole) {
			when := map[string][]string{}
			for _, l := range c {
				member := e.frame.Vars[l.Var].MembersIn(l.States)[0]
				for state := range l.States.All() {
					if label := e.label(l.Var, member, state); !slices.Contains(when[member.Name], label) {
						when[member.Name] = append(when[member.Name], label)
					}
				}
			}
			chance := noisyor.Chance(m.Hazards[k])
			out.Conditions = append(out.Conditions, bayesnet.Condition{When: when, Probability: chance})
		}
	}
	return out
}

// addHolds adds a node that says whether a condition holds.
func (e *exporter) addHolds(name string, c coded.Condition) {
	const always = 1e3 // a hazard whose chance rounds to 1
	e.add(name, noYes, e.noisyOR(noisyor.Model{Conditions: []coded.Condition{c}, Hazards: []float64{always}}))
}

// addMechanism adds a component in steps: its choice, rule by rule, then whether
// it is enabled, and whether it fails.
func (e *exporter) addMechanism(node mechanism.Node) {
	v := node.Var
	variable := &e.frame.Vars[node.Var]
	step := func(what string) cases.Member {
		m := variable.Members[0]
		m.Name = "(" + m.Name + " " + what + ")"
		return m
	}
	// after lists the rows of a step that changes the state where a flag is set.
	after := func(change func(state int) map[int]float64) (rows []map[int]float64) {
		for state := range node.Mended {
			rows = append(rows, map[int]float64{state: 1}, change(state))
		}
		return rows
	}
	last := step("chosen")
	e.addMember(v, last, []string{caseNode}, e.logged(v, func(state int) int {
		if node.Causes != nil {
			return node.Mended[state]
		}
		return state
	}))
	for i, rule := range node.Rules {
		flag := step(fmt.Sprint("rule ", i+1))
		next := step(fmt.Sprint("after rule ", i+1))
		chances := map[int]float64{}
		for state := range rule.Drawn.All() {
			chances[state] = e.components.Of(v).Chances[i][state]
		}
		e.addHolds(flag.Name, rule.When)
		e.addMember(v, next, []string{last.Name, flag.Name}, after(func(int) map[int]float64 { return chances }))
		last = next
	}
	enabled := step("enabled")
	fails := step("fails")
	e.addHolds(enabled.Name, node.Needs)
	failure := bayesnet.NoisyOR{}
	if node.Causes != nil {
		failure = e.noisyOR(e.components.Of(v).Failure.Model)
	}
	e.add(fails.Name, noYes, failure)

	// The rows run through (enabled, fails) = (no, no), (no, yes), (yes, no), (yes, yes).
	var rows []map[int]float64
	for state := range node.Mended {
		off := state
		failed := state
		if node.Needs != nil {
			off = node.Skipped
		}
		if node.Causes != nil && node.Runs.Has(state) {
			failed = node.Failed
		}
		rows = append(rows, []map[int]float64{{off: 1}, {off: 1}, {state: 1}, {failed: 1}}...)
	}
	for _, m := range variable.Members {
		e.addMember(v, m, []string{last.Name, enabled.Name, fails.Name}, rows)
	}
}
