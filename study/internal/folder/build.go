package folder

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// A Build is an executable that has worked on a study. ID tells builds apart, and the rest
// is for a person who wants to make it again.
type Build struct {
	ID       string            `json:"id"`
	Program  string            `json:"program"`
	Go       string            `json:"go"`
	Settings map[string]string `json:"settings"` // such as GOARCH and vcs.revision
	Modules  map[string]string `json:"modules"`  // the version of each
}

// ThisBuild describes the running program. The first call reads its whole executable.
var ThisBuild = sync.OnceValue(func() Build {
	b := Build{Go: runtime.Version(), Settings: map[string]string{}, Modules: map[string]string{}}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Program = info.Path
		for _, setting := range info.Settings {
			b.Settings[setting.Key] = setting.Value
		}
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path != "" {
				b.Modules[module.Path] = module.Version
			}
		}
	}
	sum := sha256.New()
	if err := CopyExecutable(sum); err != nil {
		// Where a program cannot read itself, as in WebAssembly, the description must do.
		sum.Reset()
		fmt.Fprint(sum, b)
	}
	b.ID = hex.EncodeToString(sum.Sum(nil)[:6])
	return b
})

// CopyExecutable writes the running program to w.
func CopyExecutable(w io.Writer) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}
