package checkpoint_test

import (
	"bytes"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// ImportJSON counts its blocks by the same code as Load, and would take seconds.
func TestWorldPastTheLimitOnBlocksIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a million blocks")
	}
	const n = archetype.MaxBlocks + 1
	from, w := ecs.NewWorld(), newWorld(1)
	ecs.BundleOf[struct{}](from).SpawnN(n, struct{}{})
	w.Spawn()
	before := w.Hash()

	wantError(t, w.Load(bytes.NewReader(saved(t, from))), ecs.ErrCorrupt, "limit of 1048575 blocks")
	wantPanic(t, "limit of 1048575 blocks", func() { _ = viaSnapshot(t, from)(w) })
	if must(t, w.Check()); w.Hash() != before {
		t.Error("a refusal changed the world")
	}
}
