package ecs

// Clone spawns n copies of e, a column at a time, and returns them. Values are
// copied as by assignment, and each copy gets e's targets. If e is [Disabled] it
// is taken for a prefab, and the copies are not. Clone panics if e is not alive.
//
// The copies share e's slices and maps, and a rollback or a load gives each its own:
// a run that writes to one of them would then go on differently. For a prefab that has
// any, or that holds handles of its own parts, use a [Scene].
func (w *World) Clone(e Entity, n int) []Entity {
	// This function is inlined, so a few copies that do not escape cost no allocation.
	return w.core().Clone(make([]Entity, 0, 4), "Clone", e, n, false)
}

// CloneTree is [World.Clone] for root and all that would die with it through
// [Cascade] relations. It returns the copies of root. A link within the tree
// points at the copy of its target, with sources in the same order, and a link
// out of it at the same target. A handle held in a component is not changed. If
// root is [Disabled], no copy is.
func (w *World) CloneTree(root Entity, n int) []Entity {
	return w.core().Clone(make([]Entity, 0, 4), "CloneTree", root, n, true)
}
