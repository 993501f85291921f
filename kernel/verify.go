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

// sources holds the files that have been registered, by the path of their package.
//
// The path is the one at which the code was generated. So a package that was copied with
// its generated files registers under the path of the original, and a file can be there
// twice. A declaration must then be in both, or the one would vouch for an edit to the other.
var sources struct {
	sync.Mutex
	files map[string][]sourceFile
}

type sourceFile struct {
	name string
	has  map[uint64]bool // the sums of its declarations
}

// Register gives source files of a package, as they are compiled into the program,
// to [Verify]. A package with kernels registers its own, and so does one that they
// depend on.
func Register(path string, files embed.FS) {
	sources.Lock()
	defer sources.Unlock()
	if sources.files == nil {
		sources.files = map[string][]sourceFile{}
	}
	entries, _ := files.ReadDir(".") // reading what is embedded cannot fail
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		file := sourceFile{entry.Name(), map[uint64]bool{}}
		for _, declaration := range fingerprint.File(file.name, text) {
			file.has[declaration.Sum] = true
		}
		sources.files[path] = append(sources.files[path], file)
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
		return d.changeInSource()
	}
	if info, ok := debug.ReadBuildInfo(); ok && len(info.Deps) > 0 {
		return d.changeAmong(info.Deps)
	}
	return d.changeInGoMod(path)
}

// changeInSource is change for a declaration.
func (d Dependency) changeInSource() string {
	sources.Lock()
	defer sources.Unlock()
	files := sources.files[d.Path]
	switch found := slices.IndexFunc(files, func(f sourceFile) bool { return f.has[d.Sum] }); {
	case found < 0:
		return fmt.Sprintf("%s in %s has changed", d.Name, d.Path)
	case slices.ContainsFunc(files, func(f sourceFile) bool { return f.name == files[found].name && !f.has[d.Sum] }):
		return fmt.Sprintf("%s differs between %s and a copy of it, which needs kernelgen run in its folder too", d.Name, d.Path)
	}
	return ""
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
