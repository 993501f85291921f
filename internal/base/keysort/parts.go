package keysort

import (
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"unsafe"
)

// A part is one number or string within a key.
type part struct {
	// kind is String, a float, or Int or Uint for all integers. A boolean is a Uint.
	kind         reflect.Kind
	offset, size uintptr
}

// appendParts appends the parts of a t that lies at offset within a key.
func appendParts(parts []part, t reflect.Type, offset uintptr) (_ []part, err error) {
	switch kind := t.Kind(); {
	case kind >= reflect.Int && kind <= reflect.Int64:
		parts = append(parts, part{reflect.Int, offset, t.Size()})
	case kind >= reflect.Uint && kind <= reflect.Uintptr || kind == reflect.Bool:
		parts = append(parts, part{reflect.Uint, offset, t.Size()})
	case kind == reflect.Float32 || kind == reflect.Float64 || kind == reflect.String:
		parts = append(parts, part{kind, offset, t.Size()})
	case kind == reflect.Array:
		for i := 0; i < t.Len() && err == nil; i++ {
			parts, err = appendParts(parts, t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case kind == reflect.Struct:
		for i := 0; i < t.NumField() && err == nil; i++ {
			if f := t.Field(i); f.Name != "_" {
				parts, err = appendParts(parts, f.Type, offset+f.Offset)
			}
		}
	default:
		err = fmt.Errorf("a %v has no order", t)
	}
	return parts, err
}

// keys is a slice of keys without its type.
type keys struct {
	first unsafe.Pointer
	size  uintptr
}

func keysAt[K any](list []K) keys {
	// Safety: only at reads through the pointer, and stays within list.
	return keys{unsafe.Pointer(unsafe.SliceData(list)), reflect.TypeFor[K]().Size()}
}

// at returns the address of one part of an item's key.
func at[T any](k keys, p part, it Item) *T {
	// Safety: Order made the items from the indexes of the keys, appendParts took the offset
	// from their type, and callers choose a T of the part's size, a string only for a string.
	return (*T)(unsafe.Add(k.first, uintptr(uint32(it))*k.size+p.offset))
}

// rank gives each item the rank of one part, which is a number. It reports whether items of
// equal rank are equal in that part.
func (k keys) rank(p part, items []Item) (exact bool) {
	switch {
	case p.size == 8:
		return k.rankWide(p, items)
	case p.kind == reflect.Float32:
		for i, it := range items {
			items[i] = it.ranked(orderedFloat[uint32](*at[uint32](k, p, it), 0xff<<23))
		}
	case p.size == 4:
		rankIntegers[uint32](k, p, items)
	case p.size == 2:
		rankIntegers[uint16](k, p, items)
	default:
		rankIntegers[uint8](k, p, items)
	}
	return true
}

// rankAndCount makes an item for each key, ranked by a part of 32 bits, and counts the ranks in d.
func (k keys) rankAndCount(p part, items []Item, d *digits) {
	flip, isFloat := uint32(p.signBit()), p.kind == reflect.Float32
	for i := range items {
		rank := *at[uint32](k, p, Item(i)) ^ flip
		if isFloat {
			rank = orderedFloat(rank, 0xff<<23)
		}
		items[i] = Item(i).ranked(rank)
		d.count(rank)
	}
}

func rankIntegers[U uint8 | uint16 | uint32](k keys, p part, items []Item) {
	flip := U(p.signBit())
	for i, it := range items {
		items[i] = it.ranked(uint32(*at[U](k, p, it) ^ flip))
	}
}

func (k keys) rankWide(p part, items []Item) (exact bool) {
	flip := p.signBit()
	ordered := func(it Item) uint64 {
		if p.kind == reflect.Float64 {
			return orderedFloat[uint64](*at[uint64](k, p, it), 0x7ff<<52)
		}
		return *at[uint64](k, p, it) ^ flip
	}
	least, most := uint64(math.MaxUint64), uint64(0)
	for _, it := range items {
		x := ordered(it)
		least, most = min(least, x), max(most, x)
	}
	dropped := max(bits.Len64(most-least)-32, 0)
	for i, it := range items {
		items[i] = it.ranked(uint32((ordered(it) - least) >> (dropped & 63)))
	}
	return dropped == 0
}

// signBit is 0 unless p is a signed integer. Flipping it puts the negative ones first.
func (p part) signBit() uint64 {
	if p.kind == reflect.Int {
		return 1 << (8*p.size - 1)
	}
	return 0
}

// orderedFloat turns the bits of a float into a number in the same order. infinity is the
// bits of +Inf.
//
// A float is a sign and a magnitude, whose bits rise with its value. Counting up or down
// from the middle by the magnitude makes the two zeros one. Every NaN becomes 0.
func orderedFloat[U uint32 | uint64](x, infinity U) U {
	middle := ^(^U(0) >> 1)
	magnitude, negative := x&^middle, -(x / middle)
	if magnitude > infinity {
		return 0
	}
	return middle + (magnitude ^ negative) - negative
}
