package tables

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/bench/internal/crowd"
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rule"
	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	position     model.Pair
	velocity     model.Pair
	acceleration model.Pair
	drag         model.Pair
	heat         model.Pair
	// extra is a distinct type for each length of the array I.
	extra[I any] model.Pair
)

var typedComponents = map[string]func(*ecs.World, model.Component) component{
	model.Position:     newTyped[position],
	model.Velocity:     newTyped[velocity],
	model.Acceleration: newTyped[acceleration],
	model.Drag:         newTyped[drag],
	model.Heat:         newTyped[heat],
	model.Extra(0):     newTyped[extra[[0]int]],
	model.Extra(1):     newTyped[extra[[1]int]],
	model.Extra(2):     newTyped[extra[[2]int]],
	model.Extra(3):     newTyped[extra[[3]int]],
	model.Extra(4):     newTyped[extra[[4]int]],
	model.Extra(5):     newTyped[extra[[5]int]],
	model.Extra(6):     newTyped[extra[[6]int]],
	model.Extra(7):     newTyped[extra[[7]int]],
	model.Extra(8):     newTyped[extra[[8]int]],
	model.Extra(9):     newTyped[extra[[9]int]],
	model.Extra(10):    newTyped[extra[[10]int]],
	model.Extra(11):    newTyped[extra[[11]int]],

	model.Position3: newRuleComponent[rule.Position3],
	model.Velocity3: newRuleComponent[rule.Velocity3],
	model.Position2: newRuleComponent[rule.Position2],
	model.Velocity2: newRuleComponent[rule.Velocity2],
	model.Fighter:   newRuleComponent[rule.Fighter],
	model.Cell:      newRuleComponent[rule.Cell],
	model.Place:     newRuleComponent[crowd.Place],
	model.Heading:   newRuleComponent[crowd.Heading],
	model.Site:      newRuleComponent[crowd.Site],
	model.Momentum:  newRuleComponent[crowd.Momentum],
	model.Force:     newRuleComponent[crowd.Force],
}

// typed is a component with a Go type. All share one shape, whose size is a
// constant, so these methods compile as they would for a single type.
type typed[T model.PairLike] struct {
	handle  ecs.Component[T]
	byID    ecs.Dynamic
	initial T
}

func newTyped[T model.PairLike](w *ecs.World, c model.Component) component {
	return &typed[T]{ecs.ComponentOf[T](w), ecs.DynamicOf(w, reflect.TypeFor[T]()), T(model.Pairs(c.Initial)[0])}
}

func (t *typed[T]) dynamic() ecs.Dynamic   { return t.byID }
func (t *typed[T]) addAll(q *ecs.Query)    { t.handle.SetAll(q, t.initial) }
func (t *typed[T]) removeAll(q *ecs.Query) { t.handle.RemoveAll(q) }

func (t *typed[T]) add(entities []ecs.Entity) {
	for _, e := range entities {
		t.handle.Set(e, t.initial)
	}
}

func (t *typed[T]) remove(entities []ecs.Entity) {
	for _, e := range entities {
		t.handle.Remove(e)
	}
}

func (t *typed[T]) sum(entities []ecs.Entity) (sum float64) {
	handle := t.handle
	for _, e := range entities {
		if p := handle.Get(e); p != nil {
			sum += model.Pair(*p).X
		}
	}
	return sum
}

// The bundles of the workloads that time spawning. Fields are in the order of the model's components.
type (
	smallBundle struct {
		P position
		V velocity
	}
	largeBundle struct {
		P position
		V velocity
		A extra[[0]int]
		B extra[[1]int]
		C extra[[2]int]
		D extra[[3]int]
		E extra[[4]int]
		F extra[[5]int]
		G extra[[6]int]
		H extra[[7]int]
	}
)

// bundle returns the spawner of the bundle type that holds exactly set, if there is one.
func (s *store) bundle(set model.Set) (spawner, bool) {
	if sp, ok := bundleOf[smallBundle](s, set); ok {
		return sp, true
	}
	return bundleOf[largeBundle](s, set)
}

func bundleOf[B any](s *store, set model.Set) (spawner, bool) {
	var value B
	fields := reflect.ValueOf(&value).Elem()
	if fields.NumField() != set.Len() || !s.config.Typed {
		return spawner{}, false
	}
	i := 0
	for c := range set.All() {
		field := fields.Field(i)
		if field.Type() != s.components[c].dynamic().Type() {
			return spawner{}, false
		}
		field.Set(reflect.ValueOf(model.Pairs(s.config.Components[c].Initial)[0]).Convert(field.Type()))
		i++
	}
	bundle := ecs.BundleOf[B](s.world)
	return spawner{
		each: func(handles []ecs.Entity) {
			for i := range handles {
				handles[i] = bundle.Spawn(value)
			}
		},
		bulk: func(n int) { bundle.SpawnN(n, value) },
	}, true
}
