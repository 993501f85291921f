//go:build linux

// Package driver is linked into a program with a batch of compiled kernels. It runs every form of each kernel on the
// same memory, and reports where they differ.
//
// It works by reflection on raw bytes, so a kernel needs no code of its own but a call of [Register]. Its inputs follow
// from the kernel's name alone, so that programs for two architectures can be compared by their digests.
package driver

import (
	"encoding/gob"
	"flag"
	"fmt"
	"hash/fnv"
	"log"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime/debug"

	"github.com/colonnade-ecs/colonnade/kernel"
)

// A Kernel is a function marked //ecs:rows, with what kernelgen made of it.
type Kernel struct {
	Name                        string
	Plain, Rows, Portable, SIMD any // Each kernel's functions have types of their own.

	ReadOnly      []int // the positions of pointer parameters that it never writes through
	ShortestTable int   // the least length that it needs of a slice
	ShowsNaN      bool  // whether it looks at the bits of a computed NaN, which plain Go does not fix
	HasAngles     bool  // whether it calls kernel.Sin or Cos, which leave huge arguments to portable code
}

var kernels = map[string]Kernel{}

// Register adds a kernel to the program.
func Register(k Kernel) { kernels[k.Name] = k }

// A Report says how one kernel fared.
type Report struct {
	Name    string
	Path    string // the instruction set that ran
	Fault   string // the first that was found
	Trials  []Digest
	Samples []Sample

	// These count over the trials without overlap.
	Rows, RowsInAssembly int
	Panics               int
}

// A Digest stands for all that a trial left behind.
type Digest struct {
	Title string
	Hash  uint64
}

// A Sample is a trial for the interpreter to repeat. Its lists have an entry for each parameter, and one more for the
// results of a kernel that selects rows.
type Sample struct {
	Title         string
	Rows          int
	Good          int      // how many rows come before the first that panics
	Done          int      // how many rows the assembly did
	Before, After [][]byte // the rows, or the parameter's value
	Tables        [][]byte // the elements of the slice in the parameter
}

var (
	flags   = flag.NewFlagSet("driver", flag.ExitOnError) // apart from those of the test, which imports this package
	writers = flags.Int("writers", 1, "run another goroutine beside every nth kernel")
	stride  = flags.Uint64("stride", 1, "run every nth trial")
)

// Main checks the kernels that the command line names, and writes a [Report] for each to standard output, as a gob.
func Main() {
	debug.SetPanicOnFault(true)
	debug.SetGCPercent(800)
	out, space := gob.NewEncoder(os.Stdout), &memory{}
	_ = flags.Parse(os.Args[1:]) // it exits on an error
	for i, name := range flags.Args() {
		k, ok := kernels[name]
		if !ok {
			log.Fatalf("no kernel has registered as %s", name)
		}
		if err := out.Encode(newSubject(k, space).check(i%*writers == 0)); err != nil {
			log.Fatal(err)
		}
	}
}

// A subject is a kernel under test.
type subject struct {
	Kernel
	*rand.Rand
	seed    uint64
	space   *memory
	params  []param
	selects bool
	report  Report
}

// A param describes a parameter of the plain function.
type param struct {
	layout   *layout // of a row, or of the value
	isRow    bool
	readOnly bool
	table    *layout // of the elements of the slice that the value is or holds, if any
	header   int     // where in the value that slice is
}

func newSubject(k Kernel, space *memory) *subject {
	hash := fnv.New64a()
	fmt.Fprint(hash, k.Name)
	signature := reflect.TypeOf(k.Plain)
	s := &subject{Kernel: k, Rand: rand.New(rand.NewPCG(hash.Sum64(), 0)), seed: hash.Sum64(), space: space, selects: signature.NumOut() > 0}
	s.report.Name, s.report.Path = k.Name, kernel.Path()
	for t := range signature.Ins() {
		if t.Kind() == reflect.Pointer {
			s.params = append(s.params, param{layout: layoutOf(t.Elem()), isRow: true})
			continue
		}
		p := param{layout: layoutOf(t), readOnly: true}
		for _, l := range p.layout.leaves {
			if l.typ.Kind() == reflect.Slice && !l.ignored {
				p.table, p.header = layoutOf(l.typ.Elem()), l.offset
			}
		}
		s.params = append(s.params, p)
	}
	for _, i := range k.ReadOnly {
		s.params[i].readOnly = true
	}
	return s
}

func (s *subject) check(withWriter bool) Report {
	for t := range s.trials {
		if err := s.compareForms(t); err != nil {
			s.report.Fault = fmt.Sprintf("%s: %v", t.title, err)
			return s.report
		}
	}
	err := s.checkAssemblyIsCalled()
	if err == nil && withWriter {
		err = s.checkIgnoredFields()
	}
	if err != nil {
		s.report.Fault = err.Error()
	}
	return s.report
}
