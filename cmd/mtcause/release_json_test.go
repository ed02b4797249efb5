package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptKeys is `keys LIST FILE...`. Taken together, the JSON in the files must
// have every key of the release's keys/LIST.txt, with the same types. A key may
// stop being null, but may not start to be. New keys pass.
func scriptKeys(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: keys LIST FILE...")
	}
	current := keyTypes{}
	for _, file := range args[1:] {
		for _, value := range readJSONValues(ts, file) {
			current.add("$", value)
		}
	}
	released, err := recorded(filepath.Join(ts.Getenv("RELEASE"), "keys", args[0]+".txt"), current.lines())
	ts.Check(err)

	var broken []string
	for _, line := range released {
		path, types, _ := strings.Cut(line, " ")
		if got := current[path]; got == nil {
			broken = append(broken, path+" is lost")
		} else if !compatibleTypes(strings.Fields(types), got) {
			broken = append(broken, fmt.Sprintf("%s was %s, and is %s", path, types, strings.Join(got, " ")))
		}
	}
	if broken != nil {
		ts.Fatalf("the JSON breaks the release's promise:\n%s", strings.Join(broken, "\n"))
	}
}

func compatibleTypes(released, current []string) bool {
	if slices.Equal(released, []string{"null"}) { // the recording shows no type to keep
		return true
	}
	if !slices.Contains(current, "null") {
		released = slices.DeleteFunc(released, func(name string) bool { return name == "null" })
	}
	return slices.Equal(released, current)
}

// keyTypes maps a path, such as $.ranking[].rank, to the sorted JSON types seen there.
type keyTypes map[string][]string

var (
	// keyedByName are the objects whose keys are the user's names. A path has * for them.
	keyedByName = []string{
		"baselines", "components", "distribution", "do", "factors", "given", "invariants", "own_invariants",
		"weights", "when",
	}
	// usersOwn are the keys that hold whatever the user's program reads or writes.
	usersOwn = []string{"input", "output", "follow_ups"}
)

func (k keyTypes) add(path string, value any) {
	key := path[strings.LastIndexByte(path, '.')+1:]
	if slices.Contains(usersOwn, key) {
		k[path] = []string{"any"}
		return
	}
	kind := "null"
	switch value := value.(type) {
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		kind = "string"
	case []any:
		kind = "array"
		for _, item := range value {
			k.add(path+"[]", item)
		}
	case map[string]any:
		kind = "object"
		for name, member := range value {
			if slices.Contains(keyedByName, key) {
				name = "*"
			}
			k.add(path+"."+name, member)
		}
	}
	if i, found := slices.BinarySearch(k[path], kind); !found {
		k[path] = slices.Insert(k[path], i, kind)
	}
}

func (k keyTypes) lines() []string {
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(k)) {
		lines = append(lines, path+" "+strings.Join(k[path], " "))
	}
	return lines
}

// scriptHas is `has FILE WANT`: the JSON in FILE must hold that in the file WANT.
// An object may have further keys. An array must have the same length, and its
// objects may come in any order.
func scriptHas(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: has FILE WANT")
	}
	if !holdsJSON(readJSONValues(ts, args[0]), readJSONValues(ts, args[1])) {
		ts.Fatalf("%s does not hold %s:\n%s", args[0], args[1], ts.ReadFile(args[1]))
	}
}

func holdsJSON(got, want any) bool {
	switch want := want.(type) {
	case float64:
		x, ok := got.(float64)
		return ok && math.Abs(x-want) < 1e-6
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, wanted := range want {
			member, found := object[name]
			ok = ok && found && holdsJSON(member, wanted)
		}
		return ok
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			return false
		}
		for i, wanted := range want {
			candidates := items[i : i+1]
			if _, isObject := wanted.(map[string]any); isObject {
				candidates = items
			}
			ok = ok && slices.ContainsFunc(candidates, func(item any) bool { return holdsJSON(item, wanted) })
		}
		return ok
	}
	return got == want
}

// readJSONValues reads one JSON value, or JSON lines. The file may be stdout.
func readJSONValues(ts *testscript.TestScript, file string) []any {
	var values []any
	for decoder := json.NewDecoder(strings.NewReader(ts.ReadFile(file))); decoder.More(); {
		var value any
		ts.Check(decoder.Decode(&value))
		values = append(values, value)
	}
	return values
}
