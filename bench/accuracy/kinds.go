package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/dag"
	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
)

// A system is a simulate.System or a simulate.Formula.
type system interface {
	Log() []logs.Case
	Graph() *dag.Graph
	Truth() simulate.Truth
}

// A kind is a row of the table. The kinds of one list share a subtotal.
type kind struct {
	name, list string
	draw       func(seed uint64) system
}

func allKinds() (kinds []kind) {
	for _, k := range simulate.Kinds {
		kinds = append(kinds, kind{k.Name, "discrete", func(seed uint64) system { return k.Draw(seed) }})
	}
	for _, k := range simulate.Families {
		kinds = append(kinds, kind{k.Name, "formula", func(seed uint64) system { return k.Draw(seed) }})
	}
	return kinds
}

func (k kind) answersTo(name string) bool { return name == k.name || name == k.list }

// choose returns the kinds that -only names, in the table's order.
func choose(only string) ([]kind, error) {
	kinds := allKinds()
	if only == "" {
		return kinds, nil
	}
	names := strings.Split(only, ",")
	for _, name := range names {
		if !slices.ContainsFunc(kinds, func(k kind) bool { return k.answersTo(name) }) {
			return nil, fmt.Errorf("-only: no kind or list is called %q; internal/simulate has them in kinds.go and families.go", name)
		}
	}
	return slices.DeleteFunc(kinds, func(k kind) bool { return !slices.ContainsFunc(names, k.answersTo) }), nil
}
