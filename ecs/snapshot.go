package ecs

import (
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Snapshot is a checkpoint in memory, for rolling back and for what-if runs.
// The zero Snapshot is ready for [World.Snapshot]. But for shared fields, it
// shares nothing that can change with any world. It may be restored any number of
// times, also into several worlds at once. Pass it by pointer: a copy shares its buffers.
type Snapshot struct {
	state checkpoint.Snapshot
	taken bool
}

// Snapshot copies what [World.Save] would write into dst, and reuses dst's
// buffers: once they are warm, it allocates only for slices, maps, interfaces and
// marshalers inside values. After an error, which is an [ErrUnsavable], dst is empty.
// It panics during a step.
//
// Unlike a file, a snapshot also holds the fields with the tag `ecs:"shared"`, such as
// a pointer to an image. They are copied by assignment, so what they lead to is not
// rolled back, and should not change.
func (w *World) Snapshot(dst *Snapshot) error {
	w.core().RequireBetweenSteps("Snapshot")
	dst.taken = false
	err := w.core().Capture(&dst.state.State)
	if err == nil {
		err = dst.state.Own()
	}
	if dst.taken = err == nil; err != nil {
		*dst = Snapshot{}
	}
	return failed("Snapshot", err)
}

// Restore is [World.Load] from a snapshot, into the memory that the world has. The
// snapshot may be of another world, whose types this one need not have met. A
// handle made since the snapshot will be made again, perhaps for another entity.
// Restore panics if src is empty.
func (w *World) Restore(src *Snapshot) error {
	w.core().RequireReplaceable("Restore")
	if !src.taken {
		panic(world.Misuse("Restore from an empty Snapshot: fill it with World.Snapshot first"))
	}
	return failed("Restore", w.core().Restore(&src.state))
}
