// Package yamlfile reads a YAML file into a struct, strictly. Its errors name
// the file, the line, the value and the remedy.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mtcause/mtcause/internal/base/textio"
)

// maxMiB is the size of the largest file that is read.
const maxMiB = 4

// Place is a spot in a file, for errors that are found after reading.
type Place struct {
	file string
	// line is negative for a place in no file.
	line int
	node *yaml.Node
}

// Named returns the place of what no file holds, such as the value of a flag.
func Named(name string) Place { return Place{file: name, line: -1} }

// Key returns the place of a key of a mapping, or p if there is no such key.
func (p Place) Key(name string) Place {
	node := resolved(p.node)
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == name {
			return Place{p.file, node.Content[i].Line, node.Content[i+1]}
		}
	}
	return Place{p.file, p.line, nil}
}

// Index returns the place of an item of a list, or p if there is no such item.
func (p Place) Index(i int) Place {
	if node := resolved(p.node); node.Kind == yaml.SequenceNode && i < len(node.Content) {
		return Place{p.file, node.Content[i].Line, node.Content[i]}
	}
	return p
}

// Keys returns the keys of a mapping, in the order of the file.
func (p Place) Keys() (keys []string) {
	node := resolved(p.node)
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i]; key.Tag != mergeTag {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

// Errorf returns an error that begins with the file and the line.
func (p Place) Errorf(format string, args ...any) error {
	if p.line < 0 {
		return fmt.Errorf("%s: %w", p.file, fmt.Errorf(format, args...))
	}
	return fmt.Errorf("%s:%d: %w", p.file, max(1, p.line), fmt.Errorf(format, args...))
}

func (p Place) at(node *yaml.Node) Place { return Place{p.file, node.Line, node} }

func resolved(node *yaml.Node) *yaml.Node {
	switch {
	case node == nil:
		return &yaml.Node{}
	case node.Kind == yaml.AliasNode:
		return node.Alias
	}
	return node
}

// Read fills a struct from a file. A key that the struct lacks is an error, and
// so is a `version` other than 1. Where a list is expected, a single item stands
// for a list of one. An empty file leaves the struct as it is.
func Read[T any](path string, into *T) (Place, error) {
	root := Place{file: path}
	node, err := parse(path)
	if err != nil || node == nil {
		return root, err
	}
	root = root.at(node)
	if v := root.Key("version"); v.node != nil && resolved(v.node).Value != "1" {
		return root, v.Errorf("version %q is not known: this mtcause reads version 1, so upgrade it or write `version: 1`", resolved(v.node).Value)
	}
	if err := checkShape[T](root); err != nil {
		return root, err
	}
	return root, located(path, node.Decode(into))
}

func parse(path string) (*yaml.Node, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := textio.ReadAll(f, path, maxMiB)
	if err != nil {
		return nil, err
	}
	var only *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return only, refuseTags(Place{file: path}, only, strings.Split(text, "\n"))
		case err != nil:
			return nil, located(path, err)
		case document.Content[0].Tag == nullTag:
		case only != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document begins here: keep one in a file", path, document.Line)
		default:
			only = document.Content[0]
		}
	}
}

// refuseTags finds a value that begins with "!". YAML takes that for a tag and
// drops it, which would silently turn the expression "! a" into "a".
func refuseTags(p Place, node *yaml.Node, lines []string) error {
	if node == nil {
		return nil
	}
	if node.Kind == yaml.ScalarNode && node.Line <= len(lines) && strings.Contains(lines[node.Line-1], "!") {
		line := []rune(lines[node.Line-1])
		if rest := string(line[min(len(line), node.Column-1):]); strings.HasPrefix(rest, "!") && !strings.HasPrefix(rest, "!!") {
			return p.at(node).Errorf("YAML takes the ! in %q for a tag: put the value in quotes", strings.TrimSpace(rest))
		}
	}
	for _, child := range node.Content {
		if err := refuseTags(p, child, lines); err != nil {
			return err
		}
	}
	return nil
}

var libraryError = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)`)

// remedies completes the YAML library's commonest complaints.
var remedies = []struct{ complaint, remedy string }{
	{"cannot start any token", "indent with spaces, not tabs, and quote a value that begins with @, ` or %"},
	{"tab character", "indent with spaces"},
	{"mapping values are not allowed", `check the indentation, and quote a value that holds ": "`},
	{"did not find expected", "check the indentation and the brackets, and put an expression in single quotes"},
	{"alphabetic or numeric character", "quote a value that begins with * or &"},
	{"could not find expected", "put a colon and a plain space after each key"},
	{"unknown anchor", "quote a value that begins with *"},
	{"already defined", "keep one of the two"},
}

func located(path string, err error) error {
	if err == nil {
		return nil
	}
	match := libraryError.FindStringSubmatch(err.Error())
	line, message := match[1], match[2]
	for _, r := range remedies {
		if strings.Contains(message, r.complaint) {
			message += ": " + r.remedy
			break
		}
	}
	if line != "" {
		path += ":" + line
	}
	return fmt.Errorf("%s: %s", path, message)
}
