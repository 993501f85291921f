package keysort

import (
	"fmt"
	"math"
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

// rank sets each of ranks to an unsigned number that is ordered as that item's part is,
// and returns the least and the greatest.
func (k keys) rank(p part, items, ranks []Item) (least, most Item) {
	switch p.size {
	case 1:
		return rankAs[uint8](k, p, items, ranks, 0)
	case 2:
		return rankAs[uint16](k, p, items, ranks, 0)
	case 4:
		return rankAs(k, p, items, ranks, math.Float32bits(float32(math.Inf(1))))
	}
	return rankAs(k, p, items, ranks, math.Float64bits(math.Inf(1)))
}

// rankAs is rank for a part with the size of U. infinity is the bits of +Inf at that size.
func rankAs[U uint8 | uint16 | uint32 | uint64](k keys, p part, items, ranks []Item, infinity U) (least, most Item) {
	sign := ^(^U(0) >> 1)
	var flip U // flipping the sign bit puts the negative integers first
	if p.kind == reflect.Int {
		flip = sign
	}
	float := p.kind == reflect.Float32 || p.kind == reflect.Float64
	least, ranks = math.MaxUint64, ranks[:len(items)]
	for i, it := range items {
		rank := *at[U](k, p, it) ^ flip
		if float {
			// A float is a sign and a magnitude, and the magnitude's bits rise with its value.
			// Counting up or down from the middle makes the two zeros one.
			magnitude, negative := rank&^sign, -(rank / sign)
			if rank = sign + (magnitude ^ negative) - negative; magnitude > infinity {
				rank = 0 // NaN
			}
		}
		ranks[i], least, most = Item(rank), min(least, Item(rank)), max(most, Item(rank))
	}
	return least, most
}
