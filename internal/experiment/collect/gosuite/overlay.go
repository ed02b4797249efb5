package gosuite

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A test that panics ends its binary before the coverage is written. So the go command
// builds copies of the test files, in which each test turns its panic into a failure.
// Both additions go on existing lines, so that line numbers stay as they are.
const (
	addedImports = `; import (mtcauseFmt "fmt"; mtcauseDebug "runtime/debug")`
	addedRecover = `defer func() { if mtcauseValue := recover(); mtcauseValue != nil { ` +
		`mtcauseFmt.Printf("panic: %%v\n\n%%s", mtcauseValue, mtcauseDebug.Stack()); %s.Fail() } }(); `
)

// writeOverlay writes those copies, and returns the file for the go command's -overlay.
func writeOverlay(modules []module, scratch string) (string, error) {
	replace := map[string]string{}
	visit := func(path string, entry fs.DirEntry, err error) error {
		// What cannot be read is left to the go command, which reports it if it matters.
		switch {
		case err != nil:
		case entry.IsDir() && holdsNoPackages(entry.Name()) && !strings.HasSuffix(path, string(filepath.Separator)):
			return fs.SkipDir
		case strings.HasSuffix(path, "_test.go"):
			text, _ := os.ReadFile(path)
			if changed, ok := recovering(text); ok {
				copied := filepath.Join(scratch, strconv.Itoa(len(replace))+"_"+entry.Name())
				replace[path] = copied
				return os.WriteFile(copied, changed, 0o600)
			}
		}
		return nil
	}
	for _, m := range modules {
		// The final separator marks the top, and follows it if it is a link.
		if err := filepath.WalkDir(m.Dir+string(filepath.Separator), visit); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "overlay.json")
	return path, os.WriteFile(path, data, 0o600)
}

func holdsNoPackages(folder string) bool {
	return folder[0] == '.' || folder[0] == '_' || folder == "testdata" || folder == "vendor" || folder == "node_modules"
}

// recovering returns a test file in which each test, and each subtest that is written
// in its call of Run, recovers. It reports false if the file has none, or is not Go.
func recovering(text []byte) ([]byte, bool) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	// guarded maps the body of each test to the name of its *testing.T.
	guarded := map[*ast.BlockStmt]string{}
	var changed []byte
	copied := 0
	insert := func(at token.Pos, added string) {
		offset := files.File(at).Offset(at)
		changed = append(append(changed, text[copied:offset]...), added...)
		copied = offset
	}
	insert(file.Name.End(), addedImports)
	found := false
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil && strings.HasPrefix(n.Name.Name, "Test") {
				guarded[n.Body] = nameOfT(n.Type)
			}
		case *ast.CallExpr:
			if method, ok := n.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Run" && len(n.Args) == 2 {
				if subtest, ok := n.Args[1].(*ast.FuncLit); ok {
					guarded[subtest.Body] = nameOfT(subtest.Type)
				}
			}
		case *ast.BlockStmt:
			if t := guarded[n]; t != "" {
				insert(n.Lbrace+1, fmt.Sprintf(addedRecover, t))
				found = true
			}
		}
		return true
	})
	return append(changed, text[copied:]...), found
}

// nameOfT returns the name of a function's only parameter if that is a *testing.T, or "".
func nameOfT(f *ast.FuncType) string {
	params := f.Params.List
	if len(params) != 1 || len(params[0].Names) != 1 || params[0].Names[0].Name == "_" || types.ExprString(params[0].Type) != "*testing.T" {
		return ""
	}
	return params[0].Names[0].Name
}
