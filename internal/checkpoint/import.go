package checkpoint

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

type value = jsondoc.Value

var uintCodec, _ = compiler.Compile(reflect.TypeFor[uint64]())

// An importer reads JSON in two passes over the entities: the first gives each
// a table and a handle, so that the second can resolve references in any order.
type importer struct {
	stage
	root                  value
	json                  codec.JSONReader
	components, resources *catalog
	numbers               map[int]int    // from the catalog's index to the State's
	tables                map[string]int // by their component numbers
	items                 []item
	handles               handles
}

// An item is one element of "entities".
type item struct {
	components, relations value
	handle                entity
	table, row            int
}

// ReadJSON reads a JSON world into a State for w, and leaves w unchanged.
func (w *World) ReadJSON(text []byte, lossy bool) (*State, error) {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return nil, err
	}
	m := &importer{stage: stage{world: w, lossy: lossy}, root: root, numbers: map[int]int{}, tables: map[string]int{}}
	m.components, m.resources = w.catalogs()
	m.handles = newHandles(root.Size())
	m.json = codec.JSONReader{Lossy: lossy, Entity: func(v value) (uint32, uint32) {
		e := m.handles.resolve(v)
		return e.Slot(), generationOf(e)
	}}
	m.checkVersion()

	var version, seed, steps, resources, entities, tables, sources, free, reserved, retired, systems value
	root.Fields(map[string]*value{"version": &version, "seed": &seed, "steps": &steps, "resources": &resources, "entities": &entities,
		"tables": &tables, "sources": &sources, "free": &free, "reserved": &reserved, "retired": &retired, "systems": &systems})
	if !entities.OK() {
		root.Fail(fmt.Errorf(`%w: it has no "entities"`, wire.ErrForeign))
	}
	if m.seed, m.steps = w.Runtime.Seed, m.readUint(steps); seed.Kind() != jsondoc.Null {
		m.seed = m.readUint(seed)
	}
	m.keepResources = resources.Kind() == jsondoc.Null

	m.readTables(tables, sources)
	for _, v := range entities.Items() {
		m.readItem(v)
	}
	freeList, reservedList, retiredList := m.handles.claimAll(free, false), m.handles.claimAll(reserved, false), m.handles.claimAll(retired, true)
	for i := range m.items {
		m.items[i].handle = m.handles.assign(i)
	}
	m.readRows()
	m.readResources(resources)
	carriers := m.readSystems(systems)
	if root.OK() {
		// Gaps come last, since any value may hold a handle that must stay dead.
		freeList, retiredList = m.handles.fillGaps(freeList, retiredList)
		fail(entities, m.placeSlots(freeList, reservedList, retiredList))
	}
	m.readLinks(sources)
	for i := 0; i < len(m.carried) && root.OK(); i++ {
		fail(carriers[m.carried[i].Name], m.checkCarried(&m.carried[i], w.carrier(m.carried[i].Name)))
	}
	return &m.State, root.Err()
}

func fail(at value, err error) {
	if err != nil {
		at.Fail(err)
	}
}

// checkVersion comes before all else, which a newer version may have changed.
func (m *importer) checkVersion() {
	for name, v := range m.root.Members() {
		if name == "version" && m.readUint(v) > wire.Version {
			v.Fail(fmt.Errorf("%w: it has version %s and this program reads up to %d", wire.ErrVersion, v.Numeral(), wire.Version))
		}
	}
}

func (m *importer) readUint(v value) uint64 {
	var n [1]uint64
	m.json.Read(uintCodec, v, codec.RefOf(n[:]))
	return n[0]
}

// lookup is find for a name that may lack its beginning, up to a dot or a slash.
func (m *importer) lookup(c *catalog, name string, at value) int {
	if _, known := c.byName[name]; !known {
		var found []int
		for i, t := range c.types {
			head, ok := strings.CutSuffix(t.Name, name)
			if ok && !strings.Contains(head, "[") && (strings.HasSuffix(head, ".") || strings.HasSuffix(head, "/")) {
				found = append(found, i)
			}
		}
		if len(found) > 1 {
			at.Invalid("%q could be %q or %q: write more of the name", name, c.types[found[0]].Name, c.types[found[1]].Name)
		}
		c.byName[name] = found
	}
	i, err := m.find(c, name)
	fail(at, err)
	return i
}

// The ways in which a name can be given.
type role uint8

const (
	asComponent role = iota
	asRelation
	asEither
)

// number returns the number of a component or a relation, or -1 if it is dropped.
func (m *importer) number(name string, at value, as role) int {
	i := m.lookup(m.components, name, at)
	if i < 0 {
		return -1
	}
	n, ok := m.numbers[i]
	if known := &m.world.Components[i]; !ok {
		n = m.use(m.components, i, known.Links != nil || known.Open && as == asRelation)
		m.numbers[i] = n
	}
	if relation := m.Components[n].Links != nil; as == asComponent && relation {
		at.Invalid(`%s is a relation: give its target under "relations"`, name)
	} else if as == asRelation && !relation {
		at.Invalid(`%s is not a relation: put it under "components"`, name)
	}
	return n
}

// table returns the index of the table for these numbers, of which -1 is none.
func (m *importer) table(numbers []int, at value) int {
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return n < 0 })
	slices.Sort(numbers)
	var key []byte
	for i, n := range numbers {
		if key = binary.AppendUvarint(key, uint64(n)); i > 0 && n == numbers[i-1] {
			at.Invalid("%s appears twice", m.Components[n].Name)
		}
	}
	index, ok := m.tables[string(key)]
	if !ok {
		index = len(m.store.Tables)
		m.tables[string(key)] = index
		m.store.Tables = append(m.store.Tables, contents.Table{Components: numbers})
	}
	return index
}

func (m *importer) readTables(tables, sources value) {
	// Only "sources" tells which of the names in "tables" are relations.
	for name, v := range sources.Members() {
		m.number(name, v, asRelation)
	}
	for _, table := range tables.Items() {
		var numbers []int
		for _, name := range table.Items() {
			numbers = append(numbers, m.number(name.Text(), name, asEither))
		}
		m.table(numbers, table)
	}
}

func (m *importer) readItem(v value) {
	var it item
	var id value
	if v.Kind() == jsondoc.Null {
		v.Invalid("expected an object, found null")
	}
	v.Fields(map[string]*value{"id": &id, "components": &it.components, "relations": &it.relations})
	var numbers []int
	for name, c := range it.components.Members() {
		numbers = append(numbers, m.number(name, c, asComponent))
	}
	for name, target := range it.relations.Members() {
		if target.Kind() != jsondoc.Null {
			numbers = append(numbers, m.number(name, target, asRelation))
		}
	}
	it.table = m.table(numbers, v)
	it.row = m.store.Tables[it.table].Rows
	m.store.Tables[it.table].Rows++
	m.handles.declare(id)
	m.items = append(m.items, it)
}

// readRows fills the tables. Rows come in order, so each run is made when its first is due.
func (m *importer) readRows() {
	for i := 0; i < len(m.items) && m.root.OK(); i++ {
		it := &m.items[i]
		t := &m.store.Tables[it.table]
		perRun, _ := m.world.Runtime.Private.BlockFor(t.Rows)
		if it.row%perRun == 0 {
			run, err := m.addRun(t, t.Rows-it.row)
			if fail(m.root, err); err != nil {
				return
			}
			_, capacity := m.world.Runtime.Private.BlockFor(run.Len)
			for _, n := range t.Components {
				run.Arrays = append(run.Arrays, m.Components[n].Column.New(capacity, n+1))
			}
		}
		run, row := t.Runs[it.row/perRun], it.row%perRun
		entitiesOf(run)[row] = it.handle
		for name, v := range it.components.Members() {
			n := m.number(name, v, asComponent)
			if k, ok := slices.BinarySearch(t.Components, n); ok {
				c := &m.Components[n]
				m.json.Read(c.codec, v, codec.At(c.Column.At(run.Arrays[k], row)))
			}
		}
	}
}

func (m *importer) readValue(t *Type, v value) column.Pointer {
	p := t.Column.New(1, 0)
	m.json.Read(t.codec, v, codec.At(p))
	return p
}

func (m *importer) readResources(resources value) {
	for name, v := range resources.Members() {
		if i := m.lookup(m.resources, name, v); i >= 0 {
			t := m.resources.types[i]
			if slices.ContainsFunc(m.Resources, func(r Resource) bool { return r.Name == t.Name }) {
				v.Invalid("%s appears twice", t.Name)
			}
			m.Resources = append(m.Resources, Resource{*t, m.readValue(t, v)})
		}
	}
}

// readLinks links the sources of each target in the order of "sources", and any
// that it leaves out in the order of "entities".
func (m *importer) readLinks(sources value) {
	type link struct {
		number, rank   int
		source, target entity
		at             value
	}
	type key struct {
		number int
		source entity
	}
	ranks := map[key]int{}
	for name, list := range sources.Members() {
		n, count := m.number(name, list, asRelation), list.Len()
		for i, v := range list.Items() {
			ranks[key{n, m.handles.resolve(v)}] = i - count
		}
	}
	var all []link
	for _, it := range m.items {
		for name, v := range it.relations.Members() {
			if v.Kind() == jsondoc.Null {
				continue
			}
			if n := m.number(name, v, asRelation); n >= 0 {
				all = append(all, link{n, ranks[key{n, it.handle}], it.handle, m.handles.resolve(v), v})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b link) int { return cmp.Compare(a.rank, b.rank) })
	for i := 0; i < len(all) && m.root.OK(); i++ {
		switch l, c := all[i], &m.Components[all[i].number]; {
		case !m.alive(l.target):
			l.at.Invalid("the target %v is not among the entities", l.target)
		case c.Acyclic && c.Links.WouldCycle(l.source.Slot(), l.target.Slot()):
			l.at.Invalid("this link closes a cycle in %s", c.Name)
		default:
			c.Links.Link(l.source.Slot(), l.target.Slot())
		}
	}
}

// readSystems reads the carriers, and returns where each one was.
func (m *importer) readSystems(systems value) map[string]value {
	places := map[string]value{}
	for key, v := range systems.Members() {
		to := m.world.carrier(key)
		if to == nil {
			fail(v, m.lose(noCarrier, key))
			continue
		}
		c := carried{Type: to.Type, tracker: to.Shadow != nil, values: values{typ: to.Column}}
		add := func(v value) {
			if fail(v, c.compile()); v.OK() {
				c.values.add(m.readValue(&c.Type, v), 1)
			}
		}
		var pending, events, dropped value
		if c.tracker {
			v.Fields(map[string]*value{"pending": &pending})
		} else {
			v.Fields(map[string]*value{"events": &events, "dropped": &dropped})
		}
		c.dropped = m.readUint(dropped)
		for _, event := range events.Items() {
			add(event)
		}
		for _, change := range pending.Items() {
			var e, old, shared value
			change.Fields(map[string]*value{"entity": &e, "old": &old, "shared": &shared})
			has := noOld
			if old.OK() {
				add(old)
				if has = ownOld; shared.Bool() {
					has = sharedOld
				}
			}
			c.entities, c.olds = append(c.entities, m.handles.resolve(e)), append(c.olds, has)
		}
		m.carried, places[key] = append(m.carried, c), v
	}
	slices.SortFunc(m.carried, func(a, b carried) int { return cmp.Compare(a.Name, b.Name) })
	return places
}
