package ecs_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// The leaves of a random shape. A checkpoint can hold the first savableLeaves.
var leaves = []reflect.Type{
	reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
	reflect.TypeFor[struct{}](), reflect.TypeFor[[]byte](), reflect.TypeFor[string](),
	reflect.TypeFor[*cargo](), reflect.TypeFor[map[int]*cargo](), reflect.TypeFor[chan *cargo](),
	reflect.TypeFor[any](), reflect.TypeFor[func() *cargo](), reflect.TypeFor[unsafe.Pointer](),
}

const plainLeaves, savableLeaves = 5, 7

func randomShape(random *rand.Rand, leaves []reflect.Type, depth int) reflect.Type {
	switch n := random.IntN(4); {
	case depth == 0 || n == 0:
		return leaves[random.IntN(len(leaves))]
	case n == 1:
		return reflect.ArrayOf(random.IntN(4), randomShape(random, leaves, depth-1))
	}
	fields := make([]reflect.StructField, 1+random.IntN(3))
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: randomShape(random, leaves, depth-1)}
	}
	return reflect.StructOf(fields)
}

func eachLeaf(v reflect.Value, visit func(reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			eachLeaf(v.Field(i), visit)
		}
	case reflect.Array:
		for i := range v.Len() {
			eachLeaf(v.Index(i), visit)
		}
	default:
		visit(v)
	}
}

// stow makes the leaf v the only way to c.
func stow(v reflect.Value, c *cargo) {
	// Safety: nothing writes to a cargo once it is stowed.
	switch p := v.Addr().Interface().(type) {
	case *[]byte:
		*p = c[:]
	case *string:
		*p = unsafe.String(&c[0], len(c))
	case **cargo:
		*p = c
	case *map[int]*cargo:
		*p = map[int]*cargo{0: c}
	case *chan *cargo:
		*p = make(chan *cargo, 1)
		*p <- c
	case *any:
		*p = c
	case *func() *cargo:
		*p = func() *cargo { return c }
	case *unsafe.Pointer:
		*p = unsafe.Pointer(c)
	}
}

func stowed(v reflect.Value) *cargo {
	// Safety: stow, or a checkpoint of its work, put a cargo's bytes there.
	switch p := v.Addr().Interface().(type) {
	case *[]byte:
		return (*cargo)(*p)
	case *string:
		return (*cargo)(unsafe.Slice(unsafe.StringData(*p), len(*p)))
	case **cargo:
		return *p
	case *map[int]*cargo:
		return (*p)[0]
	case *chan *cargo:
		c := <-*p
		*p <- c
		return c
	case *any:
		return (*p).(*cargo)
	case *func() *cargo:
		return (*p)()
	default:
		return (*cargo)(v.UnsafePointer())
	}
}

// A stamp says what every leaf of one value holds, without keeping any of it alive.
type stamp struct {
	number      uint64
	first, last int // its cargoes in the hold
}

func stamped(t reflect.Type, number uint64, h *hold) (reflect.Value, stamp) {
	value, s := reflect.New(t).Elem(), stamp{number: number, first: len(*h)}
	eachLeaf(value, func(v reflect.Value) {
		if number += 0x0101010101010101; v.CanUint() {
			v.SetUint(number)
			return
		}
		c := h.load()
		c[len(c)-1] = byte(number)
		stow(v, c)
	})
	s.last = len(*h)
	return value, s
}

// verify fails unless value is as stamped and, if h is not nil, has the very same objects.
func (s stamp) verify(t *testing.T, value reflect.Value, h hold) {
	eachLeaf(value, func(v reflect.Value) {
		if s.number += 0x0101010101010101; v.CanUint() {
			wantEqual(t, "a number", v.Uint(), s.number&(1<<v.Type().Bits()-1))
			return
		}
		if h != nil && (h[s.first].Value() == nil || h[s.first].Value() != stowed(v)) {
			t.Fatalf("a %v in %v has lost its object", v.Type(), value.Type())
		}
		wantEqual(t, "an object's mark", stowed(v)[len(cargo{})-1], byte(s.number))
		s.first++
	})
}

func TestCollectorAgreesWithComponentsOfRandomShapes(t *testing.T) {
	for seed := range uint64(scaled(60, 9)) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			w, saves := worldOf([]int{2, 5, 64, 4032}[seed%4]), seed%3 == 0
			kinds := make([]ecs.Dynamic, 4)
			for i := range kinds {
				from := leaves
				if i == 0 {
					from = leaves[:plainLeaves]
				} else if saves {
					from = leaves[:savableLeaves]
				}
				var err error
				kinds[i], err = ecs.Define(w, fmt.Sprint("shape", i), randomShape(random, from, 3))
				must(t, err)
			}
			var h hold
			var model map[ecs.Entity][4]*stamp
			collecting(func() { model = shuffle(t, random, w, kinds, &h, saves) })
			must(t, w.Check())
			runtime.GC()

			identities, reachable := h, map[*stamp]bool{}
			if saves {
				identities = nil
			}
			objects := 0
			for e, stamps := range model {
				for i, s := range stamps {
					wantEqual(t, "has", kinds[i].Has(e), s != nil)
					if s != nil {
						s.verify(t, kinds[i].Get(e), identities)
						if !reachable[s] { // clones share theirs
							reachable[s], objects = true, objects+s.last-s.first
						}
					}
				}
			}
			if !saves {
				h.wantKept(t, objects)
			}
			w.Reset()
			h.wantKept(t, 0)
			runtime.KeepAlive(w)
		})
	}
}

// shuffle makes random changes, and returns what each entity should then hold.
func shuffle(t *testing.T, random *rand.Rand, w *ecs.World, kinds []ecs.Dynamic, h *hold, saves bool) map[ecs.Entity][4]*stamp {
	model, es := map[ecs.Entity][4]*stamp{}, make([]ecs.Entity, 30)
	cmds, tag := ecs.NewCommands(w), ecs.ComponentOf[alpha](w)
	byKey := ecs.Read[alpha](ecs.NewQuery(w))
	for i := range es {
		es[i] = w.Spawn()
	}
	for range scaled(400, 200) {
		i, k := random.IntN(len(es)), random.IntN(len(kinds))
		stamps := model[es[i]]
		switch op := random.IntN(16); op {
		case 0:
			kinds[k].Remove(es[i])
			stamps[k] = nil
		case 1:
			original := es[(i+1)%len(es)]
			w.Despawn(es[i])
			delete(model, es[i])
			es[i], stamps = w.Clone(original, 1)[0], model[original]
		case 2:
			tag.SetAll(ecs.NewQuery(w, kinds[k].With()), alpha{})
		case 3:
			tag.RemoveAll(ecs.NewQuery(w, kinds[k].Without()))
		case 4:
			ecs.Sort(byKey, func(*alpha) int { return random.Int() })
		case 5:
			w.Compact()
		case 6:
			if saves {
				[]func(testing.TB, *ecs.World){reload, rollBack}[k%2](t, w)
			}
		default:
			value, s := stamped(kinds[k].Type(), random.Uint64(), h)
			if stamps[k] = &s; op%2 == 0 {
				kinds[k].Set(es[i], value)
			} else {
				kinds[k].SetLater(cmds, es[i], value)
				must(t, cmds.Apply())
			}
		}
		model[es[i]] = stamps
	}
	return model
}
