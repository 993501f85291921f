package access

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"reflect"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// An Imprint remembers some values and all that they lead to through pointers,
// slices, maps and interfaces, so that a later write to any of it can be found.
//
// It is a list of the pieces of memory that were met, with a copy of each. If no
// piece differs from its copy then neither does any pointer, so nothing has to be
// followed a second time. A map has no memory that may be read, and is remembered by
// a hash of its entries.
//
// It does not follow channels, functions, unsafe pointers, a slice's spare capacity,
// or the types that [opaque] lists. The zero Imprint is empty and ready to use.
type Imprint struct {
	pieces []piece
	copies []byte // of the pieces, end to end
	met    map[referent]bool
	todo   []reflect.Value // met, but not yet searched for references
	origin Origin          // of the value that is being followed
	shapes map[reflect.Type]shape
}

// An Origin says which value leads to a piece of memory.
type Origin struct {
	Array int // the number given to [Imprint.Add]
	Index int
	// Indirect is set if the memory is not the value itself, but behind a reference in it.
	Indirect bool
}

type piece struct {
	Origin
	memory []byte
	stride int           // the size of a value, in a piece that is an added array
	table  reflect.Value // a map, in place of memory
	hash   uint64        // of table
}

// A referent is what a reference leads to.
type referent struct {
	address uintptr
	length  int
	typ     reflect.Type
}

// Add remembers the n values of type t in array, under a number of the caller's choice.
func (im *Imprint) Add(number int, t *column.Type, array column.Pointer, n int) {
	im.keep(piece{Origin: Origin{Array: number}, memory: t.Bytes(array, n), stride: t.Size()})
	if !t.HasPointers() || !im.shapeOf(t.Reflect()).refers {
		return
	}
	for i := range n {
		im.origin = Origin{number, i, true}
		// A list, where recursion would need a stack as deep as the longest chain.
		for im.todo = append(im.todo, t.Value(t.At(array, i))); len(im.todo) > 0; {
			last := len(im.todo) - 1
			v := im.todo[last]
			im.todo[last], im.todo = reflect.Value{}, im.todo[:last]
			im.search(v)
		}
	}
}

func (im *Imprint) keep(p piece) {
	im.pieces, im.copies = append(im.pieces, p), append(im.copies, p.memory...)
}

// search follows the references within v, which is addressable.
func (im *Imprint) search(v reflect.Value) {
	if !im.shapeOf(v.Type()).refers {
		return
	}
	// Safety: this is v's own address and type. It lifts reflect's ban on unexported fields.
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			im.search(v.Field(i))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			im.search(v.Index(i))
		}
	case v.IsNil():
	case kind == reflect.Interface:
		im.queueCopy(v.Elem())
	case kind == reflect.Pointer:
		im.reach(v.Type().Elem(), v.UnsafePointer(), 1)
	case kind == reflect.Slice:
		im.reach(v.Type().Elem(), v.UnsafePointer(), v.Len())
	case im.isNew(referent{v.Pointer(), 0, v.Type()}):
		table := reflect.ValueOf(v.Interface()) // the map itself, not the variable that holds it
		im.keep(piece{Origin: im.origin, table: table, hash: hashOf(table)})
		for key, value := range table.Seq2() {
			im.queueCopy(key)
			im.queueCopy(value)
		}
	}
}

// queueCopy is for a value that has no address, and so cannot itself be written.
func (im *Imprint) queueCopy(v reflect.Value) {
	if im.shapeOf(v.Type()).refers {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		im.todo = append(im.todo, copied)
	}
}

// reach remembers the n values of type t that a reference leads to.
func (im *Imprint) reach(t reflect.Type, array column.Pointer, n int) {
	if n == 0 || t.Size() == 0 || !im.isNew(referent{uintptr(array), n, t}) {
		return
	}
	shape := im.shapeOf(t)
	if !shape.volatile {
		// Safety: a pointer or a slice has said that there are n values of type t.
		im.keep(piece{Origin: im.origin, memory: column.Slice[byte](array, n*int(t.Size()))})
	}
	for i := 0; shape.refers && i < n; i++ {
		// Safety: as above, and i < n.
		im.todo = append(im.todo, reflect.NewAt(t, column.At(array, uintptr(i), t.Size())).Elem())
	}
}

func (im *Imprint) isNew(r referent) bool {
	if im.met[r] {
		return false
	}
	if im.met == nil {
		im.met = map[referent]bool{}
	}
	im.met[r] = true
	return true
}

var seed = maphash.MakeSeed()

// hashOf hashes the memory of a map's entries, whatever their order.
func hashOf(table reflect.Value) (sum uint64) {
	key, value := reflect.New(table.Type().Key()), reflect.New(table.Type().Elem())
	var entry maphash.Hash
	for it := table.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		entry.SetSeed(seed)
		for _, p := range [...]reflect.Value{key, value} {
			// Safety: p points to one value of its element type.
			_, _ = entry.Write(column.Slice[byte](p.UnsafePointer(), int(p.Type().Elem().Size())))
		}
		sum += entry.Sum64()
	}
	return sum
}

// Changed returns the origin of the first memory that has been written since it was
// added. It passes over the changes for whose origin and address excused returns true.
func (im *Imprint) Changed(excused func(o Origin, address uintptr) bool) (Origin, bool) {
	copies := im.copies
	for _, p := range im.pieces {
		if p.table.IsValid() && hashOf(p.table) != p.hash && !excused(p.Origin, p.table.Pointer()) {
			return p.Origin, true
		}
		if !bytes.HasPrefix(copies, p.memory) {
			for at := range p.memory {
				if p.memory[at] != copies[at] && !excused(p.Origin, p.address()+uintptr(at)) {
					if !p.Indirect {
						p.Index = at / p.stride
					}
					return p.Origin, true
				}
			}
		}
		copies = copies[len(p.memory):]
	}
	return Origin{}, false
}

func (p *piece) address() uintptr {
	if p.table.IsValid() {
		return p.table.Pointer()
	}
	return reflect.ValueOf(p.memory).Pointer()
}

// Extent returns a function that reports whether an address is within what was
// added. The collector does not move what is on the heap, so addresses stay true.
func (im *Imprint) Extent() func(address uintptr) bool {
	type interval struct{ from, to uintptr }
	var all []interval
	for _, p := range im.pieces {
		if p.table.IsValid() || len(p.memory) > 0 {
			all = append(all, interval{p.address(), p.address() + uintptr(max(len(p.memory), 1))})
		}
	}
	slices.SortFunc(all, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
	for i := 1; i < len(all); i++ {
		all[i].to = max(all[i].to, all[i-1].to) // so that only the last to begin need be asked
	}
	return func(address uintptr) bool {
		begun := sort.Search(len(all), func(i int) bool { return all[i].from > address })
		return begun > 0 && address < all[begun-1].to
	}
}

// Reset empties the imprint, and keeps its memory.
func (im *Imprint) Reset() {
	clear(im.pieces)
	clear(im.met)
	im.pieces, im.copies = im.pieces[:0], im.copies[:0]
}

// A shape is what an imprint needs to know of a type.
type shape struct {
	refers   bool // it has references to follow
	volatile bool // some of its memory is opaque, so it is neither read nor compared
}

func (im *Imprint) shapeOf(t reflect.Type) shape {
	s, known := im.shapes[t]
	if known {
		return s
	}
	switch kind := t.Kind(); {
	case opaque(t):
		s.volatile = true
	case kind == reflect.Struct:
		for field := range t.Fields() {
			part := im.shapeOf(field.Type)
			s = shape{s.refers || part.refers, s.volatile || part.volatile}
		}
	case kind == reflect.Array:
		s = im.shapeOf(t.Elem())
	default:
		s.refers = kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
	}
	if im.shapes == nil {
		im.shapes = map[reflect.Type]shape{}
	}
	im.shapes[t] = s
	return s
}

var library = strings.TrimSuffix(reflect.TypeFor[Use]().PkgPath(), "internal/access")

// opaque reports whether values of type t may change while they are only read, or
// be in use by another goroutine, so that even to look at them could crash.
func opaque(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	// A struct with a lock or an atomic, such as a logger or a cache, guards itself.
	for field := range t.Fields() {
		if synchronizes(field.Type) || field.Type.Kind() == reflect.Pointer && synchronizes(field.Type.Elem()) {
			return true
		}
	}
	switch path := t.PkgPath(); strings.TrimPrefix(path, library) {
	case "reflect", "runtime", "internal/abi", "scheduler", "column", "internal/world", "internal/access", "internal/side/backlog":
		return true
	case "ecs", "archetype": // handles lead to the whole world, but an Entity is plain data
		return t.Size() > 0 && t != reflect.TypeFor[archetype.Entity]()
	default: // the local time zone is loaded on first use, and C's memory may have been freed
		return synchronizes(t) || t == reflect.TypeFor[time.Location]() || strings.HasPrefix(t.Name(), "_Ctype_")
	}
}

func synchronizes(t reflect.Type) bool { return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" }
