package checkpoint

import (
	"cmp"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
)

// spareSlots is how far a slot in JSON may lie beyond the document's size in
// bytes. Every slot below it costs memory, whether the document lists it or not.
const spareSlots = 1 << 16

// handles gives the entities of a JSON world their handles. An id such as "812v3"
// is that handle; any other entity gets a slot above all that are spelled out.
//
// A value may also hold a handle that no entity has, such as that of one that was cut from
// the document. It must stay dead, so its slot goes on under a later generation.
type handles struct {
	limit    int
	claimed  []bool            // by slot
	spelled  int               // the slots below it are spelled out or gaps; 0 until one is assigned
	entities []entity          // by item; zero until assigned
	labels   map[string]int    // to items
	dead     map[uint32]uint32 // the highest generation referred to in each slot that is not spelled out
	revived  bool              // an entity was assigned a slot that then turned out to be among the dead
}

func newHandles(documentSize int, dead map[uint32]uint32) handles {
	return handles{limit: documentSize + spareSlots, claimed: []bool{true}, labels: map[string]int{}, dead: dead}
}

// parseID returns an id, which may be written as a number, and the handle if it is one.
func parseID(v value) (id string, e entity, isHandle bool) {
	if v.Kind() == jsondoc.Number {
		id = v.Numeral()
	} else {
		id = v.Text()
	}
	err := e.UnmarshalText([]byte(id))
	return id, e, err == nil
}

// declare notes the id of the next item, which may have none.
func (h *handles) declare(v value) {
	id, e, isHandle := parseID(v)
	if _, taken := h.labels[id]; isHandle {
		h.claim(v, e, false)
	} else if v.Kind() != jsondoc.Null {
		if h.labels[id] = len(h.entities); taken {
			v.Invalid("two entities have the id %q", id)
		}
	}
	h.entities = append(h.entities, e)
}

func (h *handles) claim(at value, e entity, retired bool) {
	switch slot := e.Slot(); {
	case slot == 0 || (generationOf(e) == 0) != retired:
		at.Invalid("%v cannot be used here: slots and generations count from 1, and only a retired slot has generation 0", e)
	case uint(slot) > uint(h.limit):
		at.Invalid("the slot of %v is out of proportion to the document: use a name as the id", e)
	case int(slot) < len(h.claimed) && h.claimed[slot]:
		at.Invalid("the slot of %v is taken twice", e)
	default:
		h.claimed = append(h.claimed, make([]bool, max(int(slot)+1-len(h.claimed), 0))...)
		h.claimed[slot] = true
	}
}

// claimAll reads a list of handles that are not alive.
func (h *handles) claimAll(list value, retired bool) (entities []entity) {
	for _, v := range list.Items() {
		_, e, isHandle := parseID(v)
		if !isHandle {
			v.Invalid(`expected a handle such as "812v3"`)
		}
		h.claim(v, e, retired)
		entities = append(entities, e)
	}
	return entities
}

// assign returns the handle of item i, once every claim has been made.
func (h *handles) assign(i int) entity {
	for h.entities[i] == (entity{}) {
		slot := uint32(len(h.claimed))
		h.spelled = cmp.Or(h.spelled, len(h.claimed))
		generation := h.dead[slot] + 1
		if h.claimed = append(h.claimed, generation != 0); generation != 0 {
			h.entities[i] = entityOf(slot, generation)
		}
	}
	return h.entities[i]
}

// resolve returns the entity that v refers to, once all are assigned. A handle
// need not be alive. Unless a value holds it, it may be one that was assigned.
func (h *handles) resolve(v value, held bool) entity {
	id, e, isHandle := parseID(v)
	if i, ok := h.labels[id]; ok {
		return h.entities[i]
	}
	if !isHandle {
		v.Invalid("no entity has the id %q", id)
	} else if slot := uint(e.Slot()); held || slot >= uint(len(h.claimed)) || !h.claimed[slot] {
		h.bury(e)
	}
	return e
}

// bury sees to it that e is never given out, unless the document spells out its slot.
func (h *handles) bury(e entity) {
	slot := e.Slot()
	if generationOf(e) <= h.dead[slot] {
		return
	}
	if uint(slot) < uint(len(h.claimed)) && h.claimed[slot] {
		if h.spelled == 0 || int(slot) < h.spelled {
			return
		}
		h.revived = true
	}
	h.dead[slot] = generationOf(e)
}

// fillGaps adds the slots that nothing claimed to the lists, to be reused after
// the others, with generations that keep every reference to them dead.
//
// A document that is complete, as an export is, gets no slot above those that it names:
// a world may hold a handle that it has yet to give out, and must come back as it was.
func (h *handles) fillGaps(free, retired []entity, listsFree bool) (allFree, allRetired []entity) {
	slots := len(h.claimed)
	if complete := listsFree && h.spelled == 0 && !slices.Contains(h.claimed, false); !complete {
		for slot := range h.dead {
			if uint(slot) <= uint(h.limit) {
				slots = max(slots, int(slot)+1)
			}
		}
	}
	for slot := slots - 1; slot > 0; slot-- {
		switch e := entityOf(uint32(slot), h.dead[uint32(slot)]+1); {
		case slot < len(h.claimed) && h.claimed[slot]:
		case generationOf(e) == 0:
			retired = append(retired, e)
		default:
			allFree = append(allFree, e)
		}
	}
	return append(allFree, free...), retired
}
