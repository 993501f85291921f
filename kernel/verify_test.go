package kernel

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/internal/fingerprint"
)

//go:embed path.go
var someSource embed.FS

func TestVerifyStopsUnlessThePackageHasTheDeclaration(t *testing.T) {
	Register("example.com/lib", someSource)
	text, err := someSource.ReadFile("path.go")
	if err != nil {
		t.Fatal(err)
	}
	sum := fingerprint.File("path.go", text)[1].Sum
	verify := func(d Dependency) (message string) {
		defer func() { message = fmt.Sprint(recover()) }()
		Verify("example.com/sim", []Dependency{{Path: "example.com/lib", Sum: sum}, d})
		return ""
	}
	const stale = "kernel: the kernels of example.com/sim are out of date, since %s: run go generate in that package"
	for d, want := range map[Dependency]string{
		{Path: "example.com/lib", Name: "Path", Sum: sum}:     "<nil>",
		{Path: "example.com/lib", Name: "Path", Sum: sum + 1}: fmt.Sprintf(stale, "Path in example.com/lib has changed"),
		{Path: "example.com/new", Name: "Path", Sum: sum}:     fmt.Sprintf(stale, "Path in example.com/new has changed"),
		{Path: "example.com/unlinked", Version: "v1.0.0"}:     "<nil>",
	} {
		if got := verify(d); got != want {
			t.Errorf("%v: got %q, want %q", d, got, want)
		}
	}
}

func TestAnotherReleaseOfAModuleIsAChange(t *testing.T) {
	d := Dependency{Path: "example.com/vec", Version: "v1.0.0"}
	for want, module := range map[string]*debug.Module{
		"":                          {Version: "v0.9.0", Replace: &debug.Module{Version: "v1.0.0"}},
		"is now at v1.1.0, not v1":  {Version: "v1.1.0"},
		"is now at (devel), not v1": {Version: "v1.0.0", Replace: &debug.Module{Version: "(devel)"}},
	} {
		module.Path = d.Path
		got := d.changeAmong([]*debug.Module{{Path: "example.com/other", Version: "v2.0.0"}, module})
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATestBinaryFindsItsReleasesInGoMod(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.MkdirAll(filepath.Join(dir, "m", "sim"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("m/go.mod", "module example.com/m\n\nrequire (\n\texample.com/vec v1.1.0 // indirect\n)\n")
	t.Chdir(filepath.Join(dir, "m", "sim"))
	t.Setenv("GOWORK", "")
	check := func(path, version, want string) {
		t.Helper()
		if got := (Dependency{Path: "example.com/vec", Version: version}).changeInGoMod(path); got != want {
			t.Errorf("%s with %s: got %q, want %q", path, version, got, want)
		}
	}
	check("example.com/m/sim", "v1.1.0", "")
	check("example.com/m/sim", "v1.0.0", "example.com/vec is no longer at v1.0.0")
	check("example.com/more", "v1.0.0", "")
	write("go.work", "use ./m\n")
	check("example.com/m/sim", "v1.0.0", "")
}
