package main

import (
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// mayBeNull holds the keys whose null means that there is no such thing. Of these only
// the sets and intervals are lists.
var mayBeNull = []string{
	"adjustment_set", "front_door", "optimal", "interval", "fix_alone_interval",
	"adjusted", "baseline", "baseline_by", "composite", "confounder", "degree_influence", "difference",
	"fix_alone", "influence", "lead", "suite", "when", "mean_degree", "more_cases", "share", "violations",
}

// scriptLists is `lists FILE`: no other key of the JSON in FILE may be null, as one
// for a nil slice would be.
func scriptLists(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: lists FILE")
	}
	keys := keyTypes{}
	for _, value := range readJSONValues(ts, args[0]) {
		keys.add("$", value)
	}
	if len(keys) == 0 {
		ts.Fatalf("%s holds no JSON", args[0])
	}
	for path, types := range keys {
		key := path[strings.LastIndexByte(path, '.')+1:]
		if slices.Contains(types, "null") && !slices.Contains(mayBeNull, key) {
			ts.Fatalf("%s is null", path)
		}
	}
}
