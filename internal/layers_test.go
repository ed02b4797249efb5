// Package internal holds only the test of its own layout, which docs/architecture.md describes.
package internal

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/mtcause/mtcause/"

// layers lists the groups of packages from the bottom up. A package may import from its
// own group, and from the layers below its own.
var layers = [][]string{
	{"internal/base"},
	{"logs", "dag", "shapley"},
	{"dsep"},
	{"internal/engine/cases"},
	{"internal/engine/structure"},
	{"internal/engine/mechanism"},
	{"internal/engine/repair"},
	{"internal/engine/evidence"},
	{"internal/engine"},
	{"bayesnet"},
	{"rca"},
	{"internal/ingest"},
	{"internal/ask", "internal/experiment"},
	{"internal/plan"},
	{"internal/render", "internal/simulate"},
	{"cmd", "bench", "examples"},
}

// place returns the narrowest group that holds a folder, and its layer, or −1.
func place(folder string) (group string, layer int) {
	layer = -1
	for i, groups := range layers {
		for _, g := range groups {
			if strings.HasPrefix(folder+"/", g+"/") && len(g) > len(group) {
				group, layer = g, i
			}
		}
	}
	return group, layer
}

// importsByFolder returns what each package imports outside its tests. It reads the
// files itself, so that `go test` sees when its cached result is stale.
func importsByFolder(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if path != ".." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		if p, _ := build.ImportDir(path, 0); len(p.GoFiles) > 0 {
			imports[strings.TrimPrefix(filepath.ToSlash(path), "../")] = p.Imports
		}
		return nil
	})
	if err != nil || len(imports["rca"]) == 0 {
		t.Fatalf("cannot read the module's packages: %v", err)
	}
	return imports
}

func TestImportsRunOneWay(t *testing.T) {
	for folder, imports := range importsByFolder(t) {
		group, layer := place(folder)
		if layer < 0 {
			t.Errorf("%s is in no group; move it into one", folder)
			continue
		}
		for _, path := range imports {
			imported, ours := strings.CutPrefix(path, module)
			if !ours {
				continue
			}
			importedGroup, importedLayer := place(imported)
			if importedGroup != group && importedLayer >= layer {
				t.Errorf("%s imports %s, but %s is not below %s", folder, imported, importedGroup, group)
			}
			if group == "cmd" && importedGroup == "internal/simulate" {
				t.Errorf("%s imports %s, which is for tests and benchmarks", folder, imported)
			}
		}
	}
}

// Graphviz takes a while to start and writes a cache, which no user of a public package
// should pay for. Those all lie below render.
func TestOnlyRenderDrawsOrKnowsTheTerminal(t *testing.T) {
	for folder, imports := range importsByFolder(t) {
		prints := slices.ContainsFunc(imports, func(path string) bool {
			return strings.Contains(path, "go-graphviz") || path == "golang.org/x/term"
		})
		if group, _ := place(folder); prints && group != "internal/render" {
			t.Errorf("%s imports Graphviz or the terminal's package", folder)
		}
	}
}
