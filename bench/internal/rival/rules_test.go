package rival

import (
	"os/exec"
	"strings"
	"testing"
)

// A call for each entity would slow every baseline, and flatter the kernels.
func TestPlainFormsAreInlined(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".", "../rule").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "rule.SeekLoop") {
		t.Fatalf("%v:\n%.1000s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		if _, callee, ok := strings.Cut(line, "\tCALL\t"); ok && (strings.Contains(strings.ToLower(callee), ".plain") || strings.Contains(callee, "/inline.")) {
			t.Errorf("not inlined: %s", line)
		}
	}
}
