package ecs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const modulePath = "github.com/colonnade-ecs/colonnade"

func TestHotPathsInlineAndNothingEscapes(t *testing.T) {
	if testing.Short() || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("runs the compiler, and reads 64-bit assembly")
	}
	source := readFile(t, "testdata/hot/hot.go")
	t.Run("in this module", func(t *testing.T) { checkCompiled(t, "testdata/hot", source) })
	t.Run("in another", func(t *testing.T) {
		root, err := filepath.Abs("..")
		if err != nil {
			t.Fatal(err)
		}
		mod := strings.Replace(readFile(t, "../go.mod"), modulePath, "example.test/hot", 1)
		mod += fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", modulePath, root)
		dir := t.TempDir()
		for name, text := range map[string]string{"go.mod": mod, "go.sum": readFile(t, "../go.sum"), "hot.go": source} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		checkCompiled(t, dir, source)
	})
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var (
	// slowPath matches the calls that a hot loop may contain but rarely takes.
	slowPath = regexp.MustCompile(`runtime\.(morestack|panic|gopanic)|\.catchUp\(|\.refuse\(`)
	// escapeLine passes over the constant text of a panic.
	escapeLine = regexp.MustCompile(`hot\.go:\d+:\d+: (moved to heap|[^"].* escapes to heap)`)
)

func checkCompiled(t *testing.T, dir, source string) {
	t.Helper()
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S -m -d=ssa/check_bce", ".")
	build.Dir = dir
	out, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	function, seen := "", 0
	for line := range strings.Lines(string(out)) {
		if name, _, ok := strings.Cut(line, " STEXT"); ok {
			// A loop body that is not inlined shows as a call from its function.
			if function = ""; regexp.MustCompile(`hot\.Hot\w+$`).MatchString(name) {
				function, seen = name, seen+1
			}
		}
		if function != "" && strings.Contains(line, "\tCALL\t") && !slowPath.MatchString(line) {
			t.Errorf("%s makes a call: %s", function, line)
		}
		if escapeLine.MatchString(line) {
			t.Errorf("a value escapes: %s", line)
		}
	}
	if want := strings.Count(source, "\nfunc Hot"); seen != want {
		t.Errorf("found the assembly of %d functions, want %d", seen, want)
	}
	for i, line := range strings.Split(source, "\n") {
		if strings.HasSuffix(line, "// no bounds check") && regexp.MustCompile(fmt.Sprintf(`hot\.go:%d:\d+: Found`, i+1)).Match(out) {
			t.Errorf("line %d has a bounds check: %s", i+1, line)
		}
	}
}
