package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the top folders. Each may import only itself and those after it.
var layers = []string{"docs", "e2e", "cmd", "tui", "sessions", "sources", "engine", "internal", "examples"}

// onlyFrom holds, for a package and those below it, the folders that may import it.
var onlyFrom = map[string][]string{
	"C":                 {"engine/duck"},
	"github.com/duckdb": {"engine/duck"},
	// The saved connections are YAML too, but no recipe.
	"go.yaml.in/yaml":      {"engine/spec", "sources/database"},
	"charm.land":           {"tui"},
	"decant/engine/spark":  {"engine/spark", "sources/cluster", "docs/generate"},
	"decant/engine/local":  {"engine/local", "sessions/planner"},
	"decant/engine/sqlgen": {"engine/duck", "engine/formula", "engine/local", "engine/sandbox", "engine/spark", "sources/formats/parquet"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "decant/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(path string) int { return slices.Index(layers, strings.Split(path, "/")[1]) }
	for line := range strings.Lines(string(out)) {
		importer, imports, _ := strings.Cut(strings.TrimSpace(line), " ")
		for imported := range strings.FieldsSeq(imports) {
			ours := within(imported, "decant")
			switch {
			case ours && layer(imported) < layer(importer):
				t.Errorf("%s imports %s, which is above it", importer, imported)
			case ours && importer == "decant/engine/rel" && imported != "decant/engine/diag":
				t.Errorf("rel imports %s", imported)
			}
			for guarded, allowed := range onlyFrom {
				if within(imported, guarded) && !slices.ContainsFunc(allowed, func(folder string) bool { return within(importer, "decant/"+folder) }) {
					t.Errorf("%s imports %s, which only %s may", importer, imported, strings.Join(allowed, ", "))
				}
			}
		}
	}
}

// A statement in the header of an if or a switch is easy to miss, so it may only declare variables.
func TestHeadersOnlyDeclare(t *testing.T) {
	t.Parallel()
	files := token.NewFileSet()
	check := func(header ast.Stmt) {
		if assignment, ok := header.(*ast.AssignStmt); header != nil && (!ok || assignment.Tok != token.DEFINE) {
			t.Errorf("%s: put this statement on a line of its own", files.Position(header.Pos()))
		}
	}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.IfStmt:
				check(node.Init)
				if runsForEffect(node.Cond) {
					t.Errorf("%s: put this call on a line of its own", files.Position(node.Cond.Pos()))
				}
			case *ast.SwitchStmt:
				check(node.Init)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// runsForEffect reports whether a condition is like do(func() error {…}) != nil, which is there to run the function.
func runsForEffect(condition ast.Expr) bool {
	isFunction := func(e ast.Expr) bool { _, ok := e.(*ast.FuncLit); return ok }
	for node := range ast.Preorder(condition) {
		comparison, ok := node.(*ast.BinaryExpr)
		if !ok || types.ExprString(comparison.Y) != "nil" {
			continue
		}
		if call, ok := comparison.X.(*ast.CallExpr); ok && (isFunction(call.Fun) || slices.ContainsFunc(call.Args, isFunction)) {
			return true
		}
	}
	return false
}
