package measure

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/kernel"
)

const commitDigits = 12

// Build identifies this program. Its commit ends in "-dirty" if the tree had
// changes, is the module's version if it was installed as one, and is otherwise "unknown".
func Build() results.Build {
	b := results.Build{Version: "(devel)", Go: runtime.Version(), SIMD: vec.Path(), Kernels: kernel.Path()}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(info.Main.Version, b.Version)
		dirty := ""
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				b.Commit = s.Value[:min(commitDigits, len(s.Value))]
			} else if s.Key == "vcs.modified" && s.Value == "true" {
				dirty = "-dirty"
			}
		}
		b.Commit += dirty
	}
	switch {
	case b.Commit != "":
	case b.Version != "(devel)":
		b.Commit = b.Version
	default:
		b.Commit = cmp.Or(sourceCommit(), "unknown")
	}
	return b
}

// sourceCommit asks git about the tree that this file was compiled from,
// because go run leaves the commit out of the program.
func sourceCommit() string {
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(file), "..", "..", "..")
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil || !filepath.IsAbs(root) {
		return ""
	}
	out, _ := exec.Command("git", "-C", root, "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*").Output()
	return strings.TrimSpace(string(out))
}
