package contents

// Private is the operations of a store that are no part of its API. C and F are
// the Component and Filter of package archetype, which documents each method.
type Private[C, F any] interface {
	View(dst *Store)
	BlockFor(rows int) (length, capacity int)
	Adopt(src *Store, ids []int)
	CopyFrom(src *Store, ids []int)
	Headroom(rows, tables int)
	Deny(c *C, reason error)
	Watch(see func(*F))
	SpareBytes(c *C) int
	SlotBytes() int
}
