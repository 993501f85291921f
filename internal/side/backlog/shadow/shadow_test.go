package shadow

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

type entity = archetype.Entity

// A change has "" for a value that is absent.
type change struct {
	entity   entity
	old, now string
}

type fixture struct {
	*Shadow
	text, tag *archetype.Bundle
	entities  []entity
}

func newFixture(blockRows, n int) *fixture {
	s := archetype.NewStore(blockRows)
	text, tag := s.NewComponent(column.TypeOf(reflect.TypeFor[string]())), s.NewComponent(column.TypeOf(reflect.TypeFor[struct{}]()))
	f := &fixture{Shadow: New(s, text, nil), text: archetype.NewBundle(archetype.Field{Component: text}), tag: archetype.NewBundle(archetype.Field{Component: tag})}
	for range n {
		f.entities = append(f.entities, s.Spawn(entity{}, f.text, column.Addr(new("first"))))
	}
	return f
}

func text(p column.Pointer) string {
	if p == nil {
		return ""
	}
	return *column.As[string](p)
}

// take returns at most limit changes of a walk, or all if limit is 0.
func take(walk func(Visit), limit int) (changes []change) {
	walk(func(e entity, old, now column.Pointer) bool {
		changes = append(changes, change{e, text(old), text(now)})
		return len(changes) != limit
	})
	return changes
}

func (f *fixture) install(changes []change) {
	var entities []entity
	for _, c := range changes {
		entities = append(entities, c.entity)
	}
	f.Install(entities, func(i int) (column.Pointer, Mark) {
		switch changes[i].old {
		case "":
			return nil, 0
		case text(f.Present(changes[i].entity)):
			return column.Addr(&changes[i].old), 1
		}
		return column.Addr(&changes[i].old), 0
	})
}

func (f *fixture) actual() map[entity]string {
	values := map[entity]string{}
	for _, b := range f.Filter().Blocks() {
		for _, e := range b.Entities() {
			values[e] = text(f.store.Value(f.component, e))
		}
	}
	return values
}

func TestReportedChangesAddUpToTheStore(t *testing.T) {
	for _, rows := range []int{1, 3, 40, archetype.MaxBlockRows} {
		f, random, reported := newFixture(rows, 80), rand.New(rand.NewPCG(1, 2)), map[entity]string{}
		for range 2000 {
			e, value := &f.entities[random.IntN(len(f.entities))], column.Addr(new(strconv.Itoa(random.IntN(3))))
			switch n := random.IntN(40); {
			case n < 6:
				f.store.Despawn(*e)
				*e = f.store.Spawn(entity{}, f.text, value)
			case n < 10:
				f.store.Remove(*e, f.text)
			case n < 16:
				f.store.Insert(*e, f.tag, nil)
			case n == 16:
				f.store.RemoveAll(f.store.TableOf(*e), f.tag)
			case n == 17:
				f.install(take(f.Pending, 0))
			case n == 18 && random.IntN(4) == 0:
				f.Forget()
				clear(reported)
			case n < 24:
				limit := random.IntN(4)
				pending, changes := take(f.Pending, limit), take(f.Changes, limit)
				if !slices.Equal(pending, changes) {
					t.Fatalf("pending %v, reported %v", pending, changes)
				}
				for _, c := range changes {
					if c.old != reported[c.entity] || c.old == c.now {
						t.Fatalf("%v does not follow from %q", c, reported[c.entity])
					}
					if reported[c.entity] = c.now; c.now == "" {
						delete(reported, c.entity)
					}
				}
				if limit == 0 && !maps.Equal(reported, f.actual()) {
					t.Fatalf("reported %v, actual %v", reported, f.actual())
				}
			default:
				f.store.Insert(*e, f.text, value)
			}
		}
	}
}

func TestInstalledChangeIsOwedEvenIfItsValuesLookAlike(t *testing.T) {
	f := newFixture(2, 3)
	gone, later := archetype.EntityOf(1<<32|9), archetype.EntityOf(2<<32|9)
	f.install([]change{{entity: gone, old: "a"}, {entity: later, old: "b"}, {entity: f.entities[1], old: "first"}})
	if got := fmt.Sprint(take(f.Changes, 0)); got != fmt.Sprint([]change{{later, "b", ""}, {f.entities[1], "first", "first"}}) {
		t.Fatal(got)
	}
	f.store.Insert(f.entities[1], f.tag, nil)
	if again := take(f.Changes, 0); again != nil {
		t.Fatalf("reported again: %v", again)
	}
}

func TestPendingInsideAWalkDoesNotDisturbIt(t *testing.T) {
	f := newFixture(2, 5)
	take(f.Changes, 0)
	f.store.DespawnAll(f.store.TableOf(f.entities[0]))
	var seen []entity
	f.Changes(func(e entity, _, _ column.Pointer) bool {
		seen = append(seen, e)
		return len(take(f.Pending, 0)) == 5-len(seen)
	})
	if !slices.Equal(seen, f.entities) {
		t.Fatal(seen)
	}
}

func TestInstallKeepsNothingOfWhatWentBefore(t *testing.T) {
	f := newFixture(4, 4)
	f.install([]change{{entity: f.entities[0], old: "first"}})
	f.store.Despawn(f.entities[3])
	take(f.Pending, 0)
	f.store.Despawn(f.entities[2])
	f.install(nil)
	m := f.mirrors[f.Filter().Blocks()[0].ID()]
	if values := column.Slice[string](m.values, 4); !slices.Equal(values, []string{"first", "first", "", ""}) {
		t.Errorf("the mirror holds %q", values)
	}
	f.store.Insert(f.entities[0], f.tag, nil)
	if changes := take(f.Changes, 0); changes != nil {
		t.Errorf("reported %v", changes)
	}
}

// A call must not go through all the removals that are left, or reading in batches is quadratic.
// That would show here, since an entity that has come back counts as lost until it is looked at.
func TestReadingSomeRemovalsLeavesTheRestAlone(t *testing.T) {
	f := newFixture(archetype.MaxBlockRows, 300)
	take(f.Changes, 0)
	for _, e := range f.entities {
		f.store.Remove(e, f.text)
	}
	take(f.Changes, 100)
	last := f.entities[299]
	f.store.Insert(last, f.text, column.Addr(new("back")))
	if batch := take(f.Changes, 100); batch[0].entity != f.entities[100] || f.strays.lostCount != 100 || f.strays.lowest != uint(batch[0].entity.Slot()) {
		t.Errorf("the batch begins with %v, and leaves %d from slot %d", batch[0], f.strays.lostCount, f.strays.lowest)
	}
	if rest := take(f.Changes, 0); len(rest) != 100 || rest[99] != (change{last, "first", "back"}) {
		t.Errorf("the rest is %v", rest)
	}
}
