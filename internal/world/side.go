package world

import (
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
)

// A Side is one kind of state that a world keeps outside its tables, such as links
// or resources. Whatever is done to the world as a whole is done to each side
// through this interface, so a new kind is one package that implements it and
// calls [Register]. No method is called for each entity, and none on a lookup or a move.
type Side interface {
	// FollowsEntities reports whether the side holds state about entities. If not,
	// the next five methods are never called, and it does not slow a despawn.
	FollowsEntities() bool
	// AddDependents adds to b the entities that die with any of newest, and are
	// cloned with their tree. It is called again with those that any side adds. It
	// reports false if it is sure that they leave no orphan.
	AddDependents(b *Batch, newest []Entity) (mayOrphan bool)
	// AddOrphans notes in b the survivors that lose a marker when b's members die.
	// Like AddDependents it must change nothing, as an observer may yet panic.
	AddOrphans(b *Batch)
	// Forget drops all that it holds about entities, which are about to be
	// despawned. Reset passes every entity.
	Forget(entities []Entity)
	// Clone gives the copies what it holds about the originals.
	Clone(c *Copies)
	// Extract copies into a scene what it holds about x's members, leaving out all that
	// joins them to other entities. It only reads the side, and is called even if the
	// side follows no entities.
	Extract(x *Extraction)

	// Compact gives spare memory to the collector.
	Compact()
	// Check verifies the side's invariants.
	Check() error
	// Measure reports, for Stats, the bytes in use and allocated: under the marker
	// that they belong to, or under nil.
	Measure(add func(marker *Component, used, reserved int))

	// Capture returns a Part that views the side, and is valid until the world changes.
	// reuse is nil, or an earlier result whose memory it may take. Several goroutines
	// may capture at once.
	Capture(reuse checkpoint.Part) checkpoint.Part
	checkpoint.Loader
	// Prepare does all of installing p that can fail, changes nothing that a
	// checkpoint holds, and returns what to give Install. If borrowed is set, p is a
	// snapshot's: other worlds may be reading it, and it must stay as it is.
	Prepare(p checkpoint.Part, borrowed bool) (checkpoint.Part, error)
	// Install replaces the side's state by p, once the tables have been replaced. It
	// may take over p's memory unless that is borrowed. A nil p, for a checkpoint that
	// lacks the kind, empties the side.
	Install(p checkpoint.Part, borrowed bool)
}

// Bookkeeping marks a Side whose state a scene's text may have and the scene passes over, as
// it does the world's step count. That of any other side that follows no entities is a data loss.
type Bookkeeping interface{ Bookkeeping() }

// Standalone is embedded by a Side that holds nothing about entities, and has
// nothing to compact, check or count.
type Standalone struct{}

func (Standalone) FollowsEntities() bool               { return false }
func (Standalone) AddDependents(*Batch, []Entity) bool { return false }
func (Standalone) AddOrphans(*Batch)                   {}
func (Standalone) Forget([]Entity)                     {}
func (Standalone) Clone(*Copies)                       {}
func (Standalone) Extract(*Extraction)                 {}
func (Standalone) Compact()                            {}
func (Standalone) Check() error                        { return nil }
func (Standalone) Measure(func(*Component, int, int))  {}

// kinds lists the registered kinds. The order is that of the packages'
// initialisation, so wherever an order can show, kinds go by name.
var kinds []kind

type kind struct {
	name    string
	newSide func(*World) Side
}

// A Kind finds each world's side of type S.
type Kind[S Side] struct{ index int }

// Register adds a kind of side to every world of the program. It is for the
// initialiser of a package-level variable. Checkpoints know the kind by name.
// newSide is called when a world first needs the side, and must not use the world.
func Register[S Side](name string, newSide func(*World) S) Kind[S] {
	if slices.ContainsFunc(kinds, func(k kind) bool { return k.name == name }) {
		panic(Misuse("two kinds of side state are named %q: give each its own name", name))
	}
	kinds = append(kinds, kind{name, func(w *World) Side { return newSide(w) }})
	return Kind[S]{len(kinds) - 1}
}

// Of returns w's side, for a handle. From then on the side is told of despawns and clones.
func (k Kind[S]) Of(w *World) S {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.follow(k.index)
	return w.side(k.index).(S)
}

// Peek is [Kind.Of] for a caller that only looks, and so must not slow despawns.
func (k Kind[S]) Peek(w *World) S {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.side(k.index).(S)
}

// side returns the side of kinds[i], and makes it if need be. The caller holds w.mu.
func (w *World) side(i int) Side {
	if i >= len(w.sides) {
		w.sides = arena.Resize(w.sides, len(kinds))
	}
	if w.sides[i] == nil {
		w.sides[i] = kinds[i].newSide(w)
	}
	return w.sides[i]
}

// Sides returns the side of every kind. The caller must not change the slice.
func (w *World) Sides() []Side {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range kinds {
		w.side(i)
	}
	return w.sides
}

// A follower is a side that follows entities and is in use. One that a world has
// only made in order to save it is none, so a feature costs nothing until used.
type follower struct {
	Side
	name string
}

// follow makes the side of kinds[i] a follower, if it wants to be. The caller holds w.mu.
func (w *World) follow(i int) {
	f := follower{w.side(i), kinds[i].name}
	at, found := slices.BinarySearchFunc(w.followers, f.name, func(f follower, name string) int { return strings.Compare(f.name, name) })
	if !found && f.FollowsEntities() {
		w.followers = slices.Insert(w.followers, at, f)
	}
}
