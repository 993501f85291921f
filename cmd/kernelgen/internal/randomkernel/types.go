package randomkernel

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	boolean kind = iota
	signed
	unsigned
	float
	structure
	array
	slice
	opaque // something that a kernel may only copy
)

// A typ is a Go type. Two are the same if their names are.
type typ struct {
	name   string
	kind   kind
	bits   int
	elem   *typ
	len    int
	fields []field
}

type field struct {
	name string // "" if it is embedded
	typ  *typ
	use  use
}

// A use says what kernels may do with a field.
type use int

const (
	assigned use = iota
	onlyRead
	ignored // Its tag lets the driver write to it while the kernel runs.
)

var (
	boolType    = &typ{name: "bool", kind: boolean}
	intType     = &typ{name: "int", kind: signed, bits: 64}
	int32Type   = &typ{name: "int32", kind: signed, bits: 32}
	uint32Type  = &typ{name: "uint32", kind: unsigned, bits: 32}
	uint64Type  = &typ{name: "uint64", kind: unsigned, bits: 64}
	float32Type = &typ{name: "float32", kind: float, bits: 32}
	float64Type = &typ{name: "float64", kind: float, bits: 64}

	allNumbers = []*typ{
		intType, int32Type, uint32Type, uint64Type, float32Type, float32Type, float64Type, float64Type,
		{name: "int8", kind: signed, bits: 8}, {name: "int16", kind: signed, bits: 16}, {name: "int64", kind: signed, bits: 64},
		{name: "uint8", kind: unsigned, bits: 8}, {name: "uint16", kind: unsigned, bits: 16}, {name: "uint", kind: unsigned, bits: 64},
	}
)

func isInteger(t *typ) bool   { return t.kind == signed || t.kind == unsigned }
func isNumber(t *typ) bool    { return isInteger(t) || t.kind == float }
func isScalar(t *typ) bool    { return isNumber(t) || t.kind == boolean }
func isComposite(t *typ) bool { return t.kind == structure || t.kind == array }
func isList(t *typ) bool      { return t.kind == array || t.kind == slice }
func isValue(t *typ) bool     { return t.kind != slice }

func (t *typ) is(other *typ) bool { return t.name == other.name }

// isPlain reports whether all of a value may be assigned and compared.
func isPlain(t *typ) bool {
	if t.kind == array {
		return isPlain(t.elem)
	}
	return isValue(t) && !slices.ContainsFunc(t.fields, func(f field) bool { return f.use != assigned || !isPlain(f.typ) })
}

// count returns how many numbers a value holds.
func (t *typ) count() int {
	n := 1
	if t.kind == array {
		n = t.len * t.elem.count()
	}
	for _, f := range t.fields {
		n += f.typ.count()
	}
	return n
}

func sliceOf(elem *typ) *typ { return &typ{name: "[]" + elem.name, kind: slice, elem: elem} }

func arrayOf(n int, elem *typ) *typ {
	return &typ{name: fmt.Sprintf("[%d]%s", n, elem.name), kind: array, elem: elem, len: n}
}

func vectorOf(t *typ) *typ {
	return &typ{name: "lib.Vec[" + t.name + "]", kind: structure, fields: []field{{name: "X", typ: t}, {name: "Y", typ: t}, {name: "Z", typ: t}}}
}

// chooseNumbers picks the types of number that the kernel mostly uses. Often they have one width, as in real kernels,
// since rows of one width are loaded in other ways.
func (g *generator) chooseNumbers() {
	g.numbers = slices.Clone(pick(g, []*typ{float32Type}, []*typ{float64Type}, []*typ{float32Type, float32Type, int32Type},
		[]*typ{float64Type, intType}, nil, nil, nil, nil, nil))
	if len(g.numbers) == 0 {
		for range 1 + g.IntN(5) {
			g.numbers = append(g.numbers, pick(g, allNumbers...))
		}
	}
	if g.chance(25) {
		g.numbers[0] = g.declareType(*g.numbers[0], g.numbers[0].name)
	}
}

func (g *generator) number() *typ { return pick(g, g.numbers...) }

// integer returns a type of integer, one of the kernel's own if it has any.
func (g *generator) integer() *typ {
	for range 4 {
		if t := g.number(); isInteger(t) {
			return t
		}
	}
	return pick(g, intType, int32Type)
}

func (g *generator) declareType(t typ, definition string) *typ {
	t.name = g.newName(strings.ToUpper(g.name) + "T")
	fmt.Fprintf(&g.file, "type %s %s\n\n", t.name, definition)
	return &t
}

func (g *generator) declareStruct(fields []field) *typ {
	definition := "struct {\n"
	for _, f := range fields {
		definition += f.name + " " + f.typ.name
		if f.use == ignored && f.typ.kind != slice {
			definition += " `trust:\"ignored\"`"
		}
		definition += "\n"
	}
	return g.declareType(typ{kind: structure, fields: fields}, definition+"}")
}

// valueType returns a type for a variable: mostly a number, else one that is in use or a new one.
func (g *generator) valueType() *typ {
	if len(g.composites) > 0 && g.chance(25) {
		return pick(g, g.composites...)
	}
	return g.fieldType(1)
}

func (g *generator) rowType() *typ {
	if g.chance(15) {
		return g.fieldType(2)
	}
	return g.structType(2, g.chance(50))
}

func (g *generator) fieldType(depth int) *typ {
	switch n := g.IntN(100); {
	case n < 6 && len(g.numbers) > 1:
		return boolType
	case n < 65 || depth == 0:
		return g.number()
	case n < 72:
		return g.remember(vectorOf(g.numbers[0]))
	case n < 80 || !g.arrays:
		if len(g.composites) > 0 && g.chance(50) {
			return pick(g, g.composites...)
		}
		return g.structType(depth-1, g.chance(15))
	}
	elem := g.fieldType(depth - 1)
	n := pick(g, 1, 2, 2, 3, 3, 4, 4, 5, 8, 16, 17, 20, 33)
	for n > 1 && n*elem.count() > 100 {
		n /= 2
	}
	t := arrayOf(n, elem)
	if g.chance(20) {
		t = g.declareType(*t, t.name)
	}
	return g.remember(t)
}

func (g *generator) remember(t *typ) *typ {
	if t.count() <= 100 {
		g.composites = append(g.composites, t)
	}
	return t
}

// structType declares a struct. A cluttered one also has fields that the kernel must not store.
func (g *generator) structType(depth int, cluttered bool) *typ {
	var fields []field
	if g.chance(30) {
		depth = 0
	}
	for i := range pick(g, 1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 11) {
		f := field{name: pick(g, "F", "F", "f") + fmt.Sprint(i), typ: g.fieldType(depth)}
		if f.typ.kind == structure && !slices.ContainsFunc(fields, func(f field) bool { return f.name == "" }) && g.chance(40) {
			f.name = ""
		}
		if cluttered && g.chance(40) {
			f.name, f.use = fmt.Sprint("G", i), pick(g, onlyRead, ignored, ignored)
			if f.use == ignored && g.chance(60) {
				f.typ = &typ{kind: opaque, name: pick(g, "string", "*int", "[]byte", "byte", "uint16", "[3]byte", "[61]uint64",
					"struct{}", "[0]int64", "[2]*int", "complex64")}
			}
		}
		if fields = append(fields, f); cluttered && g.chance(5) {
			fields = append(fields, field{"_", g.number(), ignored})
		}
	}
	return g.remember(g.declareStruct(fields))
}

// selector returns the name by which a field is selected.
func (f field) selector() string {
	switch {
	case f.name != "":
		return f.name
	case strings.HasPrefix(f.typ.name, "lib.Vec["):
		return "Vec"
	}
	return f.typ.name
}
