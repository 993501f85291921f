package measure

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/kernel"
)

const (
	module       = "github.com/colonnade-ecs/colonnade"
	develVersion = "(devel)"
	commitDigits = 12
)

// Build identifies the Colonnade in this program. Its commit ends in "-dirty" if the tree had
// changes, is the module's version if it was fetched as one, and is otherwise "unknown".
func Build() results.Build {
	b := results.Build{Version: develVersion, Go: runtime.Version(), SIMD: vec.Path(), Kernels: kernel.Path()}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version, b.Commit = identify(info)
	}
	if b.Commit == "" {
		b.Commit = cmp.Or(sourceCommit(), "unknown")
	}
	return b
}

// identify returns Colonnade's version and, if the build tells it, the commit. A user's own
// program that calls package bench is stamped with the user's commit, which does not count.
func identify(info *debug.BuildInfo) (version, commit string) {
	own := &info.Main
	if i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Path == module }); i >= 0 {
		own = info.Deps[i]
	}
	version = cmp.Or(cmp.Or(own.Replace, own).Version, develVersion)
	dirty := ""
	for _, s := range info.Settings {
		switch {
		case info.Main.Path != module:
		case s.Key == "vcs.revision":
			commit = s.Value[:min(commitDigits, len(s.Value))]
		case s.Key == "vcs.modified" && s.Value == "true":
			dirty = "-dirty"
		}
	}
	switch {
	case commit != "":
		return version, commit + dirty
	case version != develVersion:
		return version, version
	}
	return version, ""
}

// sourceCommit asks git about the tree that this file was compiled from,
// because go run leaves the commit out of the program.
func sourceCommit() string {
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(file), "..", "..", "..")
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil || !filepath.IsAbs(root) {
		return ""
	}
	git := exec.Command("git", "-C", root, "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*")
	// In a hook of the user's own repository, variables such as GIT_DIR would point git there.
	git.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	out, _ := git.Output()
	return strings.TrimSpace(string(out))
}
