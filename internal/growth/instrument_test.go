package growth_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/internal/growth"
)

const module = "github.com/colonnade-ecs/colonnade"

// tested lists the packages each of whose operations must be measured.
var tested = []string{"ecs", "scheduler"}

// scanning lists the functions that go through their first argument and call no
// function of ours as they do, so that nothing else would count their work.
var scanning = []string{
	"clear", "slices.Contains", "slices.Index", "slices.Equal", "slices.Compare", "slices.Clone", "slices.Reverse",
	"slices.Sort", "slices.Compact", "slices.Max", "slices.Min", "maps.Keys", "maps.Values", "maps.Clone",
	"bytes.Equal", "bytes.Count", "strings.Count",
}

// writeOverlay makes a copy with counters of space, the tested packages and all that
// they import from this module, and returns the file that tells the go command to build from it.
func writeOverlay(t *testing.T) string {
	args := []string{"list", "-deps", "-f", `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`, module + "/space"}
	for _, name := range tested {
		args = append(args, module+"/"+name)
	}
	list, err := exec.CommandContext(t.Context(), "go", args...).Output()
	must(err)
	dir, copies := t.TempDir(), map[string]string{}
	for line := range strings.Lines(string(list)) {
		pkg, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if pkg == module+"/space/internal/slots" {
			continue // its kernels refuse to start if their source has changed
		}
		source, err := os.ReadFile(file)
		must(err)
		copied := filepath.Join(dir, fmt.Sprint(len(copies), ".go"))
		copies[filepath.Clean(file)] = copied
		must(os.WriteFile(copied, []byte(instrument(strings.TrimPrefix(pkg, module+"/"), string(source))), 0o600))
	}
	text, err := json.Marshal(map[string]any{"Replace": copies})
	must(err)
	overlay := filepath.Join(dir, "overlay.json")
	must(os.WriteFile(overlay, text, 0o600))
	return overlay
}

// instrument returns one file of pkg with calls of the counters put in. It adds no
// line before the end, so the positions in a panic stay true.
func instrument(pkg, source string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	must(err)
	inserts := make([]string, len(source)+1) // by offset
	put := func(at token.Pos, text string) { inserts[at-file.FileStart] += text }
	wrap := func(n ast.Node, counter string) {
		put(n.Pos(), "growth_."+counter+"(")
		put(n.End(), ")")
	}
	count := func(body *ast.BlockStmt) { put(body.Lbrace+1, "growth_.Step();") }

	put(file.Name.End(), fmt.Sprintf("; import growth_ %q", module+"/internal/growth"))
	put(file.FileEnd, "\nvar _ = growth_.Step\n")
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec:
			if n.Path.Value == `"slices"` { // it may lose its only use below
				put(file.FileEnd, "var _ = slices.Clip[[]int]\n")
			}
		case *ast.FuncDecl:
			if n.Body == nil {
				break
			}
			if count(n.Body); slices.Contains(tested, pkg) && n.Name.IsExported() {
				put(n.Body.Lbrace+1, fmt.Sprintf("growth_.Enter(%q);", operationName(pkg, n)))
			}
		case *ast.FuncLit:
			count(n.Body)
		case *ast.ForStmt:
			count(n.Body)
		case *ast.RangeStmt:
			count(n.Body)
		case *ast.CallExpr:
			switch name := types.ExprString(n.Fun); {
			case name == "copy":
				wrap(n, "Copied")
			case name == "append" && n.Ellipsis.IsValid():
				wrap(n.Args[1], "Scanned")
			case slices.Contains(scanning, name):
				wrap(n.Args[0], "Scanned")
			case name == "slices.Insert" || name == "slices.Delete":
				put(n.Fun.Pos(), "growth_"+path.Ext(name)+"/*")
				put(n.Fun.End(), "*/")
			}
		}
		return true
	})
	var out strings.Builder
	for i, text := range inserts {
		if out.WriteString(text); i < len(source) {
			out.WriteByte(source[i])
		}
	}
	return out.String()
}

// operationName spells f as .ci/api.txt does, up to its parameters.
func operationName(pkg string, f *ast.FuncDecl) string {
	if f.Recv == nil {
		return pkg + ": func " + f.Name.Name
	}
	receiver, _, _ := strings.Cut(types.ExprString(f.Recv.List[0].Type), "[")
	return pkg + ": method (" + receiver + ") " + f.Name.Name
}

func TestCountersCountWhatTheyPassOn(t *testing.T) {
	growth.Take()
	growth.Step()
	growth.Enter("one")
	list := growth.Delete(growth.Insert(growth.Scanned([]int{1, 2, 3}), 1, 9), 0, 1)
	if growth.Copied(5) != 5 || !slices.Equal(list, []int{9, 2, 3}) {
		t.Errorf("got %v", list)
	}
	if work, names := growth.Take(); work != 1+3+2+3+5 || !slices.Equal(names, []string{"one"}) {
		t.Errorf("counted %d, and the calls %q", work, names)
	}
}
