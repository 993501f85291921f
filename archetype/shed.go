package archetype

// An empty table is kept with its first block and its routes, so that entities can
// come and go without allocating. But entities that gain and lose two dozen tags at
// random leave a table behind at nearly every move, and hardly ever return to one.
// Shedding drops all of an empty table but its mask in the history. Should an entity
// arrive after all, the table is made again and takes its old rank, so no order changes.
//
// Only tables that are new to the history bring shedding on, once they outweigh all
// the others. So it costs a constant for each table made, and a run that keeps to
// some set of tables, however large, stops shedding and so stops allocating.

import "errors"

// ShedEmptyTables lets the store forget most of what it holds for empty tables,
// in [Store.Compact] and whenever many have piled up. From then on a *Table that is
// or becomes empty may cease to be the store's at the next change. It panics if
// the store has made a table already.
func (s *Store) ShedEmptyTables() {
	if s.tableCount > 0 {
		panic(errors.New("archetype: ShedEmptyTables on a store in use: call it right after NewStore"))
	}
	s.sheds = true
}

// weight is roughly the memory that goes with t, in units of 100 bytes.
func (t *Table) weight() int { return 8 + len(t.components) }

// shedIfDue runs before a route is built, when the only empty table in use is from.
func (s *Store) shedIfDue(from *Table) {
	// The allowance is under two megabytes. Small blocks lower it, so tests shed often.
	if s.sheds && s.newWeight > s.oldWeight+4*int(s.blockRows) {
		s.shed(from)
	}
}

// shed drops every empty table but keep, and the routes to and from them.
func (s *Store) shed(keep *Table) {
	all := s.tables
	s.tables, s.tableCount, s.newWeight, s.oldWeight = nil, 0, 0, 0
	for _, t := range all {
		for t != nil {
			next := t.next
			if t.Len() > 0 || t == keep {
				s.file(t)
				s.oldWeight += t.weight()
			} else {
				s.forget(t)
			}
			t = next
		}
	}
	for _, b := range s.travelled {
		if b.spawn != nil && b.spawn.to.shed {
			b.spawn = nil
		}
		b.add.prune()
		b.remove.prune()
	}
}

func (s *Store) forget(t *Table) {
	if len(t.blocks) > 0 {
		s.dropTail(t)
	}
	if t.rank >= 0 {
		s.order[t.rank] = nil
	}
	t.shed, t.next = true, nil
}

// prune keeps the routes between tables that have not been shed.
func (rs *routes) prune() {
	old := rs.slots
	*rs = routes{}
	for _, e := range old {
		if e != nil && !e.from.shed && !e.to.shed {
			rs.put(e)
		}
	}
}
