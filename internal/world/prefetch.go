package world

import "github.com/colonnade-ecs/colonnade/archetype"

// Fetching ahead adds a third or more to a command whose memory is in the cache already, and
// saves more than that where it is not. These limits tell the two apart.
const (
	window         = 32          // commands whose memory is fetched together
	cachedEntities = 100_000     // a smaller world is taken to be in the cache
	nearSlots      = 16 * window // the processor itself follows a window that spans fewer
)

// prefetch starts to fetch what the next window of commands will touch, if that is likely to pay.
func (c *Commands) prefetch() {
	store, list := c.world.store, c.list[c.next:]
	if len(list) < window/4 || store.Len() < cachedEntities {
		return
	}
	list = list[:min(len(list), window)]
	first, last := list[0].entity.Slot(), list[len(list)-1].entity.Slot()
	if first != 0 && max(first, last)-min(first, last) < nearSlots {
		return
	}
	var entities [window]Entity
	var written [window]*archetype.Component
	n := 0
	for _, cmd := range list {
		switch cmd.op {
		case OpSet, OpRemove:
			// The first field stands for its bundle.
			if fields := cmd.bundle.fields.Fields(); len(fields) > 0 && (cmd.op == OpSet || fields[0].Component.Toggled()) {
				written[n] = fields[0].Component
			}
		case opDespawn:
		default:
			continue
		}
		entities[n] = cmd.entity
		n++
	}
	store.Prefetch(entities[:n], written[:n])
}
