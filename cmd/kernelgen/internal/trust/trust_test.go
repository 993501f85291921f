//go:build linux && amd64

package trust_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/compile"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/randomkernel"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

var (
	from     = flag.Uint64("from", 0, "the first seed")
	count    = flag.Int("kernels", 40, "how many random kernels to try")
	size     = flag.Int("size", 20, "about the most statements in a kernel")
	perBatch = flag.Int("batch", 100, "how many kernels to build into one program")
	writers  = flag.Int("writers", 4, "run another goroutine and the collector beside every `n`th kernel; that is most of a kernel's time")
	emulated = flag.Int("emulated", 3, "under an emulator, run every `n`th input of a kernel")
	keep     = flag.String("keep", "", "a new `folder`, by its full path, in which to leave each batch's module")
)

func TestRandomKernelsAgreeInEveryForm(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	var total tally
	t.Cleanup(func() { t.Log(total) })
	for done := 0; done < *count; done += *perBatch {
		first := *from + uint64(done)
		t.Run(fmt.Sprint("from_", first), func(t *testing.T) {
			var kernels []randomkernel.Kernel
			for i := range min(*perBatch, *count-done) {
				kernels = append(kernels, randomkernel.New(first+uint64(i), *size))
			}
			check(t, kernels, &total)
		})
	}
	// Kernels that nearly always panicked would agree too.
	if total.kernels >= 40 && (total.panics > total.trials/5 || total.rowsInAssembly < total.rows/2) {
		t.Error("too few rows reach the assembly")
	}
}

// Only laws take the shorter vectors of AVX-512, and random kernels are no laws.
func TestRandomKernelsAgreeInTheVectorsOfALaw(t *testing.T) {
	if testing.Short() || !cpu.X86.HasAVX512VBMI2 {
		t.Skip("it builds a program, and needs AVX-512")
	}
	defer func(set *compile.Set) { compile.Sets[0] = set }(compile.Sets[0])
	compile.Sets[0] = compile.Sets[0].ForLaw(num.F32, 2)
	var kernels []randomkernel.Kernel
	for i := range max(1, *count/5) {
		kernels = append(kernels, randomkernel.New(*from+uint64(i), *size))
	}
	b := newBatch(t, kernels)
	b.generate()
	b.build("amd64")
	b.run(processor{path: "avx512", arch: "amd64"})
	for name, fault := range b.faults {
		t.Errorf("%s: %v", name, fault)
	}
}

// Only a short kernel that cannot panic and has no loop is woven, and few of the usual size are such.
func TestRandomKernelsAgreeWhenWoven(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	const statements = 3
	var short, woven []randomkernel.Kernel
	for i := range *count {
		short = append(short, randomkernel.New(*from+uint64(i), statements))
	}
	for _, k := range newBatch(t, short).generate() {
		if slices.ContainsFunc(k.Code, func(code *compile.Code) bool { return code.Woven != nil }) {
			woven = append(woven, short[slices.IndexFunc(short, func(r randomkernel.Kernel) bool { return r.Name == k.Func.Name() })])
		}
	}
	if len(woven) < *count/10 {
		t.Fatalf("only %d of %d kernels are woven", len(woven), *count)
	}
	var total tally
	check(t, woven, &total)
	t.Log(total)
}

// Each file in testdata has a kernel that was once compiled wrongly, or that random ones seldom resemble.
func TestSavedKernelsAgreeInEveryForm(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	defer func(w, e int) { *writers, *emulated = w, e }(*writers, *emulated)
	*writers, *emulated = 1, 1 // these few get every check
	files, err := filepath.Glob("testdata/*.go")
	must(t, err)
	var kernels []randomkernel.Kernel
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		kernels = append(kernels, randomkernel.Kernel{Name: strings.TrimSuffix(filepath.Base(file), ".go"), Text: text})
	}
	check(t, kernels, &tally{})
}

// A tally says how much was tested.
type tally struct{ kernels, failed, trials, panics, rows, rowsInAssembly int }

func (n tally) String() string {
	return fmt.Sprintf("%d kernels, of which %d failed; for each instruction set %d calls, of which %d panic; the assembly did %d of %d rows",
		n.kernels, n.failed, n.trials, n.panics, n.rowsInAssembly, n.rows)
}

// processors returns the instruction sets that can run here.
func processors(t *testing.T) []processor {
	if !cpu.X86.HasAVX2 {
		t.Skip("this processor lacks AVX2")
	}
	list := []processor{{path: "avx2", arch: "amd64", godebug: "cpu.avx512f=off"}}
	t.Run("AVX-512", func(t *testing.T) {
		if !cpu.X86.HasAVX512VBMI2 {
			t.Skip("this processor lacks it")
		}
		list = append(list, processor{path: "avx512", arch: "amd64"})
	})
	t.Run("NEON", func(t *testing.T) {
		qemu, err := exec.LookPath("qemu-aarch64")
		if err != nil && os.Getenv("CI") != "true" {
			t.Skip("install qemu-user to test it")
		}
		must(t, err)
		list = append(list, processor{path: "neon", arch: "arm64", emulator: []string{qemu}})
	})
	return list
}

func check(t *testing.T, kernels []randomkernel.Kernel, total *tally) {
	all := processors(t)
	b := newBatch(t, kernels)
	compiled := b.generate()
	var first map[string]driver.Report
	for i, p := range all {
		if len(b.sound()) > 0 && (i == 0 || p.arch != all[i-1].arch) {
			b.build(p.arch)
		}
		reports := b.run(p)
		if i == 0 {
			first = reports
		}
		for _, k := range compiled {
			// After a fault, the interpreter tells whether it lies before the back end.
			if name := k.Func.Name(); i == 0 || reports[name].Fault != "" {
				b.blame(name, interpretPasses(k, reports[name].Samples))
			}
		}
		for _, name := range b.sound() {
			for j, trial := range reports[name].Trials {
				if want := first[name].Trials; !slices.Contains(want[min(j, len(want)):], trial) {
					b.blame(name, fmt.Errorf("%s: %s and %s end on different bits", trial.Title, p.path, all[0].path))
					break
				}
			}
		}
	}
	for _, k := range kernels {
		r := first[k.Name]
		total.kernels, total.trials, total.panics = total.kernels+1, total.trials+len(r.Trials), total.panics+r.Panics
		total.rows, total.rowsInAssembly = total.rows+r.Rows, total.rowsInAssembly+r.RowsInAssembly
		if fault := b.faults[k.Name]; fault != nil {
			total.failed++
			t.Errorf("%s (%d bytes): %v", k.Name, len(k.Text), fault)
		}
	}
}
