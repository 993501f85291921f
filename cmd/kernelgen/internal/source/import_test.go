package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAMissingImportThatNoKernelNeedsIsPassedOver(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module game\n\ngo 1.26\n",
		"game.go": `package game

import "game/missing"

func other() { missing.F() }

//ecs:rows
func grow(x *float32) { *x++ }
`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	pkg, err := Load(dir)
	if err != nil || len(pkg.Kernels) != 1 || pkg.Kernels[0].SSA == nil {
		t.Errorf("got %+v, %v", pkg, err)
	}
}
