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
// A helper may look just like a subtest, and must pass its panic on; its caller tells.
const (
	addedImports = `; import (mtcauseFmt "fmt"; mtcauseRuntime "runtime"; mtcauseDebug "runtime/debug")`
	addedRecover = `if mtcausePC, _, _, _ := mtcauseRuntime.Caller(1); mtcauseRuntime.FuncForPC(mtcausePC).Name() == %q { ` +
		`defer func() { if mtcauseValue := recover(); mtcauseValue != nil { ` +
		`mtcauseFmt.Printf("panic: %%v\n\n%%s", mtcauseValue, mtcauseDebug.Stack()); %s.Fail() } }() }; `

	callerOfTests       = "testing.tRunner"
	callerOfFuzzTargets = "reflect.Value.call"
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

// recovering returns a test file in which each test, subtest and fuzz target
// recovers. It reports false if the file has none, or is not Go.
func recovering(text []byte) ([]byte, bool) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	var changed []byte
	copied := 0
	insert := func(at token.Pos, added string) {
		offset := files.File(at).Offset(at)
		changed = append(append(changed, text[copied:offset]...), added...)
		copied = offset
	}
	insert(file.Name.End(), addedImports)
	found := false
	guard := func(f *ast.FuncType, body *ast.BlockStmt, caller string) {
		if t := nameOfT(f); t != "" && body != nil {
			insert(body.Lbrace+1, fmt.Sprintf(addedRecover, caller, t))
			found = true
		}
	}
	fuzzTargets := map[ast.Node]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.CallExpr:
			if method, ok := n.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Fuzz" && len(n.Args) == 1 {
				fuzzTargets[n.Args[0]] = true
			}
		case *ast.FuncDecl:
			if n.Type.Params.NumFields() == 1 {
				guard(n.Type, n.Body, callerOfTests)
			}
		case *ast.FuncLit:
			if fuzzTargets[n] {
				guard(n.Type, n.Body, callerOfFuzzTargets)
			} else if n.Type.Params.NumFields() == 1 {
				guard(n.Type, n.Body, callerOfTests)
			}
		}
		return true
	})
	return append(changed, text[copied:]...), found
}

// nameOfT returns the name of a function's first parameter if that is a *testing.T, or "".
func nameOfT(f *ast.FuncType) string {
	params := f.Params.List
	if len(params) == 0 || len(params[0].Names) != 1 || params[0].Names[0].Name == "_" || types.ExprString(params[0].Type) != "*testing.T" {
		return ""
	}
	return params[0].Names[0].Name
}
