package vec

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestFloatsAndTheDispatchHelpersInline(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	out, err := exec.Command("go", "build", "-gcflags=-m", "./testdata/caller").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range []string{`View\[.*\]\.Floats`, "start", "width", "feedsBack", "grouped", "isLong", "canonical"} {
		if !regexp.MustCompile(`inlining call to vec\.` + name).Match(out) {
			t.Errorf("%s is not inlined", name)
		}
	}
}
