// Package compile runs the compiler's passes on each kernel of a package:
//
//	source → inline → flow.Func ─────────────────────────────────→ portable
//	                      └→ masks → lane.Func → simplify → lower → choose → machine
//
// The last three run once for each instruction set.
package compile

import (
	"errors"
	"fmt"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/inline"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lower"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/machine"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/masks"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/neon"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/simplify"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/x86"
)

// A Set is an instruction set.
type Set struct {
	Name   string // as in the name of a generated function
	Arch   string // its GOARCH
	target func(b *machine.Builder, pool string) choose.Target
	lanes  []int // the group sizes to try, the preferred first
	weaves bool  // whether weaving is known to pay on its processors
}

// Sets are the instruction sets that kernels are compiled for.
var Sets = []*Set{
	{"AVX512", "amd64", x86.AVX512, []int{16, 8}, true},
	{"AVX2", "amd64", x86.AVX2, []int{8, 4}, true},
	{"NEON", "arm64", neon.Target, []int{4}, false},
}

// A Kernel is a compiled kernel, with the forms that it went through.
type Kernel struct {
	*source.Kernel
	// Flow is for portable code. LaneFlow has package kernel's functions inlined too.
	Flow, LaneFlow *flow.Func
	// Masked comes straight from package masks, and Simple from package simplify.
	Masked, Simple *lane.Func
	// Code has an entry for each of Sets. It is empty if the kernel's arrays are too large for lanes.
	Code []*Code
}

// Code is a kernel in one instruction set.
type Code struct {
	*Set
	*machine.Listing
	Lanes   int
	Lowered *lane.Func
	// Symbol names the function.
	Symbol string
	// Woven, if not nil, is a faster function for more rows at a time.
	Woven *Code
}

// PoolSymbol names the function's constants.
func (code *Code) PoolSymbol() string { return code.Symbol + "Constants<>" }

// Functions returns the woven function, if there is one, and then code itself.
func (code *Code) Functions() []*Code {
	if code.Woven == nil {
		return []*Code{code}
	}
	return []*Code{code.Woven, code}
}

// MostScratch is how many bytes of arrays each lane may have on the stack.
const MostScratch = 32 << 10

// Package compiles the kernels of pkg. Its error has a line for each one that is refused.
func Package(pkg *source.Package) ([]*Kernel, error) {
	kernels, problems := make([]*Kernel, len(pkg.Kernels)), make([]error, len(pkg.Kernels))
	var backEnds sync.WaitGroup
	for i, found := range pkg.Kernels {
		k := &Kernel{Kernel: found}
		what := k.Func.Name() + " at " + pkg.Place(k.Func.Pos())
		if kernels[i], problems[i] = k, k.translate(pkg, what); problems[i] == nil {
			backEnds.Go(func() {
				defer source.Fault(what, &problems[i])
				k.vectorize()
			})
		}
	}
	backEnds.Wait()
	return kernels, errors.Join(problems...)
}

func (k *Kernel) translate(pkg *source.Package, what string) (err error) {
	defer source.Fault(what, &err)
	if k.Flow, err = inline.Kernel(pkg, k.Kernel, inline.ForPortable); err == nil {
		k.LaneFlow, err = inline.Kernel(pkg, k.Kernel, inline.ForLanes)
	}
	return err
}

// Hidden returns the name of a generated function that users do not call. It is not
// exported, even if the kernel is.
func (k *Kernel) Hidden(suffix string) string {
	first, size := utf8.DecodeRuneInString(k.Func.Name())
	return string(unicode.ToLower(first)) + k.Func.Name()[size:] + suffix
}

func (k *Kernel) vectorize() {
	k.Masked = lane.Clean(masks.Convert(k.LaneFlow, simplify.Rule))
	k.Simple = simplify.Func(k.Masked)
	if scratch(k.Simple) > MostScratch {
		return
	}
	for _, set := range Sets {
		if k.IsLaw() {
			set = set.ForLaw(k.Float, len(k.Position))
		}
		k.Code = append(k.Code, set.compile(k))
	}
}

func scratch(f *lane.Func) (bytes int64) {
	seen := map[*lane.Array]bool{nil: true}
	for v := range lane.All(f.Body) {
		if array := v.Mem.Array; !seen[array] {
			seen[array] = true
			bytes += array.Len * int64(array.Type.Size())
		}
	}
	return bytes
}

// ArgName names the nth pointer that a function in assembly takes.
func ArgName(n int) string { return fmt.Sprint("arg", n) }

// ForLaw returns the set as a law uses it, whose position has so many coordinates of that type.
//
// Every lane of a law meets the candidates of the whole group, so a group of half the size wastes
// less work. With float64 positions, half a group still fills a vector. With float32 it needs
// vectors half as long, which pays only in a plane: in three dimensions each group's candidates
// are culled first, and to cull for twice as many groups costs what the smaller groups save.
func (s *Set) ForLaw(coordinate num.Type, dims int) *Set {
	switch {
	case s.Arch == "amd64" && coordinate == num.F64:
		return &Set{s.Name, s.Arch, s.target, s.lanes[1:], s.weaves}
	case s.Name == "AVX512" && dims == 2:
		return &Set{s.Name, s.Arch, x86.HalfAVX512, s.lanes[1:], s.weaves}
	}
	return s
}

func (s *Set) compile(k *Kernel) *Code {
	code := &Code{Set: s, Symbol: k.Hidden(s.Name)}
	code.Lowered = lower.Func(k.Simple, s.target(nil, ""))
	// A full group gives the processor two chains of 64-bit work to overlap. It also
	// takes twice the registers, so half a group may do less for each row.
	const worthHalving = 0.85
	for _, lanes := range s.lanes {
		listing := code.assemble(choose.Shape{Lanes: lanes, Groups: 1})
		if code.Listing == nil || listing.Work/float64(lanes) < worthHalving*code.Work/float64(code.Lanes) {
			code.Listing, code.Lanes = listing, lanes
		}
		if listing.Spills == 0 {
			break
		}
	}
	code.Woven = code.weave()
	return code
}

func (code *Code) assemble(shape choose.Shape) *machine.Listing {
	var names []string
	for i := range code.Lowered.Params {
		names = append(names, ArgName(i))
	}
	b := machine.NewBuilder()
	return choose.Func(code.Lowered, code.target(b, code.PoolSymbol()), b, shape, names)
}
