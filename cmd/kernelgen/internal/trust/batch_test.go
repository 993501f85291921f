//go:build linux && amd64

package trust_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/compile"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/output"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/randomkernel"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

const (
	root     = "../../../.."
	mainFile = `package main

import "` + source.Library + `/cmd/kernelgen/internal/trust/driver"

func main() { driver.Main() }
`
)

// A batch is a module with many kernels, which share the cost of building.
type batch struct {
	t      *testing.T
	dir    string
	names  []string
	faults map[string]error // by the kernel's name
}

func newBatch(t *testing.T, kernels []randomkernel.Kernel) *batch {
	b := &batch{t: t, dir: t.TempDir(), faults: map[string]error{}}
	if *keep != "" {
		b.dir = filepath.Join(*keep, kernels[0].Name)
	}
	must(t, os.MkdirAll(filepath.Join(b.dir, "lib"), 0o755))
	checkout, err := filepath.Abs(root)
	must(t, err)
	mod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	must(t, err)
	sum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	must(t, err)
	mod = bytes.Replace(mod, []byte(source.Library), []byte(randomkernel.Module), 1)
	mod = fmt.Appendf(mod, "\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", source.Library, checkout)

	files := map[string][]byte{"go.mod": mod, "go.sum": sum, "main.go": []byte(mainFile), "lib/lib.go": randomkernel.Lib}
	for _, k := range kernels {
		b.names, files[k.Name+".go"] = append(b.names, k.Name), k.Text
	}
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(b.dir, name), text, 0o644))
	}
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *batch) blame(name string, err error) { b.faults[name] = errors.Join(b.faults[name], err) }

// sound returns the kernels in which no fault has been found.
func (b *batch) sound() []string {
	return slices.DeleteFunc(slices.Clone(b.names), func(name string) bool { return b.faults[name] != nil })
}

// generate does what kernelgen does, and returns the kernels with the forms that they went through. It blames and
// takes away any that does not compile.
func (b *batch) generate() []*compile.Kernel {
	pkg, err := source.Load(b.dir)
	must(b.t, err)
	kernels, err := compile.Package(pkg)
	if err != nil {
		for _, k := range kernels {
			alone := *pkg
			alone.Kernels = []*source.Kernel{k.Kernel}
			if _, err := compile.Package(&alone); err != nil {
				b.blame(k.Func.Name(), err)
				file := filepath.Join(b.dir, k.Func.Name())
				must(b.t, os.Rename(file+".go", file+".txt"))
			}
		}
		if len(b.sound()) == len(kernels) {
			b.t.Fatal("the kernels compile only one by one: ", err)
		}
		return b.generate()
	}
	files, err := output.Files(pkg, kernels)
	must(b.t, err)
	for path, text := range files {
		if text != nil {
			must(b.t, os.WriteFile(path, text, 0o644))
		}
	}
	return kernels
}

// A processor is a way to run one instruction set.
type processor struct {
	path, arch string // as in kernel.Path and GOARCH
	godebug    string
	emulator   []string
}

func (b *batch) program(arch string) string { return filepath.Join(b.dir, "program."+arch) }

func (b *batch) build(arch string) {
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", b.program(arch))
	// A later GOAMD64 would let plain Go fuse.
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "GOARCH="+arch, "GOAMD64=v1", "CGO_ENABLED=0", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("building for %s: %v\n%.3000s", arch, err, out)
	}
}

// run returns the program's reports on the kernels that are still sound. If it dies or hangs, the kernel that it had
// reached is blamed, and it starts again with the next.
func (b *batch) run(p processor) map[string]driver.Report {
	reports := map[string]driver.Report{}
	for left := b.sound(); len(left) > 0; left = left[1:] {
		err := p.readReports(b.t.Context(), b.program(p.arch), left, func(r driver.Report) {
			reports[r.Name], left = r, left[1:]
			if r.Path != p.path {
				b.blame(r.Name, fmt.Errorf("%s ran instead of %s", r.Path, p.path))
			} else if r.Fault != "" {
				b.blame(r.Name, fmt.Errorf("with %s: %s", p.path, r.Fault))
			}
		})
		if len(left) == 0 {
			must(b.t, err)
			break
		}
		b.blame(left[0], fmt.Errorf("with %s the program stopped: %w", p.path, err))
	}
	return reports
}

func (p processor) readReports(ctx context.Context, program string, names []string, each func(driver.Report)) error {
	const patience = 2 * time.Minute // for one kernel, which usually takes milliseconds
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(errors.New("a kernel does not end")) })
	defer watchdog.Stop()

	args := slices.Concat(p.emulator, []string{program, fmt.Sprint("-writers=", *writers)})
	if p.emulator != nil {
		args = append(args, fmt.Sprint("-stride=", *emulated))
	}
	args = append(args, names...)
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	// The collector overwrites what it frees, so that a pointer that it missed is soon noticed.
	cmd.Stderr, cmd.Env = &complaints, append(os.Environ(), "GODEBUG=clobberfree=1,"+p.godebug)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	for in := gob.NewDecoder(out); ; watchdog.Reset(patience) {
		var r driver.Report
		if in.Decode(&r) != nil {
			break
		}
		each(r)
	}
	if err := errors.Join(cmd.Wait(), context.Cause(ctx)); err != nil {
		return fmt.Errorf("%w\n%.1500s", err, &complaints)
	}
	return nil
}
