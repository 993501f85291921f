package archetype

import (
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

func anyTable(mask.Mask) bool { return true }

func TestWhatTakesAToggledComponentRefusesAnyOther(t *testing.T) {
	for name, misuse := range map[string]func(r *toggledRig, e Entity, f *Filter){
		"AddToggled":    func(r *toggledRig, e Entity, _ *Filter) { r.AddToggled(e, r.number, 8) },
		"RemoveToggled": func(r *toggledRig, e Entity, _ *Filter) { r.RemoveToggled(e, r.number) },
		"ToggleAll":     func(r *toggledRig, _ Entity, f *Filter) { r.ToggleAll(f, r.number, nil) },
		"Exclude":       func(r *toggledRig, _ Entity, f *Filter) { f.Exclude(r.number) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newToggledRig()
			r.SpawnN(4, r.both, column.Addr(&r.value))
			wantPanic(t, name+" with int64, which is not toggled", func() { misuse(r, r.InSlot(1), r.NewFilter(anyTable)) })
			if err := r.Check(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFilterInUseRefusesNewConditions(t *testing.T) {
	r := newToggledRig()
	r.SpawnN(4, r.both, column.Addr(&r.value))
	f := r.NewFilter(anyTable)
	f.Blocks()
	wantPanic(t, "in use", func() { f.Require(r.text) })
	wantPanic(t, "in use", func() { f.Exclude(r.text) })
	wantPanic(t, "in use", func() { f.Only(func(int) bool { return false }) })
	wantPanic(t, "in use", func() { f.Take(r.text) })
}

func TestBundleCannotBothAddAComponentAndTakeItAway(t *testing.T) {
	r := newToggledRig()
	wantPanic(t, "both adds int64", func() { r.both.Without(r.number) })
}

func TestSieveSelectsNothingOfABlockThatItPassesOver(t *testing.T) {
	r := newToggledRig()
	blocks := r.SpawnN(12, NewBundle(), nil).Blocks()
	r.Insert(blocks[1].Entities()[2], NewBundle(Field{r.text, 8}), column.Addr(&r.value))
	f := r.NewFilter(anyTable)
	f.Require(r.text)
	f.Blocks()
	for i, want := range []int{0, 1, 0} {
		rows := 0
		for c := range f.Chunk(blocks[i]).Selected() {
			rows += c.Len()
		}
		if counted := f.CountIn(blocks[i]); rows != want || counted != want {
			t.Errorf("block %d: %d rows selected and %d counted, want %d", i, rows, counted, want)
		}
	}
}

func TestEveryWayOfAddingABundleTakesAwayItsAbsentComponents(t *testing.T) {
	flag := int32(3)
	for name, add := range map[string]func(r *toggledRig, b *Bundle, e Entity){
		"Insert":    func(r *toggledRig, b *Bundle, e Entity) { r.Insert(e, b, column.Addr(&flag)) },
		"InsertAll": func(r *toggledRig, b *Bundle, e Entity) { r.InsertAll(r.TableOf(e), b, column.Addr(&flag)) },
		"Add": func(r *toggledRig, b *Bundle, e Entity) {
			_, value := r.Add(e, b, 4)
			*column.As[int32](value) = flag
		},
	} {
		for _, typ := range []reflect.Type{reflect.TypeFor[int32](), reflect.TypeFor[toggledFlag]()} {
			t.Run(name+"/"+typ.Name(), func(t *testing.T) {
				r := newToggledRig()
				c, e := r.NewComponent(column.TypeOf(typ)), r.Spawn(Entity{}, r.both, column.Addr(&r.value))
				add(r, NewBundle(Field{Component: c}).Without(r.number, r.text), e)
				if got := column.As[int32](r.Value(c, e)); got == nil || *got != flag || r.Value(r.number, e) != nil || r.Value(r.text, e) != nil {
					t.Error("the entity lacks the new value, or has kept an old one")
				}
				if err := r.Check(); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

type toggledFlag struct {
	Toggled
	Flag int32
}
