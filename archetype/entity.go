package archetype

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// An Entity is a handle: a slot, and the generation of that slot. A slot is
// reused under a new generation, so an old handle stays dead. The zero Entity is
// never alive. A handle does not record which world made it.
type Entity struct {
	slot, gen uint32
}

// EntityOf is the inverse of [Entity.Bits].
func EntityOf(bits uint64) Entity { return Entity{uint32(bits), uint32(bits >> 32)} }

// Bits returns the handle as a number: the generation above the 32-bit slot.
func (e Entity) Bits() uint64 { return uint64(e.gen)<<32 | uint64(e.slot) }

// Slot returns a small number that no other living entity of the same world
// has, fit to index an array.
func (e Entity) Slot() uint32 { return e.slot }

// String returns the slot and the generation, as in "812v3".
func (e Entity) String() string { return fmt.Sprintf("%dv%d", e.slot, e.gen) }

// MarshalText returns the form that [Entity.String] gives.
func (e Entity) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads the form that [Entity.String] gives.
func (e *Entity) UnmarshalText(text []byte) error {
	left, right, _ := strings.Cut(string(text), "v")
	slot, slotErr := strconv.ParseUint(left, 10, 32)
	gen, genErr := strconv.ParseUint(right, 10, 32)
	if slotErr != nil || genErr != nil {
		return fmt.Errorf("%q is not an entity such as \"812v3\": %w", text, strconv.ErrSyntax)
	}
	*e = Entity{uint32(slot), uint32(gen)}
	return nil
}

// MarshalBinary returns [Entity.Bits] as eight little-endian bytes.
func (e Entity) MarshalBinary() ([]byte, error) {
	return binary.LittleEndian.AppendUint64(nil, e.Bits()), nil
}

// UnmarshalBinary reads the form that [Entity.MarshalBinary] gives.
func (e *Entity) UnmarshalBinary(data []byte) error {
	if len(data) != 8 {
		return fmt.Errorf("an entity takes 8 bytes, not %d: %w", len(data), strconv.ErrSyntax)
	}
	*e = EntityOf(binary.LittleEndian.Uint64(data))
	return nil
}
