package rca

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mtcause/mtcause/bayesnet"
	"github.com/mtcause/mtcause/internal/base/suggest"
	"github.com/mtcause/mtcause/internal/engine/cases/coded"

	frame "github.com/mtcause/mtcause/internal/engine/cases"

	study "github.com/mtcause/mtcause/internal/engine/evidence"
	"github.com/mtcause/mtcause/internal/engine/mechanism/noisyor"

	repair "github.com/mtcause/mtcause/internal/engine/repair/game"

	system "github.com/mtcause/mtcause/internal/engine/structure"
	"github.com/mtcause/mtcause/logs"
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
	s := r.study(invariant)
	if s == nil || s.Model == nil {
		var checked []string
		for _, inv := range r.Invariants {
			if inv.Checked > 0 {
				checked = append(checked, inv.Name)
			}
		}
		return nil, fmt.Errorf("the log checks no invariant %q%s", invariant, suggest.Hint(invariant, checked))
	}
	e := &exporter{Study: s, net: bayesnet.New(), groups: make([]frame.Grouping, len(s.Vars))}
	e.nodes = slices.Clone(s.Model.WithFailures().Nodes)
	for _, name := range about {
		if v, ok := s.Find(name); ok {
			e.include(v)
		}
	}
	e.addRoots()
	for _, node := range e.nodes {
		if !e.isRoot(node.Var) {
			e.addMechanism(node)
		}
	}
	e.add(s.Name, []string{logs.Held, logs.Violated}, e.noisyOR(s.Fit.Model))
	return e.net, e.err
}

type exporter struct {
	*study.Study
	net *bayesnet.Network
	// nodes holds the model's nodes and those asked about, parents first.
	nodes []repair.Node
	// groups sorts each variable's states into the network's.
	groups []frame.Grouping
	// cases holds a row for each state of the case node.
	cases []int32
	err   error
}

func (e *exporter) add(name string, states []string, m bayesnet.Mechanism) {
	if e.err == nil {
		e.err = e.net.Add(name, states, m)
	}
}

func (e *exporter) node(v int) *repair.Node {
	if i := slices.IndexFunc(e.nodes, func(n repair.Node) bool { return n.Var == v }); i >= 0 {
		return &e.nodes[i]
	}
	return nil
}

// include gives a component a node, after those on which it depends.
func (e *exporter) include(v int) {
	if e.Vars[v].Factor || e.node(v) != nil {
		return
	}
	node := e.PlainNode(v)
	if len(e.Parents(v)) > 0 {
		node = e.Mechanism(v).Node
	}
	for _, u := range coded.Variables(system.Conditions(node)) {
		e.include(u)
	}
	e.nodes = append(e.nodes, node)
}

func (e *exporter) isRoot(v int) bool {
	node := e.node(v)
	return node == nil || node.Needs == nil && node.Rules == nil && node.Causes == nil
}

// group cuts a number wherever a mechanism does, or else into quarters.
func (e *exporter) group(v int) frame.Grouping {
	if e.Vars[v].Cuts == nil {
		g := frame.Grouping{Groups: len(e.Vars[v].Members[0].States)}
		for state := range g.Groups {
			g.Of = append(g.Of, state)
		}
		return g
	}
	all := slices.Clone(e.Fit.Conditions)
	for _, node := range e.nodes {
		all = append(all, system.Conditions(node)...)
	}
	if !slices.Contains(coded.Variables(all), v) {
		return e.Group(v, 4)
	}
	g := frame.Grouping{Of: make([]int, e.Data.Vars[v].States)}
	for state := range g.Of {
		if state == 0 || e.Vars[v].Unlogged.Has(state) || slices.ContainsFunc(all, func(c coded.Condition) bool {
			states, _ := c.On(v)
			return states.Has(state) != states.Has(state-1)
		}) {
			g.Groups++
		}
		g.Of[state] = g.Groups - 1
	}
	return g
}

// label names the network's state for a member's state.
func (e *exporter) label(v int, m frame.Member, state int) string {
	if e.Vars[v].Cuts == nil {
		return m.States[state]
	}
	if label := clause(&e.Vars[v], m, e.groups[v].States(e.groups[v].Of[state])).String(); label != "" {
		return label
	}
	return "any"
}

// addMember adds a member as a table with one row for each distribution over its
// variable's states.
func (e *exporter) addMember(v int, m frame.Member, parents []string, rows []map[int]float64) {
	var labels []string
	index := make([]int, len(e.groups[v].Of))
	for state := range index {
		label := e.label(v, m, state)
		if index[state] = slices.Index(labels, label); index[state] < 0 {
			index[state], labels = len(labels), append(labels, label)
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

// addRoots adds the case node, and the variables that it decides.
func (e *exporter) addRoots() {
	tied := func(v int) bool {
		return len(e.Rows)*len(e.Vars) <= maxCaseCells || e.Vars[v].Factor || e.node(v) != nil || e.Model.Literals(v) != nil
	}
	hashes := make([]uint64, len(e.Rows))
	for v := range e.Vars {
		e.groups[v] = e.group(v)
		for row := 0; tied(v) && row < len(hashes); row++ {
			hashes[row] += coded.Hash(v, e.groups[v].Of[e.Code(v, int32(row))])
		}
	}
	numbers, distinct := coded.Hashes(hashes).Number()
	weights, names := make([]float64, len(distinct)), make([]string, len(distinct))
	e.cases = make([]int32, len(distinct))
	for row, n := range numbers {
		weights[n], names[n], e.cases[n] = weights[n]+e.Count[row]/e.Cases, strconv.Itoa(int(n)), int32(row)
	}
	e.add(caseNode, names, bayesnet.Table{Rows: [][]float64{weights}})

	for v, variable := range e.Vars {
		parents, rows := []string{caseNode}, []map[int]float64(nil)
		if !e.isRoot(v) {
			continue
		} else if tied(v) {
			rows = e.logged(v, func(state int) int { return state })
		} else {
			parents, rows = nil, []map[int]float64{{}}
			for state := range e.Data.Vars[v].States {
				rows[0][state] = e.Total(v, coded.Only(state)) / e.Cases
			}
		}
		for _, m := range variable.Members {
			e.addMember(v, m, parents, rows)
		}
	}
}

// logged returns the variable's state in each state of the case node.
func (e *exporter) logged(v int, change func(state int) int) []map[int]float64 {
	rows := make([]map[int]float64, len(e.cases))
	for i, row := range e.cases {
		rows[i] = map[int]float64{change(e.Code(v, row)): 1}
	}
	return rows
}

var noYes = []string{"no", "yes"}

// noisyOR writes a model over the members' names.
func (e *exporter) noisyOR(m noisyor.Model) bayesnet.NoisyOR {
	var out bayesnet.NoisyOR
	for k, whole := range m.Conditions {
		if len(whole) == 0 {
			out.Leak = noisyor.Chance(m.Hazards[k])
			continue
		}
		for _, c := range splitChoices(e.Study, whole) {
			when := map[string][]string{}
			for _, l := range c {
				member := literalMembers(&e.Vars[l.Var], l.States)[0]
				for state := range l.States.All() {
					if label := e.label(l.Var, member, state); !slices.Contains(when[member.Name], label) {
						when[member.Name] = append(when[member.Name], label)
					}
				}
			}
			out.Conditions = append(out.Conditions, bayesnet.Condition{When: when, Probability: noisyor.Chance(m.Hazards[k])})
		}
	}
	return out
}

// addHolds adds a node that says whether a condition holds.
func (e *exporter) addHolds(name string, c coded.Condition) {
	const always = 1e3
	e.add(name, noYes, e.noisyOR(noisyor.Model{Conditions: []coded.Condition{c}, Hazards: []float64{always}}))
}

// addMechanism adds a component in steps: its choice, rule by rule, then whether
// it is enabled, and whether it fails.
func (e *exporter) addMechanism(node repair.Node) {
	v, variable := node.Var, &e.Vars[node.Var]
	step := func(what string) frame.Member {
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
		flag, next := step(fmt.Sprint("rule ", i+1)), step(fmt.Sprint("after rule ", i+1))
		chances := map[int]float64{}
		for state := range rule.Drawn.All() {
			chances[state] = e.Mechanism(v).Chances[i][state]
		}
		e.addHolds(flag.Name, rule.When)
		e.addMember(v, next, []string{last.Name, flag.Name}, after(func(int) map[int]float64 { return chances }))
		last = next
	}
	enabled, fails := step("enabled"), step("fails")
	e.addHolds(enabled.Name, node.Needs)
	failure := bayesnet.NoisyOR{}
	if node.Causes != nil {
		failure = e.noisyOR(e.Mechanism(v).Failure.Model)
	}
	e.add(fails.Name, noYes, failure)

	var rows []map[int]float64
	for state := range node.Mended {
		off, failed := state, state
		if node.Needs != nil {
			off = node.Skipped
		}
		if node.Causes != nil && node.Runs.Has(state) {
			failed = node.Failed
		}
		rows = append(rows, map[int]float64{off: 1}, map[int]float64{off: 1}, map[int]float64{state: 1}, map[int]float64{failed: 1})
	}
	for _, m := range variable.Members {
		e.addMember(v, m, []string{last.Name, enabled.Name, fails.Name}, rows)
	}
}
