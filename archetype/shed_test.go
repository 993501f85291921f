package archetype

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

// A tagged is a fixture with more tags, whose ids lie in several words of a mask.
type tagged struct {
	*fixture
	tags  []*Bundle
	ids   []int // each component's own
	all   *Filter
	saved Image
}

func newTagged(sheds bool) *tagged {
	f := &tagged{fixture: newFixture(2)}
	if sheds {
		f.ShedEmptyTables()
	}
	for i := range 140 {
		if c := f.NewComponent(column.TypeOf(reflect.TypeFor[struct{}]())); i%20 == 0 {
			f.tags = append(f.tags, NewBundle(Field{Component: c}))
		}
	}
	for id := range f.components {
		f.ids = append(f.ids, id)
	}
	f.all = f.NewFilter(func(m mask.Mask) bool { return !m.Has(f.tags[0].fields[0].Component.id) })
	return f
}

func componentsOf(m *Image) (tables [][]int) {
	for t := range m.AllTables() {
		tables = append(tables, append([]int{t.Rows}, t.Components...))
	}
	return tables
}

func TestAStoreThatShedsKeepsTheOrderOfOneThatDoesNot(t *testing.T) {
	for seed := range uint64(4) {
		plain, shedding := newTagged(false), newTagged(true)
		es, random, everShed := plain.spawn(5), rand.New(rand.NewPCG(seed, 0)), false
		shedding.spawn(5)
		backups := map[*tagged]*tagged{}
		for range 300 {
			e, tag, op := es[random.IntN(len(es))], random.IntN(7), random.IntN(60)
			for _, f := range []*tagged{plain, shedding} {
				switch {
				case op == 0:
					f.Compact()
				case op == 1:
					backups[f] = newTagged(f.sheds)
					f.ViewOccupied(&f.saved)
					backups[f].CopyFrom(&f.saved, f.ids)
				case op == 2 && backups[f] != nil:
					backups[f].ViewOccupied(&f.saved)
					f.CopyFrom(&f.saved, f.ids)
				case !f.Remove(e, f.tags[tag]):
					f.Insert(e, f.tags[tag], nil)
				}
				f.verify(t, es)
			}
			var whole, sparse, expanded, standIns Image
			plain.View(&whole)
			shedding.ViewOccupied(&sparse)
			shedding.ViewOccupied(&expanded)
			expanded.Expand()
			shedding.View(&standIns)
			for _, m := range []*Image{&sparse, &expanded, &standIns} {
				if !reflect.DeepEqual(componentsOf(m), componentsOf(&whole)) ||
					!slices.Equal(slices.Compact(slices.Sorted(m.Numbers())), slices.Compact(slices.Sorted(whole.Numbers()))) {
					t.Fatalf("seed %d: got the tables %v, want %v", seed, componentsOf(m), componentsOf(&whole))
				}
			}
			if !slices.Equal(listed(shedding.all), listed(plain.all)) {
				t.Fatalf("seed %d: the filters differ", seed)
			}
			everShed = everShed || slices.Contains(shedding.order, nil)
		}
		if !everShed {
			t.Errorf("seed %d: nothing was shed", seed)
		}
		wantPanic(t, "right after NewStore", plain.ShedEmptyTables)
	}
}
