package archetype

// A change to an entity that is not in the cache waits for memory twice: for the record,
// and then for the row that this names. Changes that are known beforehand can wait
// together instead. One pass asks for all their records, and a second for all their rows.

import "github.com/colonnade-ecs/colonnade/column"

// A fetcher gathers addresses, to prefetch many in one call.
type fetcher struct {
	len       int
	addresses [128]column.Pointer
}

func (f *fetcher) add(address column.Pointer) {
	if f.len == len(f.addresses) {
		f.flush()
	}
	f.addresses[f.len] = address
	f.len++
}

func (f *fetcher) flush() {
	column.Prefetch(f.addresses[:f.len])
	f.len = 0
}

// Prefetch starts to bring into the cache what changing each of entities will touch, and
// changes nothing. Entities need not be alive.
//
// written is as long as entities, and has the component that each is about to be given, or
// nil. If the entity has that already, only its value is fetched, and if it is toggled, only
// the entity's record. Otherwise the entity is going to move, and its whole row is fetched.
func (s *Store) Prefetch(entities []Entity, written []*Component) {
	var f fetcher
	for _, e := range entities {
		f.add(column.Addr(&s.records[min(uint(e.slot), uint(len(s.records)-1))]))
	}
	f.flush()
	for i, e := range entities {
		c := written[i]
		if c != nil && c.toggled {
			continue // its bits are few enough to be in the cache, and nothing waits for a write
		}
		r := s.find(e)
		if r == nil {
			continue
		}
		if b, row := s.blocks[r.at.block()], r.at.row(); c != nil && c.array(b.id) != nil {
			f.add(c.typ.At(c.array(b.id), int(row)))
		} else {
			f.add(column.Addr(b.entity(row)))
			for k, c := range b.table.columns {
				f.add(c.typ.At(b.arrays[k], int(row)))
			}
		}
	}
	f.flush()
}
