package logs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// lineKeys are the keys of case lines and event lines.
var lineKeys = []string{
	"case", "run", "input", "time", "count", "version", "factors", "components", "invariants", "executions",
	"component", "status", "after", "execution", "invariant", "verdict", "degree",
}

// caseKeys say something of a case as a whole. A line with no others is an event line.
var caseKeys = []string{"case", "run", "input", "time", "count", "execution", "executions"}

// decode turns any JSON line into a record. It is the definition of the format;
// the scanner is only a faster way to the same records.
func (l *lexicon) decode(line []byte, r *record) error {
	root, err := parseTree(line, l.limits.depth)
	if err != nil {
		return err
	}
	if root.kind != '{' {
		return fmt.Errorf("found %s where a case should be; write each case as a JSON object", root.describe())
	}
	switch {
	case root.member("components") != nil || root.member("invariants") != nil:
		err = l.decodeCase(&root, r)
	case l.isFlat(&root):
		r.flat = true
		if err = l.decodeFlat(&root, "", r); err == nil && !r.hasVerdict() {
			err = l.refuseWrapper(&root)
		}
	default:
		r.event = true
		err = l.decodeEvent(&root, r)
	}
	if err == nil && len(root.children) == 0 {
		return errors.New("the object is empty; log a case's components and invariants, or use --skip-bad-lines")
	}
	return err
}

// refuseWrapper reports an object that holds the log as a list under one of its keys.
func (l *lexicon) refuseWrapper(root *node) error {
	ofACase := func(n node) bool { return keyOf([]byte(n.key))&nestedKeys != 0 || l.heading(n.key).holdsVerdicts() }
	for _, n := range root.children {
		if n.kind == '[' && len(n.children) > 0 && n.children[0].kind == '{' && slices.ContainsFunc(n.children[0].children, ofACase) {
			return fmt.Errorf("the cases stand in a list under the key %s; save only that list, or write one case on each line", quote(n.key))
		}
	}
	return nil
}

// isFlat tells a row of a table from an event line. A row may have a column
// named "component", but then it also has one for verdicts.
func (l *lexicon) isFlat(root *node) bool {
	if root.member("component") == nil && root.member("invariant") == nil && root.member("factors") == nil {
		return slices.ContainsFunc(root.children, func(n node) bool { return !slices.Contains(caseKeys, n.key) })
	}
	return root.member("invariant") == nil && slices.ContainsFunc(root.children, func(n node) bool {
		if slices.Contains(lineKeys, n.key) && !slices.Contains(l.opts.Invariants, n.key) {
			return false
		}
		return l.heading(n.key).holdsVerdicts()
	})
}

func (l *lexicon) decodeCase(root *node, r *record) error {
	for i := range root.children {
		var err error
		switch n := &root.children[i]; n.key {
		case "components":
			err = l.decodeSection(section(Component), n, r)
		case "invariants":
			err = l.decodeSection(section(Invariant), n, r)
		case "after":
			if n.kind != '{' && n.kind != 'n' {
				return fmt.Errorf(`"after" is %s; in a case line, write it like {"segment":["detect"]}`, n.describe())
			}
			for j := 0; j < len(n.children) && err == nil; j++ {
				err = l.decodeAfter(l.field(section(Component), n.children[j].key), &n.children[j], r)
			}
		default:
			err = l.decodeCommon(n, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lexicon) decodeEvent(root *node, r *record) error {
	component, err := l.subject(root, Component)
	if err != nil {
		return err
	}
	invariant, err := l.subject(root, Invariant)
	if err != nil {
		return err
	}
	stated, judged := false, false
	for i := range root.children {
		switch n := &root.children[i]; {
		case n.key == "component" || n.key == "invariant":
		case n.key == "status" && component != nil:
			stated, err = true, decodeValue(component, n, r)
		case n.key == "after" && component != nil:
			err = l.decodeAfter(component, n, r)
		case (n.key == "verdict" || n.key == "degree") && invariant != nil:
			if n.kind == 'n' {
				break
			}
			if judged = true; n.key == "degree" {
				err = decodeDegree(invariant, n, r)
			} else {
				err = decodeValue(invariant, n, r)
			}
		case n.kind == 'n' && slices.Contains(lineKeys, n.key):
		default:
			err = l.decodeCommon(n, r)
		}
		if err != nil {
			return err
		}
	}
	if component != nil && !stated {
		r.cells = append(r.cells, component.running())
	}
	if invariant != nil && !judged {
		if root.member("verdict") == nil && root.member("degree") == nil {
			return fmt.Errorf(`the line names the invariant %s but gives no "verdict"; add one`, quote(invariant.name))
		}
		r.cells = append(r.cells, invariant.null())
	}
	return nil
}

// subject returns the component or invariant that an event line is about, if any.
func (l *lexicon) subject(root *node, role Role) (*field, error) {
	n := root.member(role.String())
	if n == nil || n.kind == 'n' {
		return nil, nil
	}
	if !n.scalar() {
		return nil, fmt.Errorf("%q is %s; give one name, or use %q", n.key, n.describe(), n.key+"s")
	}
	return l.field(section(role), n.text), nil
}

// decodeCommon decodes a key that case lines and event lines share.
func (l *lexicon) decodeCommon(n *node, r *record) error {
	switch n.key {
	case "factors":
		return l.decodeSection(section(Factor), n, r)
	case "executions", "execution":
		return eachScalar(n, func(id *node) { r.addExecution([]byte(id.text)) })
	case "case", "run", "input", "time", "count", "version":
		if !n.scalar() {
			return fmt.Errorf("%q is %s; give a string or a number", n.key, n.describe())
		}
	default:
		if l.heading(n.key).stated() && !slices.Contains(lineKeys, n.key) {
			return l.decodeFlat(&node{children: []node{*n}}, "", r)
		}
		if !l.decodeCode(n, &r.code) {
			r.unknown = append(r.unknown, n.key)
		}
		return nil
	}
	switch {
	case n.kind == 'n':
	case n.key == "run":
		r.run = []byte(n.text)
	case n.key == "version":
		if vocabulary.Tidy(n.text) != "1" {
			return fatalf(`the log has "version" %s, but this mtcause reads version 1; upgrade it or, if that is the version of your system, log it under "factors"`, n.describe())
		}
	default:
		return l.reserved(n.key).store(n.text, r)
	}
	return nil
}

func (l *lexicon) decodeSection(s section, n *node, r *record) error {
	switch {
	case n.kind == 'n':
	case n.kind == '[' && s == section(Component):
		return eachScalar(n, func(name *node) { r.cells = append(r.cells, l.field(s, name.text).running()) })
	case n.kind != '{':
		return fmt.Errorf(`%q is %s; write it like {"NAME":VALUE}`, n.key, n.describe())
	}
	for i := range n.children {
		if err := decodeValue(l.field(s, n.children[i].key), &n.children[i], r); err != nil {
			return err
		}
	}
	return nil
}

func (l *lexicon) decodeAfter(to *field, n *node, r *record) error {
	return eachScalar(n, func(from *node) {
		r.after = append(r.after, fieldArrow{l.field(section(Component), from.text), to})
	})
}

// eachScalar visits a single value, or those of a list, but no null.
func eachScalar(n *node, visit func(*node)) error {
	items := n.children
	if n.kind != '[' {
		items = []node{*n}
	}
	for i := range items {
		if !items[i].scalar() {
			return fmt.Errorf("%s holds %s; give a list of strings", quote(n.key), items[i].describe())
		}
		if items[i].kind != 'n' {
			visit(&items[i])
		}
	}
	return nil
}

// decodeValue decodes the value of a variable. A list holds its values in the
// several executions of the case.
func decodeValue(f *field, n *node, r *record) error {
	switch {
	case f.ignored:
		r.cells = append(r.cells, f.null())
	case n.scalar():
		r.cells = append(r.cells, scalarCell(f, n))
	case f.role == Invariant && len(n.children) == 1 && n.children[0].key == "degree":
		return decodeDegree(f, &n.children[0], r)
	case f.role == Invariant && n.kind == '{' && n.member("0") != nil:
		return fmt.Errorf(`%s holds a whole column; write an object for each case, as pandas does with orient="records"`, quote(f.name))
	case f.role == Invariant:
		return fmt.Errorf(`the verdict on %s is %s; write "pass", "fail" or {"degree":NUMBER}`, quote(f.name), n.describe())
	case n.kind == '{':
		return fmt.Errorf("the %s %s is an object; give it a string, a number or a boolean, or leave it out with --ignore", f.role, quote(f.name))
	default:
		r.cells = append(r.cells, f.null())
		return eachScalar(n, func(item *node) {
			c := scalarCell(f, item)
			c.joins = true
			r.cells = append(r.cells, c)
		})
	}
	return nil
}

func scalarCell(f *field, n *node) cell {
	if n.kind == '0' {
		return f.numeral(n.text)
	}
	return f.quoted(n.text)
}

func decodeDegree(f *field, n *node, r *record) error {
	if n.kind == 'n' {
		r.cells = append(r.cells, f.null())
		return nil
	}
	x, ok := vocabulary.ParseNumber(n.text)
	if !ok {
		return fmt.Errorf("the degree of %s is %s; give a number", quote(f.name), n.describe())
	}
	c, err := f.graded(x)
	r.cells = append(r.cells, c)
	return err
}
