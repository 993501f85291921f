package world

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// Marked returns a bundle of b's components and marker, for [Bundle.SpawnMarked] alone.
func (b *Bundle) Marked(marker *Component) *Bundle {
	fields := append(slices.Clip(b.fields.Fields()), archetype.Field{Component: marker.Stored})
	return &Bundle{World: b.World, store: b.store, fields: archetype.NewBundle(fields...), Type: b.Type, Label: b.Label}
}

// SpawnMarked is [Component.Mark] for a new entity, which gets the components in value
// and the marker in one move.
func (b *Bundle) SpawnMarked(value column.Pointer, link func(Entity)) Entity {
	w := b.World
	e := w.store.Spawn(Entity{}, b.fields, value)
	link(e)
	w.notify(&w.onAdd, b, nil, e)
	return e
}

// IsMarker reports whether c is known to be a relation's tag.
func (c *Component) IsMarker() bool {
	c.World.mu.Lock()
	defer c.World.mu.Unlock()
	return c.role == asMarker
}
