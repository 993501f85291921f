package modeltest

import (
	"iter"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type entity = ecs.Entity

// A route picks one of several calls that must do the same, such as Component.Get,
// Lookup.Get and Dynamic.Get. The model ignores it.
type route int

// A world is what a player needs, and what both the library and the model provide.
type world interface {
	sceneWorld
	edgeWorld
	size() int
	nth(i int) entity // in iteration order
	alive(entity) bool
	get(shape, entity, route) int
	getAll(shape, []entity) iter.Seq2[int, int]
	componentsOf(entity) set
	census() []tableCount
	survey(notes []note) []note // appends every entity in order, with its values and links
	resource(which int, add uint8) int

	spawn() entity
	spawnWith(bundle shape, v uint8) entity
	spawnN(bundle shape, n int, v uint8)
	spawnFunc(bundle shape, n int, fill func(i int, e entity) uint8)
	clone(e entity, n int, tree bool) []entity
	despawn(entity) bool
	despawnAll(query) int
	reset()
	compact()

	poke(shape, entity, uint8, route) // through a pointer, if there is a value
	set(shape, entity, uint8, route)
	remove(shape, entity, route) bool
	setAll(shape, query, uint8) int
	removeAll(shape, query) int

	link(r shape, source, target entity) error
	target(r shape, source entity) (entity, bool)
	sources(r shape, target entity) iter.Seq[entity]
	topDown(r shape) iter.Seq2[entity, entity]

	newQuery(querySpec) query
	newBuffer() buffer
	observe(k shape, removal bool, fn observer) (cancel func())
	newTracker(shape) iter.Seq[change]
	send(channel int, v uint8)
	newInbox(channel, limit int) inbox

	install([]*systemSpec)
	step() error
	steps() uint64

	save(slot int, f format)
	load(slot int, damage uint32) // which must fail unless damage is 0
	restart(format, dice)         // invalidates queries, buffers, observers, trackers and inboxes

	misuse(which int) // does something that must be refused and change nothing
}

type format int

const (
	asSnapshot format = iota
	asFile
	asJSON
	onDisk

	slots = 2 // for checkpoints
)

// An observer returns what to add to the value that it was given.
type observer func(e entity, v int, cmds buffer) uint8

type tableCount struct {
	members      set
	rows, blocks int
}

type change struct {
	entity   entity
	kind     ecs.ChangeKind
	old, new int
}

// There are two channels and two resources: one plain, one with a pointer.
const channels, resources = 2, 2

type inbox interface {
	read() iter.Seq[int]
	Len() int
	Dropped() uint64
}

type buffer interface {
	edgeBuffer
	Reserve() entity
	Despawn(entity)
	Apply() error
	Discard()
	Len() int
	Skipped() int
	spawn(bundle shape, v uint8)
	set(shape, entity, uint8, route)
	remove(shape, entity, route)
	link(r shape, source, target entity)
	send(channel int, v uint8)
	call(func() error)
}

// In a query's loops, add is added to each writable value before it is visited.
type query interface {
	Count() int
	Matches(entity) bool
	// chunks gives the values row by row, one for each column.
	chunks(add uint8, visit func(entities []entity, values []int) bool)
	// The rest use the first column, and zip also querySpec.partner.
	each(add uint8) iter.Seq2[entity, int]
	zip(add uint8) iter.Seq2[int, int]
	sorted(key func(int) int) iter.Seq2[entity, int]
	sort(key func(int) int)
}

type querySpec struct {
	with, without   set
	anyOf           []set
	exact, disabled bool
	columns         []columnSpec // the first, if any, is modeRead or modeWrite
	route           route
}

type columnSpec struct {
	kind shape
	mode mode
}

type mode int

const (
	modeRead mode = iota
	modeWrite
	modeReadDynamic
	modeWriteDynamic
	modeReadOptional
	modeWriteOptional
	modeReadOr
	modes

	fallback = 77 // the default of modeReadOr
)

func (m mode) required() bool { return m < modeReadOptional }
func (m mode) writes() bool   { return m%2 == 1 }

// partner is the column to zip the first with. Its type must be known statically,
// so it is a position or else the first again.
func (s querySpec) partner() int {
	for i, c := range s.columns {
		if c.kind == kPosition && c.mode <= modeWrite {
			return i
		}
	}
	return 0
}
