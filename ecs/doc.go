// Package ecs is an entity component system that keeps components in columns.
//
// An [Entity] is a handle, and a component is a value of any Go type. Entities
// with the same set of components share a table, and a [Query] hands out each
// table's rows as plain slices. Package scheduler runs such loops as systems.
//
// # Tasks
//
//	Make a world                    NewWorld
//	Spawn with components           BundleOf
//	Get, set or remove one          ComponentOf
//	Add and remove in one move      Absent
//	Add and remove often            Toggled
//	Number or print a handle        Entity.Slot, Entity.Bits, Entity.String
//	Store a handle                  Entity.MarshalText, Entity.UnmarshalText,
//	                                Entity.MarshalBinary, Entity.UnmarshalBinary
//	Loop over entities              NewQuery, then Read or Write, then Chunks, Each or Zip
//	Change structure in a loop      NewCommands and the methods that end in Later
//	Reach other data from a system  ReadLookup, ReadResource
//	Link entities                   RelationOf, ChildOf, SpawnLinked
//	Build a network                 EdgesOf, WriteEdges
//	React to change                 OnAdd, OnRemove, NewTracker
//	Tell another system             EventsOf, NewInbox, Events.After
//	Hide an entity                  Disabled
//	Order rows                      Sort, Sorted, SortBy, SortedBy
//	Spawn a prefab or a level       ReadScene, CaptureScene
//	Copy an entity                  World.Clone, World.CloneTree
//	Work without static types       DynamicOf, Define
//	Save and roll back              World.Save, World.Snapshot, World.Hash
//	Keep images and other assets    the tag `ecs:"shared"`, OnLoad
//	Save an interface field         RegisterInterface
//	Look inside                     World.Describe, World.Stats, World.Check
//
// # Structural changes
//
// Spawning, despawning, adding or removing a component, linking, sorting,
// compacting and loading are structural: they may move rows. Replacing a
// component's value is not. A pointer or slice into a table is valid until the
// next structural change; kept longer, it is safe but addresses stale or foreign
// data. A loop whose body makes such a change panics if it goes on. During a step
// or an observer the world is locked, and the structural call itself panics.
//
// # Errors
//
// A dead, zero or made-up entity reads as absent. A programming error panics
// with an error value, before anything changes. Bad data gives an error that
// works with [errors.Is]. Worlds, queries and typed handles must come from their
// constructors: the zero value of one panics on a nil pointer when it is used.
//
// # Goroutines
//
// Any number of goroutines may make handles, loop, look up, and write different
// values, as long as none makes a structural change. A [Commands], [Tracker] or
// [Inbox] serves one goroutine at a time. Worlds share nothing but what [RegisterInterface] is given.
package ecs
