package kernel

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/colonnade-ecs/colonnade/internal/fingerprint"
)

// A Dependency is something that generated code was made from: a declaration, or a
// release of a module.
type Dependency struct {
	// Path is the import path of the declaration's package, or the module's path.
	Path string
	// Name and Sum identify a declaration, and Version a release.
	Name    string
	Sum     uint64
	Version string
}

// sources holds the declarations of the packages that have registered.
var sources struct {
	sync.Mutex
	has map[Dependency]bool // by Path and Sum alone
}

// Register gives source files of a package, as they are compiled into the program,
// to [Verify]. A package with kernels registers its own, and so does one that they
// depend on.
func Register(path string, files embed.FS) {
	sources.Lock()
	defer sources.Unlock()
	if sources.has == nil {
		sources.has = map[Dependency]bool{}
	}
	entries, _ := files.ReadDir(".") // reading what is embedded cannot fail
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		for _, declaration := range fingerprint.File(entry.Name(), text) {
			sources.has[Dependency{Path: path, Sum: declaration.Sum}] = true
		}
	}
}

// Verify panics if the kernels of the package with the given path were generated from
// anything other than what is in this program. Generated code calls it at start-up.
func Verify(path string, dependencies []Dependency) {
	for _, d := range dependencies {
		if change := d.change(path); change != "" {
			panic(fmt.Errorf("kernel: the kernels of %s are out of date, since %s: run go generate in that package", path, change))
		}
	}
}

// change says how d has changed for the package with the given path, or returns "".
func (d Dependency) change(path string) string {
	if d.Version == "" {
		sources.Lock()
		defer sources.Unlock()
		if !sources.has[Dependency{Path: d.Path, Sum: d.Sum}] {
			return fmt.Sprintf("%s in %s has changed", d.Name, d.Path)
		}
		return ""
	}
	if info, ok := debug.ReadBuildInfo(); ok && len(info.Deps) > 0 {
		return d.changeAmong(info.Deps)
	}
	return d.changeInGoMod(path)
}

// changeAmong is change for a release, given the modules of the program.
func (d Dependency) changeAmong(modules []*debug.Module) string {
	for _, module := range modules {
		if used := cmp.Or(module.Replace, module); module.Path == d.Path && used.Version != d.Version {
			return fmt.Sprintf("%s is now at %s, not %s", d.Path, used.Version, d.Version)
		}
	}
	return ""
}

// changeInGoMod is change for a release, in a test binary. That does not list its modules,
// but go test runs it inside its own, so go.mod tells. Where a workspace may overrule go.mod,
// or the package belongs to another module, nothing is known.
func (d Dependency) changeInGoMod(path string) string {
	work := os.Getenv("GOWORK")
	var goMod []byte
	dir, _ := os.Getwd() // without it there is no go.mod to find
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if goMod == nil {
			goMod, _ = os.ReadFile(filepath.Join(dir, "go.mod")) // most folders have none
		}
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil && work == "" {
			work = dir
		}
	}
	ours, named, current := false, false, false
	for line := range strings.Lines(string(goMod)) {
		switch words := strings.Fields(line); {
		case len(words) > 1 && words[0] == "module":
			ours = strings.HasPrefix(path+"/", words[1]+"/")
		case slices.Contains(words, d.Path):
			named, current = true, current || slices.Contains(words, d.Version)
		}
	}
	if (work == "" || work == "off") && ours && named && !current {
		return fmt.Sprintf("%s is no longer at %s", d.Path, d.Version)
	}
	return ""
}
