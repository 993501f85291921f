package modeltest

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/colonnade-ecs/colonnade/ecs"
	core "github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A library is a real world behind the player's interface. It makes each handle
// on first use, so types arrive when tables and queries already exist.
type library struct {
	*ecs.World
	handleCache
	blockRows   int
	toggled     set
	stays       bool // in one world, through restarts
	schedule    schedule
	program     []*systemSpec
	scheduler   *scheduler.Scheduler
	checkpoints [slots]realCheckpoint
	metNetworks [networks]bool
}

type handleCache struct {
	components [kinds]component
	bundles    [shapes - kinds]bundle
	kinds      []shape // by the world's ids
}

func newLibrary(s *setting, how schedule) *library {
	return &library{World: newWorld(s.blockRows, s.salt), blockRows: s.blockRows, toggled: s.toggled, schedule: how}
}

func newWorld(blockRows int, seed uint64) *ecs.World {
	w := ecs.NewWorld(ecs.Seed(seed), func(c *core.Config) { c.BlockRows = blockRows })
	ecs.OnLoad(w, bindMixed)
	return w
}

func (r *library) component(k shape) component {
	if r.components[k] == nil {
		r.components[k] = r.typeOf(k).meet(r.World)
	}
	return r.components[k]
}

func (r *library) bundle(s shape) bundle {
	if r.bundles[s-kinds] == nil {
		r.bundles[s-kinds] = bundles[s-kinds].meet(r)
	}
	return r.bundles[s-kinds]
}

func (r *library) part(s shape) part {
	if s < kinds {
		return r.component(s)
	}
	return r.bundle(s)
}

func (r *library) size() int                         { return r.Len() }
func (r *library) alive(e entity) bool               { return r.Alive(e) }
func (r *library) spawn() entity                     { return r.Spawn() }
func (r *library) spawnWith(s shape, v uint8) entity { return r.bundle(s).spawn(v) }
func (r *library) spawnN(s shape, n int, v uint8)    { r.bundle(s).spawnN(n, v) }
func (r *library) despawn(e entity) bool             { return r.Despawn(e) }
func (r *library) despawnAll(q query) int            { return r.DespawnAll(q.(*realQuery).Query) }
func (r *library) reset()                            { r.Reset() }
func (r *library) compact()                          { r.Compact() }

func (r *library) get(k shape, e entity, by route) int       { return r.component(k).get(e, by) }
func (r *library) poke(k shape, e entity, v uint8, by route) { r.component(k).poke(e, v, by) }
func (r *library) set(s shape, e entity, v uint8, by route)  { r.part(s).set(e, v, by) }
func (r *library) remove(s shape, e entity, by route) bool   { return r.part(s).remove(e, by) }
func (r *library) newTracker(k shape) iter.Seq[change]       { return r.component(k).track(r.World) }

func (r *library) relation(k shape) relation { return r.component(k).relation() }
func (r *library) link(k shape, source, target entity) error {
	return r.relation(k).Set(source, target)
}
func (r *library) target(k shape, source entity) (entity, bool) { return r.relation(k).Target(source) }
func (r *library) sources(k shape, target entity) iter.Seq[entity] {
	return r.relation(k).Sources(target)
}
func (r *library) topDown(k shape) iter.Seq2[entity, entity] { return r.relation(k).TopDown() }

func (r *library) getAll(k shape, entities []entity) iter.Seq2[int, int] {
	return r.component(k).getAll(entities)
}

func (r *library) spawnFunc(s shape, n int, fill func(int, entity) uint8) {
	r.bundle(s).spawnFunc(n, fill)
}

func (r *library) setAll(k shape, q query, v uint8) int {
	return r.component(k).setAll(q.(*realQuery).Query, v)
}

func (r *library) removeAll(k shape, q query) int {
	return r.component(k).removeAll(q.(*realQuery).Query)
}

func (r *library) clone(e entity, n int, tree bool) []entity {
	if tree {
		return r.CloneTree(e, n)
	}
	return r.Clone(e, n)
}

func (r *library) core() *core.World { return (*core.World)(r.World) }

func (r *library) nth(i int) entity {
	for _, t := range r.core().Store().Tables() {
		for _, b := range t.Blocks() {
			if i < b.Len() {
				return b.Entities()[i]
			}
			i -= b.Len()
		}
	}
	return entity{}
}

func (r *library) survey(notes []note) []note {
	targets := r.targets()
	noteSource := func(e entity) bool {
		notes = append(notes, note{"source", int64(e.Bits())})
		return true
	}
	for _, t := range r.core().Store().Tables() {
		var members set
		for i := 0; t.Len() > 0 && i < len(t.Components()); i++ {
			members |= r.kindOf(t.Components()[i].ID()).set()
		}
		for _, b := range t.Blocks() {
			for _, e := range b.Entities() {
				notes = append(notes, note{"entity", int64(e.Bits())})
				for k := range (members | r.toggledOn(e)).all {
					if k.relation() {
						target, _ := r.target(k, e)
						notes = append(notes, note{"target", int64(target.Bits())})
					} else {
						notes = append(notes, note{"component", 1000*int64(k) + int64(r.get(k, e, 0))})
					}
				}
				for k := range targets[e].all {
					r.sources(k, e)(noteSource)
				}
			}
		}
	}
	return notes
}

// targets returns, for each entity that has sources, their relations.
func (r *library) targets() map[entity]set {
	targets := map[entity]set{}
	for _, t := range r.core().Store().Tables() {
		for _, b := range t.Blocks() {
			for _, c := range t.Components() {
				for i, k := 0, r.kindOf(c.ID()); k.relation() && i < b.Len(); i++ {
					target, _ := r.target(k, b.Entities()[i])
					targets[target] |= k.set()
				}
			}
		}
	}
	return targets
}

func (r *library) kindOf(id int) shape {
	for _, c := range r.core().Components()[len(r.kinds):] {
		r.kinds = append(r.kinds, kindByLabel()[c.Label])
	}
	return r.kinds[id]
}

var kindByLabel = sync.OnceValue(func() map[string]shape {
	byLabel := map[string]shape{}
	for _, toggled := range []set{0, toggleable} {
		r := &library{World: ecs.NewWorld(), toggled: toggled}
		for k := range kinds {
			r.component(k)
			byLabel[r.core().Components()[k].Label] = k
		}
	}
	return byLabel
})

func (r *library) observe(k shape, removal bool, fn observer) func() {
	return r.component(k).observe(r.World, removal, func(e entity, v int, cmds *ecs.Commands) uint8 {
		return fn(e, v, realBuffer{cmds, r})
	})
}

func (r *library) resource(which int, add uint8) int {
	if which == 0 {
		cPosition.add(ecs.WriteResource[position](r.World), add)
		return cPosition.read(ecs.ReadResource[position](r.World))
	}
	cList.add(ecs.WriteResource[list](r.World), add)
	return cList.read(ecs.ReadResource[list](r.World))
}

var kindByName = sync.OnceValue(func() map[string]shape {
	byName := map[string]shape{}
	for _, toggled := range []set{0, toggleable} {
		r := &library{World: ecs.NewWorld(), toggled: toggled}
		for k := range kinds {
			byName[r.component(k).dynamic().Name()] = k
		}
	}
	return byName
})

func setOfNames(names []string) (members set) {
	expect(slices.IsSorted(names), "components are listed by name")
	for _, name := range names {
		members |= kindByName()[name].set()
	}
	return members
}

func (r *library) componentsOf(e entity) set {
	var names []string
	description := r.Describe(e)
	expect(strings.HasPrefix(description, e.String()) && strings.HasSuffix(description, "(not alive)") != r.Alive(e), "Describe says whether the entity is alive")
	for _, d := range r.Components(e) {
		k := kindByName()[d.Name()]
		named, _ := ecs.Named(r.World, d.Name())
		expect(d == named && d == r.component(k).dynamic(), "handles for one component are equal")
		field := d.Name()[strings.LastIndex(d.Name(), "/")+1:]
		if k.relation() {
			target, _ := r.target(k, e)
			field += ": " + target.String()
		}
		expect(strings.Contains(description, field), "Describe lists every component and link")
		names = append(names, d.Name())
	}
	return setOfNames(names)
}

func (r *library) census() (counts []tableCount) {
	stats := r.Stats()
	var rows, tables [kinds]int
	entities := 0
	for _, t := range stats.Tables {
		members := setOfNames(t.Components)
		counts, entities = append(counts, tableCount{members, t.Rows, t.Blocks}), entities+t.Rows
		width := 8
		for k := range members.all {
			rows[k], tables[k], width = rows[k]+t.Rows, tables[k]+1, width+int(r.component(k).dynamic().Type().Size())
		}
		expect(t.Memory.Used == width*t.Rows && t.Memory.Used <= t.Memory.Reserved, "a table's bytes follow from its rows")
	}
	for t := range r.core().Store().Occupied() {
		var seen set
		for _, e := range core.AppendLast(nil, t, t.Len()) {
			for k := range r.toggledOn(e).all {
				rows[k]++
				seen |= k.set()
			}
		}
		for k := range seen.all {
			tables[k]++
		}
	}
	for _, c := range stats.Components {
		k := kindByName()[c.Name]
		expect(c.Rows == rows[k] && c.Tables == tables[k] && c.Memory.Used <= c.Memory.Reserved, "a component's figures are those of its tables")
		tables[k] = 0
	}
	expect(tables == [kinds]int{} && entities == stats.Entities && stats.Memory.Used <= stats.Memory.Reserved, "the census adds up")
	expect(len(stats.Tables) > 8 || strings.Count(stats.String(), "\n") == 5+len(stats.Tables)+len(stats.Components)+len(stats.Edges)+2*min(len(stats.Edges), 1), "the text has a line for each table and component")
	return counts
}

func (r *library) send(channel int, v uint8) {
	if channel == 0 {
		ecs.EventsOf[bytes12](r.World).After(delayOf(v)).Send(cBytes12.make(v))
	} else {
		ecs.EventsOf[label](r.World).After(delayOf(v)).Send(cLabel.make(v))
	}
}

func (r *library) newInbox(channel, limit int) inbox { return inboxIn(r.World, channel, limit) }

func inboxIn(s ecs.Scope, channel, limit int) inbox {
	if channel == 0 {
		return realInbox[bytes12]{ecs.NewInbox[bytes12](s, limit), cBytes12}
	}
	return realInbox[label]{ecs.NewInbox[label](s, limit), cLabel}
}

type realInbox[T any] struct {
	*ecs.Inbox[T]
	coding coding[T]
}

func (in realInbox[T]) read() iter.Seq[int] {
	return func(yield func(int) bool) {
		in.Read()(func(event T) bool { return yield(in.coding.read(&event)) })
	}
}

type realBuffer struct {
	*ecs.Commands
	r *library
}

func (r *library) newBuffer() buffer { return realBuffer{ecs.NewCommands(r.World), r} }

func (b realBuffer) spawn(s shape, v uint8) { b.r.bundle(s).spawnLater(b.Commands, v) }

func (b realBuffer) set(s shape, e entity, v uint8, by route) {
	b.r.part(s).setLater(b.Commands, e, v, by)
}

func (b realBuffer) remove(s shape, e entity, by route) { b.r.part(s).removeLater(b.Commands, e, by) }

func (b realBuffer) link(k shape, source, target entity) {
	b.r.relation(k).SetLater(b.Commands, source, target)
}

func (b realBuffer) send(channel int, v uint8) {
	if channel == 0 {
		ecs.EventsOf[bytes12](b.r.World).After(delayOf(v)).SendLater(b.Commands, cBytes12.make(v))
	} else {
		ecs.EventsOf[label](b.r.World).After(delayOf(v)).SendLater(b.Commands, cLabel.make(v))
	}
}

func (b realBuffer) call(fn func() error) {
	b.Call(func(w *ecs.World) error {
		expect(w == b.r.World, "Call passes the buffer's world")
		return fn()
	})
}
