package checkpoint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/links"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

// A stage is a State being built for a world. It holds the rules that both
// readers share: how names find types, and what makes a State consistent.
type stage struct {
	State
	world  *World
	lossy  bool
	blocks int
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrCorrupt, fmt.Sprintf(format, args...))
}

// lose returns the error for a loss, or nil if the caller accepts it.
func (s *stage) lose(format string, args ...any) error {
	if s.lossy {
		return nil
	}
	return codec.Loss(format, args...)
}

// A catalog finds the types of a world by name.
type catalog struct {
	what, remedy string
	types        []*Type
	byName       map[string][]int
}

func (w *World) catalogs() (components, resources *catalog) {
	components = &catalog{what: "component", remedy: "ComponentOf, RelationOf or a query", byName: map[string][]int{}}
	resources = &catalog{what: "resource", remedy: "ReadResource", byName: map[string][]int{}}
	for _, c := range w.Components {
		components.add(c.Type)
	}
	for _, r := range w.Resources {
		resources.add(r.Type)
	}
	return components, resources
}

func (c *catalog) add(t Type) {
	c.byName[t.Name] = append(c.byName[t.Name], len(c.types))
	c.types = append(c.types, &t)
}

// find returns the index of the type with a name, which it compiles, or -1.
func (s *stage) find(c *catalog, name string) (int, error) {
	switch found := c.byName[name]; len(found) {
	case 0:
		return -1, s.lose("this world has not met the %s %q: use %s first", c.what, name, c.remedy)
	case 1:
		if err := c.types[found[0]].compile(); err != nil {
			return -1, fmt.Errorf("%s %w", c.what, err)
		}
		return found[0], nil
	default:
		return -1, clash(wire.ErrUnsavable, c.types[found[0]], c.types[found[1]])
	}
}

// use adds component i of the world's catalog to the State, and returns its number.
func (s *stage) use(c *catalog, i int, relation bool) int {
	component := s.world.Components[i]
	component.Type, component.Used, component.Links = *c.types[i], true, nil
	if relation {
		component.Links = new(links.Graph)
	}
	s.Components = append(s.Components, component)
	return len(s.Components) - 1
}

// addRun appends a run for the next of a table's rows, with only its entities allocated.
func (s *stage) addRun(t *contents.Table, rowsLeft int) (*contents.Run, error) {
	if s.blocks++; s.blocks > archetype.MaxBlocks {
		return nil, invalid("it needs more than the limit of %d blocks", archetype.MaxBlocks)
	}
	length, capacity := s.world.Runtime.Private.BlockFor(rowsLeft)
	t.Runs = append(t.Runs, contents.Run{Len: length, Entities: entityColumn.New(capacity, 0)})
	return &t.Runs[len(t.Runs)-1], nil
}

// placeSlots builds the slots from the entities of the tables and of these
// lists, which together must name each slot from 1 up exactly once.
func (s *stage) placeSlots(free, reserved, retired []entity) error {
	total := uint64(len(free)) + uint64(len(reserved)) + uint64(len(retired))
	for _, t := range s.store.Tables {
		total += uint64(t.Rows)
	}
	if total > archetype.MaxEntities {
		return invalid("it has more than the limit of %d entities", archetype.MaxEntities)
	}
	slots := make([]contents.Slot, total+1)
	// A retired slot has a generation for now, so that it does not look unclaimed.
	marked := make([]entity, len(retired))
	for i, e := range retired {
		if marked[i] = entityOf(e.Slot(), 1); generationOf(e) != 0 {
			return invalid("the retired slot %v has a generation", e)
		}
	}
	err := cmp.Or(place(slots, free, contents.Vacant, 0), place(slots, reserved, contents.Reserved, 0), place(slots, marked, contents.Vacant, 0))
	block := uint32(0)
	for _, t := range s.store.Tables {
		for i := 0; i < len(t.Runs) && err == nil; i++ {
			block++
			t.Runs[i].Block = block
			err = place(slots, entitiesOf(t.Runs[i]), block<<contents.RowBits, 1)
		}
	}
	if err != nil {
		return err
	}
	// There are as many claims as slots, so two on one slot leave another without.
	// Finding that here spares place a cache miss for each entity.
	for slot := 1; slot < len(slots); slot++ {
		if slots[slot].Generation == 0 {
			return invalid("slot %d is missing, and another appears twice", slot)
		}
	}
	for _, e := range retired {
		slots[e.Slot()] = contents.Slot{}
	}
	s.store.Slots, s.store.Free = slots, make([]uint32, len(free))
	for i, e := range free {
		s.store.Free[i] = e.Slot()
	}
	return nil
}

// place puts entities in their slots, at places that are step apart.
func place(slots []contents.Slot, entities []entity, at, step uint32) error {
	for _, e := range entities {
		if e.Slot() == 0 || uint(e.Slot()) >= uint(len(slots)) || generationOf(e) == 0 {
			return invalid("entity %v has no generation, or lies outside the %d slots", e, len(slots)-1)
		}
		slots[e.Slot()] = contents.Slot{Generation: generationOf(e), Place: at}
		at += step
	}
	return nil
}

// link adds a link to relation c, once the slots are placed.
func (s *stage) link(c *Component, source, target uint32) error {
	if !s.slotAlive(source) || !s.slotAlive(target) || c.Links.Target(source) != 0 {
		return invalid("%s links slot %d to slot %d: one is not alive, or the first has a target already", c.Name, source, target)
	}
	c.Links.Link(source, target)
	return nil
}

// checkLinks verifies that exactly the sources have each relation's tag, and
// that no cascading relation has a cycle.
func (s *stage) checkLinks() error {
	tagged := make([]int, len(s.Components))
	for _, t := range s.store.Tables {
		for _, n := range t.Components {
			c := &s.Components[n]
			for i := 0; c.Links != nil && i < len(t.Runs); i++ {
				list := entitiesOf(t.Runs[i])
				if k := slices.IndexFunc(list, func(e entity) bool { return c.Links.Target(e.Slot()) == 0 }); k >= 0 {
					return invalid("entity %v has the relation %s and no target", list[k], c.Name)
				}
			}
			tagged[n] += t.Rows
		}
	}
	for n, c := range s.Components {
		if c.Links == nil {
			continue
		}
		if tagged[n] != c.Links.Len() {
			return invalid("%s has %d links and %d sources", c.Name, c.Links.Len(), tagged[n])
		}
		if err := c.Links.Check(s.slotAlive, c.Acyclic); err != nil {
			return invalid("the links of %s: %v", c.Name, err)
		}
	}
	return nil
}

// checkCarried verifies c against the placed slots and the carrier that will get it.
func (s *stage) checkCarried(c *carried, to *Carrier) error {
	if c.tracker != (to.Shadow != nil) {
		return invalid("the %s is of the wrong kind", c.Name)
	}
	if !c.tracker && c.values.len > to.Limit {
		return s.lose(tooManyEvents, c.Name, c.values.len, to.Limit)
	}
	// A slot may owe the end of an old entity's value and the start of a new one's.
	const old, added = 1, 2
	owes := make([]uint8, len(s.store.Slots)*min(len(c.entities), 1))
	for i, e := range c.entities {
		what, hasOld := uint8(added), c.olds[i] != noOld
		if hasOld {
			what = old
		}
		if s.alive(e) && hasOld {
			what = old | added
		}
		if e.Slot() == 0 || uint(e.Slot()) >= uint(len(owes)) || owes[e.Slot()]&what != 0 || !hasOld && !s.alive(e) {
			return invalid("the %s names entity %v twice, or there is no such entity", c.Name, e)
		}
		owes[e.Slot()] |= what
	}
	return nil
}
