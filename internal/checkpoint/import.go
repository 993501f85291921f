package checkpoint

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/fieldtag"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

type value = jsondoc.Value

var uintCodec, _ = compiler.Compile(reflect.TypeFor[uint64]())

// An Importer reads JSON in two passes over the entities: the first gives each
// a table and a handle, so that the second can resolve references in any order.
type Importer struct {
	Builder
	root    value
	json    codec.JSONReader
	numbers map[int]int                   // from the catalog's index to the State's
	tables  map[string]int                // by their component numbers
	toggled map[int]*archetype.TableImage // by component number: it alone, with a row for each holder
	items   []item
	handles handles
	kept    bool // the world keeps some state of its own
	later   []func()
}

// An item is one element of "entities".
type item struct {
	id, components, relations value
	handle                    entity
	table, row                int
}

// Unless the caller sets a limit, the values of a JSON world may take baseBudget bytes,
// and budgetPerByte more for each byte of the text. An export spells out every saved
// field, and needs under 8 for each.
const (
	baseBudget    = 1 << 30
	budgetPerByte = 64
)

// ReadJSON reads a JSON world into a State for t.
func ReadJSON(text []byte, t *Target) (*State, error) {
	m, err := importJSON(text, t)
	if err != nil {
		return nil, err
	}
	return &m.State, nil
}

func importJSON(text []byte, t *Target) (*Importer, error) {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return nil, err
	}
	m := readJSON(root, t, map[uint32]uint32{})
	if root.OK() && m.handles.revived {
		// Only reading the values shows which handles they hold, and only entities that
		// have their handles can be referred to. So this rare case takes a second reading.
		m = readJSON(root, t, m.handles.dead)
	}
	return m, root.Err()
}

// readJSON gives no entity without a handle of its own one that is among the dead.
func readJSON(root value, t *Target, dead map[uint32]uint32) *Importer {
	m := &Importer{Builder: newBuilder(t), root: root, numbers: map[int]int{}, tables: map[string]int{}, toggled: map[int]*archetype.TableImage{}, handles: newHandles(root.Size(), dead)}
	budget := wire.Budget{Limit: baseBudget + budgetPerByte*int64(root.Size())}
	if t.Budget != nil {
		budget = *t.Budget
	}
	m.json = codec.JSONReader{Lossy: t.Lossy, Scene: t.scene, Budget: &budget, Entity: func(v value) (uint32, uint32) {
		e := m.handles.resolve(v, true)
		return e.Slot(), generationOf(e)
	}}
	m.checkVersion()

	var version, seed, steps, entities, tables, free, reserved, retired, aliases, extras value
	keys := map[string]*value{"version": &version, "seed": &seed, "steps": &steps, "entities": &entities,
		"tables": &tables, "free": &free, "reserved": &reserved, "retired": &retired, "aliases": &aliases, "extras": &extras}
	for _, section := range fixedSections {
		keys[section.name] = new(value)
	}
	root.Fields(keys)
	if !entities.OK() {
		root.Fail(fmt.Errorf(`%w: it has no "entities"`, wire.ErrForeign))
	}
	if m.Seed, m.Steps = t.Seed, m.Uint(steps); seed.Kind() != jsondoc.Null {
		m.Seed = m.Uint(seed)
	}

	for name, v := range aliases.Members() {
		m.aliases[name] = v.Text()
	}
	m.readTables(tables, *keys[LinksName])
	for _, v := range entities.Items() {
		m.readItem(v)
	}
	freeList, reservedList, retiredList := m.handles.claimAll(free, false), m.handles.claimAll(reserved, false), m.handles.claimAll(retired, true)
	for i := range m.items {
		m.items[i].handle = m.handles.assign(i)
	}
	for i := range m.Image.Tables {
		entities.Fail(m.admitRows(&m.Image.Tables[i], &budget))
	}
	m.readRows()
	m.readToggled(entities)
	for _, section := range fixedSections {
		m.Parts = append(m.Parts, NamedPart{section.name, t.Loaders[section.name].Import(m, *keys[section.name])})
	}
	for name, v := range extras.Members() {
		loader, err := m.loader(name)
		if v.Fail(err); loader != nil {
			m.Parts = append(m.Parts, NamedPart{name, loader.Import(m, v)})
		}
	}
	if root.OK() {
		// Gaps come last, since any value may hold a handle that must stay dead.
		freeList, retiredList = m.handles.fillGaps(freeList, retiredList, free.OK() && !m.kept)
		entities.Fail(m.placeSlots(freeList, reservedList, retiredList))
	}
	for i := 0; i < len(m.later) && root.OK(); i++ {
		m.later[i]()
	}
	return m
}

// Later has finish called once the slots are placed, unless there is an error by
// then. Only from then on can the State tell which entities are alive.
func (m *Importer) Later(finish func()) { m.later = append(m.later, finish) }

// Entity returns the entity that the id v refers to. It need not be alive.
func (m *Importer) Entity(v value) entity { return m.handles.resolve(v, false) }

// Keep tells of a value of the compiled type t that stays in the world. The entities
// that it refers to go, so no other may get their handles, unless by its id.
func (m *Importer) Keep(t *Type, p column.Pointer) {
	if !m.kept {
		var present archetype.Image
		m.target.Store.ViewOccupied(&present)
		m.kept, m.handles.limit = true, max(m.handles.limit, present.Slots())
	}
	t.Codec.EachEntity(codec.At(p), func(slot, generation uint32) { m.handles.bury(entityOf(slot, generation)) })
}

// Relation returns the number of the named relation, or -1 if it is dropped.
func (m *Importer) Relation(name string, at value) int { return m.number(name, at, asRelation) }

// EachTarget calls visit with each target that an entity gives under "relations".
func (m *Importer) EachTarget(visit func(relation int, source entity, target value)) {
	for _, it := range m.items {
		for name, v := range it.relations.Members() {
			if v.Kind() == jsondoc.Null {
				continue
			}
			if n := m.Relation(name, v); n >= 0 {
				visit(n, it.handle, v)
			}
		}
	}
}

// checkVersion comes before all else, which a newer version may have changed.
func (m *Importer) checkVersion() {
	for name, v := range m.root.Members() {
		if name == "version" && m.Uint(v) > wire.Version {
			v.Fail(fmt.Errorf("%w: it has version %s and this program reads up to %d", wire.ErrVersion, v.Numeral(), wire.Version))
		}
	}
}

// Uint reads an unsigned integer. One that is left out is 0.
func (m *Importer) Uint(v value) uint64 {
	var n [1]uint64
	m.json.Read(uintCodec, v, codec.RefOf(n[:]))
	return n[0]
}

// Lookup returns the index of the type with a name, or -1 if it is dropped. The name
// may lack its beginning, up to a dot or a slash, and may end in a shape.
func (m *Importer) Lookup(c *Catalog, name string, at value) int {
	i, known := c.looked[name]
	if known {
		return i
	}
	bare, shape := name, ""
	found := m.candidates(c, name, at)
	if cut := strings.LastIndex(name, shapeMark); found == nil && cut >= 0 && len(name)-cut == len(shapeMark)+shapeDigits {
		bare, shape = name[:cut], name[cut+len(shapeMark):]
		found = m.candidates(c, bare, at)
	}
	i, err := m.choose(c, bare, found, func() string { return shape })
	at.Fail(err)
	c.looked[name] = i
	return i
}

func (m *Importer) candidates(c *Catalog, name string, at value) []int {
	found := m.Match(c, name)
	if found != nil {
		return found
	}
	found = c.endings()[name]
	if k := slices.IndexFunc(found, func(i int) bool { return c.Types[i].Name != c.Types[found[0]].Name }); k >= 0 {
		at.Invalid("%q could be %q or %q: write more of the name", name, c.Types[found[0]].Name, c.Types[found[k]].Name)
	}
	return found
}

// A role is what a name must stand for, where it is given.
type role uint8

const (
	asComponent role = iota
	asRelation
	asEither
)

// number returns the number of a component or a relation, or -1 if it is dropped.
func (m *Importer) number(name string, at value, as role) int {
	i := m.Lookup(m.components, name, at)
	if i < 0 {
		return -1
	}
	n, ok := m.numbers[i]
	if known := &m.target.Components[i]; !ok {
		n = m.use(i, known.Relation || known.Open && as == asRelation)
		if m.numbers[i] = n; fieldtag.Marked[archetype.Toggled](known.Column.Reflect()) {
			m.toggled[n] = &archetype.TableImage{Components: []int{n}}
		}
	}
	if relation := m.Components[n].Relation; as == asComponent && relation {
		at.Invalid(`%s is a relation: give its target under "relations"`, name)
	} else if as == asRelation && !relation {
		at.Invalid(`%s is not a relation: put it under "components"`, name)
	}
	return n
}

// table returns the index of the table for these numbers, of which -1 is none.
// No table has a toggled component.
func (m *Importer) table(numbers []int, at value) int {
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return n < 0 })
	slices.Sort(numbers)
	var key []byte
	for i, n := range numbers {
		if i > 0 && n == numbers[i-1] {
			at.Invalid("%s appears twice", m.Components[n].Name)
		}
	}
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return m.toggled[n] != nil })
	for _, n := range numbers {
		key = binary.AppendUvarint(key, uint64(n))
	}
	index, ok := m.tables[string(key)]
	if !ok {
		index = len(m.Image.Tables)
		m.tables[string(key)] = index
		m.Image.Tables = append(m.Image.Tables, archetype.TableImage{Components: numbers})
	}
	return index
}

func (m *Importer) readTables(tables, sources value) {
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

func (m *Importer) readItem(v value) {
	var it item
	if v.Kind() == jsondoc.Null {
		v.Invalid("expected an object, found null")
	}
	v.Fields(map[string]*value{"id": &it.id, "components": &it.components, "relations": &it.relations})
	var numbers []int
	for name, c := range it.components.Members() {
		n := m.number(name, c, asComponent)
		if numbers = append(numbers, n); n < 0 {
			continue
		}
		if holders := m.toggled[n]; holders != nil {
			holders.Rows++
		}
		if t := m.Components[n].Type; t.Codec == void {
			c.Fail(fmt.Errorf("component %w", t.Compile()))
		} else {
			t.Codec.CheckKind(c)
		}
	}
	for name, target := range it.relations.Members() {
		if target.Kind() != jsondoc.Null {
			numbers = append(numbers, m.number(name, target, asRelation))
		}
	}
	it.table = m.table(numbers, v)
	it.row = m.Image.Tables[it.table].Rows
	m.Image.Tables[it.table].Rows++
	m.handles.declare(it.id)
	m.items = append(m.items, it)
}

// readRows fills the tables. Rows come in order, so each run is made when its first is due.
func (m *Importer) readRows() {
	for i := 0; i < len(m.items) && m.root.OK(); i++ {
		it := &m.items[i]
		t := &m.Image.Tables[it.table]
		perRun, _ := m.target.Store.BlockFor(t.Rows)
		if it.row%perRun == 0 {
			run, err := m.addRun(t, t.Rows-it.row)
			if m.root.Fail(err); err != nil {
				return
			}
			_, capacity := m.target.Store.BlockFor(run.Len)
			for _, n := range t.Components {
				run.Arrays = append(run.Arrays, m.Components[n].Column.New(capacity, n+1))
			}
		}
		run, row := t.Runs[it.row/perRun], it.row%perRun
		EntitiesOf(run)[row] = it.handle
		for name, v := range it.components.Members() {
			n := m.number(name, v, asComponent)
			if k, ok := slices.BinarySearch(t.Components, n); ok {
				c := &m.Components[n]
				m.read(c.Codec, v, c.Column.At(run.Arrays[k], row))
			}
		}
	}
}

// Value reads v into a new value of the compiled type t.
func (m *Importer) Value(t *Type, v value) column.Pointer { return m.ValueIn(v, t, v) }

// ValueIn is [Importer.Value] for a member of an object that may be left out. It then
// takes memory all the same, for which the object answers.
func (m *Importer) ValueIn(object value, t *Type, v value) column.Pointer {
	object.Fail(m.json.Budget.Spend(1, t.Column.Size()))
	p := t.Column.New(1, 0)
	m.read(t.Codec, v, p)
	return p
}

// read fills the zero value at dst from v, and runs the hooks on it.
func (m *Importer) read(t *codec.Type, v value, dst column.Pointer) {
	if m.json.Read(t, v, codec.At(dst)); m.root.OK() && len(m.target.Hooks) > 0 {
		cmp.Or(v, m.root).Fail(m.target.Hooks.Run(t, codec.At(dst), 1))
	}
}
