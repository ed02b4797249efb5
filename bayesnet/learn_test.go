package bayesnet_test

import (
	"slices"
	"testing"

	"github.com/mtcause/mtcause/bayesnet"
)

func TestLearnTakesNoParentThatSplitsNoCases(t *testing.T) {
	column := func(name string, first, second int32) bayesnet.Column {
		codes := slices.Concat(slices.Repeat([]int32{first}, 1000), slices.Repeat([]int32{second}, 1000))
		return bayesnet.Column{Name: name, States: binary, Codes: codes}
	}
	d := &bayesnet.Data{Columns: []bayesnet.Column{column("a", 0, 1), column("constant", 1, 1), column("copy", 0, 1), column("v", 0, 1)}}
	g, err := bayesnet.Learn(t.Context(), d, func(_, to string) bool { return to == "v" })
	if err != nil {
		t.Fatal(err)
	}
	if got := g.Parents("v"); len(got) != 1 || got[0] == "constant" {
		t.Errorf("the parents are %v, want a or its copy", got)
	}
}
