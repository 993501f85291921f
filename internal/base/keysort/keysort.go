// Package keysort finds the stable order of a list of keys, by radix where they are numbers.
//
// A key is one or more parts: a number, a boolean or a string, or the fields of a struct
// and the elements of an array, in order. The list is sorted by the first part, each run
// of keys that agree in it by the second, and so on.
//
// What gets moved is an item of 64 bits, with the key's index in the low half. For a
// number, the high half is the leading 32 bits of its distance from the least in the run:
//
//	keys     -3      70000   5       -3
//	items    0|0     70003|1 8|2     0|3       distance|index
//	sorted   0|0     0|3     8|2     70003|1
//
// So close numbers need few passes, whatever their type, and equal keys keep their order.
// Where 32 bits cannot tell numbers apart, their run is sorted by the same part once more.
package keysort

import (
	"cmp"
	"math/bits"
	"reflect"
	"slices"
)

// A Sorter orders keys of one type, and keeps its memory from one use to the next.
type Sorter[K any] struct {
	// Keys is for the caller to fill, with fewer than 2³² keys.
	Keys []K
	list list
}

// New returns a sorter for K, or an error that names a part of K that has no order.
func New[K any]() (*Sorter[K], error) {
	parts, err := appendParts(nil, reflect.TypeFor[K](), 0)
	return &Sorter[K]{list: list{parts: parts}}, err
}

// An Item stands for one key.
type Item uint64

// Index returns the key's place among those that were sorted.
func (it Item) Index() int { return int(uint32(it)) }

// Order returns an item for each of Keys[from:to], indexed from 0, by ascending key and
// then by index. Numbers compare as in [cmp.Compare]: NaN comes first, and -0 equals 0.
// The slice is valid until the next call.
func (s *Sorter[K]) Order(from, to int) []Item {
	l, n := &s.list, to-from
	l.keys = keysAt(s.Keys[from:to])
	l.items, l.spare = slices.Grow(l.items[:0], n)[:n], slices.Grow(l.spare[:0], n)[:n]
	for i := range l.items {
		l.items[i] = Item(i)
	}
	l.sort(l.items, l.parts)
	return l.items
}

// A list is the part of a Sorter that does not depend on the type of its keys.
type list struct {
	parts        []part
	keys         keys
	items, spare []Item
	counts       [1 << widestDigit]uint32
}

// sort orders items, which are in the order of their indexes, by parts.
func (l *list) sort(items []Item, parts []part) {
	for ; len(items) > 1 && len(parts) > 0; parts = parts[1:] {
		if parts[0].kind == reflect.String {
			l.sortStrings(items, parts)
			return
		}
		ranks := l.spare[:len(items)]
		if least, most := l.keys.rank(parts[0], items, ranks); least != most {
			l.sortNumbers(items, parts, least, bits.Len64(uint64(most-least)))
			return
		}
	}
}

// sortNumbers is sort for a first part whose ranks are in l.spare, and are less than
// 2^width from the least.
func (l *list) sortNumbers(items []Item, parts []part, least Item, width int) {
	dropped := max(width-32, 0)
	for i, rank := range l.spare[:len(items)] {
		items[i] = (rank-least)>>(dropped&63)<<32 | Item(uint32(items[i]))
	}
	if len(items) < fewestForRadix {
		slices.Sort(items)
	} else {
		l.radix(items, width-dropped)
	}
	if dropped == 0 {
		parts = parts[1:]
	}
	l.sortTies(items, parts, func(a, b Item) bool { return a>>32 == b>>32 })
}

func (l *list) sortStrings(items []Item, parts []part) {
	text := func(it Item) string { return *at[string](l.keys, parts[0], it) }
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(text(a), text(b)), a.Index()-b.Index()) })
	l.sortTies(items, parts[1:], func(a, b Item) bool { return text(a) == text(b) })
}

// sortTies orders each run of tied items by parts.
func (l *list) sortTies(items []Item, parts []part, tied func(a, b Item) bool) {
	for len(parts) > 0 && len(items) > 1 {
		n := 1
		for n < len(items) && tied(items[0], items[n]) {
			n++
		}
		if n > 1 {
			l.sort(items[:n], parts)
		}
		items = items[n:]
	}
}

const (
	// Below this many items, comparing them is faster than counting digits.
	fewestForRadix = 64
	// The counts for a digit of this many bits fit the first-level cache.
	widestDigit = 11
)

// radix orders items by the low width bits of their high halves, a digit at a time from
// the least significant. Fewer items get narrower digits, so as not to count empty bins.
func (l *list) radix(items []Item, width int) {
	widest := min(widestDigit, bits.Len(uint(len(items))))
	passes := (width + widest - 1) / widest
	digit := (width + passes - 1) / passes
	from, to := items, l.spare[:len(items)]
	for pass := range passes {
		l.distribute(to, from, uint(32+pass*digit), 1<<digit)
		from, to = to, from
	}
	if passes%2 == 1 {
		copy(items, from)
	}
}

// distribute copies from into to, in the order of one digit, which has that many values.
func (l *list) distribute(to, from []Item, shift uint, values int) {
	// The masks tell the compiler that the shift and the index are in range.
	counts, shift, mask := &l.counts, shift&63, Item(values-1)&(1<<widestDigit-1)
	clear(counts[:values])
	for _, it := range from {
		counts[it>>shift&mask]++
	}
	total := uint32(0)
	for value, n := range counts[:values] {
		counts[value], total = total, total+n
	}
	for _, it := range from {
		next := &counts[it>>shift&mask]
		to[*next] = it
		*next++
	}
}
