package world

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
)

// Absence is the first field of every ecs.Absent[T], and of no other type. The second is a [0]*T.
type Absence struct{}

// absentType returns T if t is an ecs.Absent[T], and otherwise nil.
func absentType(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Struct || t.NumField() != 2 || t.Field(0).Type != reflect.TypeFor[Absence]() {
		return nil
	}
	return t.Field(1).Type.Elem().Elem()
}

// absentees are the components that setting one bundle takes away.
type absentees struct {
	Bundle // of them all, for telling observers
	list   []*Component
}

// exclude makes setting b take away the components in list.
func (b *Bundle) exclude(list []*Component) {
	stored, fields := make([]*archetype.Component, len(list)), make([]archetype.Field, len(list))
	for i, c := range list {
		stored[i], fields[i] = c.Stored, archetype.Field{Component: c.Stored}
	}
	b.fields = b.fields.Without(stored...)
	b.absent = &absentees{Bundle{World: b.World, store: b.store, fields: archetype.NewBundle(fields...)}, list}
}

// anyOn reports whether e is alive and has one of them.
func (a *absentees) anyOn(e Entity) bool {
	for _, c := range a.list {
		if c.at(e) != nil {
			return true
		}
	}
	return false
}

// leaving tells the observers, and then the keepers, that e is about to lose those that it has.
func (a *absentees) leaving(e Entity) {
	if !a.anyOn(e) {
		return
	}
	a.World.removing(e, &a.Bundle)
	for _, c := range a.list {
		if c.keeper != nil {
			c.keeper.Detach(e)
		}
	}
}
