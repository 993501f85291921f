// Package randomkernel writes random kernels, with random types, to test the compiler.
//
// Every kernel compiles, ends, and has one meaning in Go. Three rules see to that:
//
//   - No expression is constant, so none can overflow or divide by zero while compiling. A constant is only ever one
//     operand beside another that is not.
//   - Every loop has a counter that its body cannot assign.
//   - Go leaves open the order of side effects and panics within a statement. So a call with side effects is a statement
//     of its own, and a statement has at most one operation that can panic.
package randomkernel

import (
	_ "embed"
	"fmt"
	"go/format"
	"math/rand/v2"
	"strings"
)

// Module is the path of the module that kernels must be in. It lets them import internal packages.
const Module = library + "cmd/kernelgen/internal/trust/batch"

const library = "github.com/colonnade-ecs/colonnade/"

// Lib is the text of the package that kernels import from the folder lib of their module. It is a copy because
// kernelgen adds a file to it.
//
//go:embed lib/lib.go
var Lib []byte

// A Kernel is the text of a Go file that has one kernel. Its names differ from those of every other seed.
type Kernel struct {
	Name string
	Text []byte
}

// A generator holds the state of one kernel's writing.
type generator struct {
	*rand.Rand
	name  string
	names int // how many have been made
	file  strings.Builder

	// What sort of kernel this is. Each leaves most of the language out, so that the rest meets in more ways.
	numbers    []*typ
	composites []*typ
	leftOut    map[string]bool // by the names in a list of options
	sparseness int             // the percentage of options that are left out
	arrays     bool
	panics     bool
	showsNaN   bool // whether the bits of a computed NaN may reach a number

	helpers []*helper
	body
}

// New returns the kernel of a seed, which has up to about size statements.
//
// The file belongs to package main. It ends by registering the kernel, and the forms that kernelgen will make of it,
// with package driver.
func New(seed uint64, size int) Kernel {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x6b65726e656c)), name: fmt.Sprint("k", seed), leftOut: map[string]bool{}}
	g.sparseness = pick(g, 10, 35, 60)
	g.arrays, g.panics, g.showsNaN = g.chance(65), g.chance(30), g.chance(12)
	g.chooseNumbers()
	g.kernel(1 + g.IntN(size))

	text := "package main\n\nimport (\n"
	for _, path := range []string{
		"math", Module + "/lib", library + "cmd/kernelgen/internal/trust/driver", library + "ecs", library + "kernel", library + "scheduler",
	} {
		if strings.Contains(g.file.String(), path[strings.LastIndex(path, "/")+1:]+".") {
			text += fmt.Sprintf("%q\n", path)
		}
	}
	text += ")\n\n" + g.file.String()
	formatted, err := format.Source([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("randomkernel: seed %d gives bad syntax: %v\n%s", seed, err, text))
	}
	return Kernel{g.name, formatted}
}

// kernel writes the kernel's types, its helpers, the kernel itself and its registration.
func (g *generator) kernel(size int) {
	var params []variable
	for i := range pick(g, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 5, 14) {
		row := variable{name: g.newName("p"), typ: g.rowType(), pointer: true, writable: i == 0 || g.chance(60)}
		if i > 0 && g.chance(30) {
			row.typ = params[0].typ // so that the two can overlap
		}
		for i == 0 && len(row.parts(isNumber, true)) == 0 {
			row.typ = g.rowType()
		}
		row.output = row.writable
		params = append(params, row)
	}
	shortest := pick(g, 0, 1, 3)
	var held []variable
	for range pick(g, 0, 1, 1, 2, 3) {
		table := variable{name: g.newName("t"), typ: sliceOf(g.valueType()), least: shortest}
		switch g.IntN(8) {
		case 0:
			table.typ = sliceOf(params[0].typ)
			params = append(params, table)
		case 1, 2:
			params = append(params, table)
		case 3:
			holder := g.declareStruct([]field{{name: "A", typ: g.valueType()}, {"T", table.typ, ignored}, {name: "B", typ: g.number()}})
			params = append(params, variable{name: table.name, typ: holder})
			table.name += ".T"
			held = append(held, table)
		default:
			params = append(params, variable{name: g.newName("u"), typ: g.valueType(), writable: g.chance(30)})
		}
	}
	g.Shuffle(len(params), func(i, j int) { params[i], params[j] = params[j], params[i] })

	g.addLibraryHelpers()
	for range g.IntN(1 + min(size/4, 3)) {
		g.addHelper(1 + g.IntN(1+size/4))
	}

	g.body = body{scope: append(held, params...), fuel: size, turns: 1, mayPanic: g.panics}
	signature, result := declarations(params), ""
	if g.chance(12) {
		signature += ", e *ecs.Entity, streams scheduler.Streams"
		g.line("random := streams.Of(*e)\n_ = random")
		g.random = true
	}
	g.leave = func() string { return "return" }
	if g.chance(25) {
		result, g.leave = "bool", func() string { return "return " + g.condition(2) }
	}
	g.statements(size)
	g.callTheRest()
	g.accumulate(g.scope)
	if result != "" {
		g.line(g.leave())
	}
	fmt.Fprintf(&g.file, "//ecs:rows\nfunc %s(%s) %s {\n%s}\n\n", g.name, signature, result, g.text)

	var positions []string
	for i, p := range params {
		if p.pointer && !p.writable {
			positions = append(positions, fmt.Sprint(i))
		}
	}
	fmt.Fprintf(&g.file, `func init() {
		driver.Register(driver.Kernel{
			Name: %[1]q, Plain: %[1]s, Rows: %[1]sRows, Portable: %[1]sPortable, SIMD: %[1]sSIMD,
			ReadOnly: []int{%s}, ShortestTable: %d, ShowsNaN: %t, HasAngles: %t,
		})
	}`, g.name, strings.Join(positions, ", "), shortest, g.showsNaN,
		strings.Contains(g.file.String(), "kernel.Sin") || strings.Contains(g.file.String(), "kernel.Cos"))
}

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// An option is one way to write something. If it does not fit, it writes nothing and returns "".
type option struct {
	name   string // "" for one that no kernel leaves out
	weight int
	write  func() string
}

// choose tries options at random, by their weights, until one fits.
func (g *generator) choose(options ...option) string {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	for {
		n, i := g.IntN(total), 0
		for ; n >= options[i].weight; i++ {
			n -= options[i].weight
		}
		o := options[i]
		if _, known := g.leftOut[o.name]; !known {
			g.leftOut[o.name] = o.name != "" && g.chance(g.sparseness)
		}
		if !g.leftOut[o.name] {
			if text := o.write(); text != "" {
				return text
			}
		}
	}
}
