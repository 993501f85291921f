// Package codec saves, loads, copies and compares Go values of types known only
// at run time. A Compiler turns a Go type into a Type once; every operation
// then walks that Type over raw memory, so unexported fields need no special case.
//
// The saved part of a value is all of it but padding, blank fields and what is
// marked as not saved or as shared. No result depends on anything else. A shared
// field differs from an unsaved one only in that copies in memory keep it.
package codec

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/fieldtag"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// kind is what a value is in a file. The numbers are part of the format.
type kind uint8

const (
	kindBool kind = iota + 1
	kindInt8
	kindInt16
	kindInt32
	kindInt64
	kindUint8
	kindUint16
	kindUint32
	kindUint64
	kindFloat32
	kindFloat64
	kindEntity
	kindString
	kindOpaque // the bytes of a BinaryMarshaler
	kindArray
	kindSlice
	kindMap
	kindStruct
	kindOuter // in a schema only: a type that encloses this one
	kindInterface
)

var kindNames = [...]string{"", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
	"float32", "float64", "entity", "string", "binary-marshaled value", "array", "slice", "map", "struct", "", "interface"}

func (k kind) String() string { return kindNames[k] }
func (k kind) signed() bool   { return k >= kindInt8 && k <= kindInt64 }
func (k kind) unsigned() bool { return k >= kindUint8 && k <= kindUint64 }
func (k kind) float() bool    { return k == kindFloat32 || k == kindFloat64 }
func (k kind) number() bool   { return k >= kindInt8 && k <= kindFloat64 }

// width is the size in a file of a bool, a number or an entity, and otherwise 0.
func (k kind) width() int {
	return int([kindInterface + 1]uint8{0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8}[k])
}

var scalarKinds = map[reflect.Kind]kind{
	reflect.Bool: kindBool, reflect.String: kindString, reflect.Float32: kindFloat32, reflect.Float64: kindFloat64,
	reflect.Int8: kindInt8, reflect.Int16: kindInt16, reflect.Int32: kindInt32, reflect.Int64: kindInt64, reflect.Int: kindInt64,
	reflect.Uint8: kindUint8, reflect.Uint16: kindUint16, reflect.Uint32: kindUint32, reflect.Uint64: kindUint64,
	reflect.Uint: kindUint64, reflect.Uintptr: kindUint64,
}

const (
	// MaxDepth is how many slices, maps and interfaces may enclose one another in a value.
	MaxDepth = 1000
	// maxTypeDepth is how many types may enclose one another in a schema.
	maxTypeDepth = 64
)

// Type describes the saved part of a Go type, or a schema read from a file,
// which has no Go type. It is immutable.
type Type struct {
	kind      kind
	len       int // of an array
	key, elem *Type
	fields    []field
	empty     bool // it takes no bytes in a file

	goType  reflect.Type
	size    int
	unsaved []unsavedField // of a struct
	zeroes  bool           // some of those that partial counts are not shared
	refers  bool           // it has entities, not counting those behind a slice or map
	partial bool           // it has unsaved fields, not counting those behind a slice or map
	shares  bool           // assignment does not give an independent copy of just the saved part
	deep    bool           // its saved part has a slice, a map, an interface or a marshaler
	named   bool           // JSON may give it as text, for its UnmarshalText
	flat    layout

	compiler      *Compiler     // of a struct that is saved field by field
	variants      *variants     // of an interface
	rooms         *sync.Pool    // of a map: each is a *mapRoom
	zeroForm      func() []byte // of an opaque type: what its zero value marshals to, or nil
	selfContained bool          // it is opaque and holds no pointer
	unsavable     bool          // it stands, in a Watcher's type, for a part that cannot be saved
}

type field struct {
	name   string
	offset int
	typ    *Type
}

// An unsavedField is a part of a struct that files leave out. Its typ has only goType and size.
type unsavedField struct {
	field
	shared bool
	layout *column.Type // nil if it is too large to have one
}

func newUnsaved(rt reflect.Type, offset uintptr, shared bool) unsavedField {
	f := unsavedField{field: field{offset: int(offset), typ: &Type{goType: rt, size: int(rt.Size())}}, shared: shared}
	if rt.Size() <= column.MaxSize {
		f.layout = column.TypeOf(rt)
	}
	return f
}

// Compiler makes and caches Types. It is safe for concurrent use.
type Compiler struct {
	Entity   reflect.Type // a struct of two uint32: slot, then generation
	NotSaved reflect.Type // a struct with a field of this type has no saved part
	Marker   reflect.Type // a field of this type is passed over, as a blank one is

	cache sync.Map // by reflect.Type

	registering sync.RWMutex // held to change interfaces, and to read it while compiling
	interfaces  map[reflect.Type]*variants
	watched     sync.Map // has as keys the interfaces that a Watcher met unregistered
}

// Compile returns the Type of rt, or a wire.ErrUnsavable that names the field
// in the way and the remedy.
func (c *Compiler) Compile(rt reflect.Type) (*Type, error) {
	type result struct {
		t   *Type
		err error
	}
	cached, ok := c.cache.Load(rt)
	if !ok {
		c.registering.RLock()
		defer c.registering.RUnlock()
		t, err := c.compile(rt, rt.String(), nil, false)
		cached, _ = c.cache.LoadOrStore(rt, result{t, err})
	}
	return cached.(result).t, cached.(result).err
}

// compile builds a tree whose only back edges lead to a type in outer, which is
// the shape of a schema. If lenient is set, a part that cannot be saved is no error,
// and is treated as one that is marked as not saved.
func (c *Compiler) compile(rt reflect.Type, path string, outer []*Type, lenient bool) (*Type, error) {
	t, err := c.compileParts(rt, path, outer, lenient)
	switch {
	case err == nil:
		return t, nil
	case lenient:
		if rt.Kind() == reflect.Interface {
			c.watched.Store(rt, true)
		}
		t = &Type{goType: rt, size: int(rt.Size()), kind: kindStruct, unsavable: true, unsaved: []unsavedField{newUnsaved(rt, 0, false)}}
		t.summarize()
		return t, nil
	case !marshals(rt) || len(outer) >= maxTypeDepth:
		return nil, err
	case !declaresMarshalers(rt):
		return nil, fmt.Errorf("%w (%s must declare both itself: a method that it inherits would leave out its other fields)", err, rt)
	}
	// A struct that embeds a marshaler goes field by field where it can, as stored
	// files have it, and by its own methods only where it cannot.
	t = &Type{goType: rt, size: int(rt.Size())}
	t.makeOpaque()
	return t, nil
}

func (t *Type) makeOpaque() {
	t.kind, t.shares, t.deep = kindOpaque, true, true
	t.zeroForm = sync.OnceValue(t.marshalZero)
	t.selfContained = t.size <= column.MaxSize && !column.TypeOf(t.goType).HasPointers()
}

func (c *Compiler) compileParts(rt reflect.Type, path string, outer []*Type, lenient bool) (t *Type, err error) {
	for _, o := range outer {
		if o.goType == rt {
			// o is unfinished, but it holds the slice or map that led here. Whether
			// it has unsaved fields matters only outside that slice or map.
			o.shares, o.deep = true, true
			return o, nil
		}
	}
	if len(outer) >= maxTypeDepth {
		return nil, fmt.Errorf("%s %w: its type is nested over %d deep", path, wire.ErrUnsavable, maxTypeDepth)
	}
	t = &Type{goType: rt, size: int(rt.Size()), kind: scalarKinds[rt.Kind()]}
	outer = append(outer, t)
	part := func(rt reflect.Type, suffix string) *Type {
		if err != nil {
			return nil
		}
		var p *Type
		if p, err = c.compile(rt, path+suffix, outer, lenient); err == nil {
			t.deep = t.deep || p.deep
		}
		return p
	}
	switch k := rt.Kind(); {
	case rt.ConvertibleTo(c.Entity):
		t.kind, t.refers = kindEntity, true
	case c.marked(rt) && hasField(rt, fieldtag.Shared):
		t.kind = kindStruct
		for f := range rt.Fields() {
			t.unsaved = append(t.unsaved, newUnsaved(f.Type, f.Offset, fieldtag.Shared(f)))
		}
	case c.marked(rt) || k == reflect.Array && rt.Len() == 0:
		t.kind = kindStruct
		t.unsaved = []unsavedField{newUnsaved(rt, 0, false)}
	case marshals(rt) && !embedsMarshaler(rt):
		t.makeOpaque()
	case t.kind != 0:
	case k == reflect.Complex64:
		t.kind, t.len, t.elem = kindArray, 2, part(reflect.TypeFor[float32](), "")
	case k == reflect.Complex128:
		t.kind, t.len, t.elem = kindArray, 2, part(reflect.TypeFor[float64](), "")
	case k == reflect.Array:
		t.kind, t.len = kindArray, rt.Len()
		t.elem = part(rt.Elem(), "[]")
	case k == reflect.Slice:
		t.kind, t.shares, t.deep = kindSlice, true, true
		t.elem = part(rt.Elem(), "[]")
	case k == reflect.Map:
		t.kind, t.shares, t.deep, t.rooms = kindMap, true, true, new(sync.Pool)
		t.key, t.elem = part(rt.Key(), "[key]"), part(rt.Elem(), "[]")
	case k == reflect.Interface && c.interfaces[rt] != nil:
		t.kind, t.shares, t.deep, t.variants = kindInterface, true, true, c.interfaces[rt]
	case k == reflect.Struct:
		t.kind, t.compiler = kindStruct, c
		for f := range rt.Fields() {
			switch name, saved := fieldtag.Name(f); {
			case f.Name == "_" || f.Type == c.Marker:
			case !saved:
				t.unsaved = append(t.unsaved, newUnsaved(f.Type, f.Offset, fieldtag.Shared(f)))
			case t.field(name) != nil:
				return nil, fmt.Errorf("%s %w: two fields are named %q; change an ecs tag", path, wire.ErrUnsavable, name)
			default:
				t.fields = append(t.fields, field{name, int(f.Offset), part(f.Type, "."+f.Name)})
			}
		}
	default:
		return nil, unsavable(rt, path)
	}
	if err != nil {
		return nil, err
	}
	t.summarize()
	t.flat, t.named = layoutOf(t), t.takesNames()
	return t, nil
}

func unsavable(rt reflect.Type, path string) error {
	why := "a " + rt.Kind().String()
	switch rt.Kind() {
	case reflect.Pointer, reflect.UnsafePointer:
		why = "a pointer, which may be shared; hold the value itself or an Entity"
	case reflect.Interface:
		why = "an interface; hold a concrete type, or give its concrete types to ecs.RegisterInterface"
	}
	return fmt.Errorf("%s %w: %s is %s. To leave it out, tag the field `ecs:\"-\"` or put it in a struct that embeds "+
		"ecs.NotSaved; to keep it in snapshots and scenes only, tag it `ecs:\"shared\"`; "+
		"to save it your own way, give the struct MarshalBinary and UnmarshalBinary", path, wire.ErrUnsavable, rt, why)
}

// summarize derives what an array or a struct takes from its parts.
func (t *Type) summarize() {
	switch t.kind {
	case kindArray:
		t.empty, t.partial, t.shares = t.elem.empty, t.elem.partial, t.elem.shares
		t.zeroes, t.refers = t.elem.zeroes, t.elem.refers
	case kindStruct:
		t.empty, t.partial = true, len(t.unsaved) > 0 && t.size > 0
		t.zeroes = slices.ContainsFunc(t.unsaved, func(f unsavedField) bool { return !f.shared && f.typ.size > 0 })
		for _, f := range t.fields {
			t.zeroes = t.zeroes || f.typ.zeroes
			t.refers = t.refers || f.typ.refers
			t.empty = t.empty && f.typ.empty
			t.partial = t.partial || f.typ.partial
			t.shares = t.shares || f.typ.shares
		}
		t.shares = t.shares || t.partial
	}
}

// has reports whether is holds for t or for any part of it. It does not look into interfaces.
func (t *Type) has(is func(*Type) bool, outer ...*Type) bool {
	if t == nil || slices.Contains(outer, t) {
		return false
	}
	outer = append(outer, t)
	return is(t) || t.key.has(is, outer...) || t.elem.has(is, outer...) ||
		slices.ContainsFunc(t.fields, func(f field) bool { return f.typ.has(is, outer...) })
}

func (t *Type) field(name string) *field {
	if i := slices.IndexFunc(t.fields, func(f field) bool { return f.name == name }); i >= 0 {
		return &t.fields[i]
	}
	return nil
}

// stored returns the field that a file's field of that name is read into, or nil. Files
// may hold a shared field under its tag, from when that gave only a name. A struct could
// then have just one, of a type that can be saved.
func (t *Type) stored(name string) *field {
	found := t.field(name)
	if found != nil || name != fieldtag.SharedName || t.compiler == nil {
		return found
	}
	for _, f := range t.unsaved {
		if !f.shared {
			continue
		}
		if typ, err := t.compiler.Compile(f.typ.goType); err == nil && found != nil {
			return nil
		} else if err == nil {
			found = &field{name, f.offset, typ}
		}
	}
	return found
}

func (c *Compiler) marked(rt reflect.Type) bool {
	return rt == c.NotSaved || hasField(rt, func(f reflect.StructField) bool { return f.Type == c.NotSaved })
}

func hasField(rt reflect.Type, is func(reflect.StructField) bool) bool {
	if rt.Kind() == reflect.Struct {
		for f := range rt.Fields() {
			if is(f) {
				return true
			}
		}
	}
	return false
}
