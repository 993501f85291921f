package modeltest

import (
	"math/bits"
	"strings"
	"time"
	_ "time/tzdata" // for machines without it

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// The components: one for each size that has its own copying code, and for each
// way of holding a pointer.
type (
	tag      struct{}
	bytes1   uint8
	bytes3   [3]uint8
	bytes4   uint32
	bytes12  [3]uint32
	bytes24  [3]uint64
	bytes32  [16]uint16
	bytes200 [25]int64
	position struct{ X, Y float64 }
	padded   struct {
		A uint8
		B int32
	}
	label string
	list  []uint16
	mixed struct {
		N     uint8
		Names [2]string
		Map   map[uint8]bool
		Mood  mood
		Asset *uint8 `ecs:"shared"`
		// These are nil after loading.
		Func    func() uint8 `ecs:"-"`
		Pointer *uint8       `ecs:"-"`
		Boxed   any          `ecs:"-"`
	}
	moment struct{ At time.Time }

	follows struct{}
	likes   struct{}
	ownedBy struct{ ecs.Cascade }
)

// A shape is what one operation adds or removes: a component, a relation or a bundle.
type shape int

const (
	kDisabled shape = iota
	kTag
	kBytes1
	kBytes3
	kBytes4
	kBytes12
	kBytes24
	kBytes32
	kBytes200
	kPosition
	kPadded
	kLabel
	kList
	kMixed
	kMoment

	kDefined // known only at run time, with the layout of bytes4
	kDefinedText

	kChildOf // relations are in the order of their names
	kFollows
	kLikes
	kOwnedBy

	bSingle
	bMover
	bPointers
	bOdd
	bWide
	bPrefab
	shapes

	kinds     = bSingle
	relations = kinds - kChildOf
)

func (s shape) typed() bool    { return s < kDefined }
func (s shape) relation() bool { return s >= kChildOf && s < kinds }
func (s shape) cascades() bool { return s == kChildOf || s == kOwnedBy }
func (s shape) holdsValue() bool {
	return s > kTag && s < kChildOf
}

// observable reports whether there is a Go type to give to OnAdd.
func (s shape) observable() bool { return s.typed() || s.relation() }

// trackable is for a tracker on the world, which compares unsaved fields by identity.
// One of a system takes all that is observable.
func (s shape) trackable() bool { return s.observable() && s != kMixed }

// A set has one bit for each component or relation.
type set uint32

const everything = set(1)<<kinds - 1

func setOf(members ...shape) (s set) {
	for _, k := range members {
		s |= 1 << k
	}
	return s
}

func (s set) has(k shape) bool { return s&(1<<k) != 0 }

func (s set) all(yield func(shape) bool) {
	for s != 0 && yield(shape(bits.TrailingZeros32(uint32(s)))) {
		s &= s - 1
	}
}

func (s shape) set() set {
	if s < kinds {
		return 1 << s
	}
	return bundles[s-kinds].members
}

// What reading gives in place of a value from 0 to 255.
const (
	absent  = -1
	damaged = -2
)

// A coding spreads a number over every byte of a T, so that a value that was torn,
// mixed up or freed reads as damaged. The zero T stands for 0.
type coding[T any] struct {
	make  func(uint8) T
	whole func(*T) (uint8, bool)
}

func (c coding[T]) read(p *T) int {
	if p == nil {
		return absent
	}
	if v, ok := c.whole(p); ok {
		return int(v)
	}
	return damaged
}

// tabled is the coding of a comparable type, from which first recovers the number.
func tabled[T comparable](build func(uint8) T, first func(*T) uint8) coding[T] {
	var table [256]T
	for v := range table {
		table[v] = build(uint8(v))
	}
	return coding[T]{build, func(p *T) (uint8, bool) { return first(p), *p == table[first(p)] }}
}

func bytesOf[T any](p *T) []byte { return column.Slice[byte](column.Addr(p), int(column.SizeOf[T]())) }

// pattern is the coding of a type made of integers with no padding.
func pattern[T comparable]() coding[T] {
	var table [256]T
	for v := range table {
		for i, bytes := 0, bytesOf(&table[v]); i < len(bytes); i++ {
			bytes[i] = byte(v * (2*i*len(bytes) + 1))
		}
	}
	return tabled(func(v uint8) T { return table[v] }, func(p *T) uint8 { return bytesOf(p)[0] })
}

func marker[T any]() coding[T] {
	return coding[T]{func(uint8) (zero T) { return zero }, func(*T) (uint8, bool) { return 0, true }}
}

// text allocates, so that equal strings differ in address.
func text(v uint8) string {
	if v == 0 {
		return ""
	}
	return string([]byte{'a' + v>>4, 'a' + v&15, '"', '\n'})
}

func number(s string) uint8 {
	if len(s) < 2 {
		return 0
	}
	return (s[0]-'a')<<4 | (s[1] - 'a')
}

var (
	cBytes1   = pattern[bytes1]()
	cBytes3   = pattern[bytes3]()
	cBytes4   = pattern[bytes4]()
	cBytes12  = pattern[bytes12]()
	cBytes24  = pattern[bytes24]()
	cBytes32  = pattern[bytes32]()
	cBytes200 = pattern[bytes200]()
	cPosition = tabled(func(v uint8) position { return position{float64(v), float64(v) / 7} }, func(p *position) uint8 { return uint8(p.X) })
	cLabel    = tabled(func(v uint8) label { return label(text(v)) }, func(p *label) uint8 { return number(string(*p)) })
	cText     = tabled(func(v uint8) [2]string { return [2]string{text(v), strings.ToUpper(text(v))} }, func(p *[2]string) uint8 { return number(p[0]) })
	cPadded   = tabled(func(v uint8) padded { return padded{v, -1001 * int32(v)} }, func(p *padded) uint8 { return p.A })
	cList     = coding[list]{makeList, wholeList}
	cMoment   = coding[moment]{makeMoment, wholeMoment}
	cMixed    = coding[mixed]{makeMixed, wholeMixed}
)

func makeList(v uint8) list {
	if v == 0 {
		return nil
	}
	return list{uint16(v), 257 * uint16(v)}
}

func wholeList(p *list) (uint8, bool) {
	if len(*p) != 2 {
		return 0, *p == nil
	}
	return uint8((*p)[0]), (*p)[1] == 257*(*p)[0]
}

func makeMixed(v uint8) mixed {
	if v == 0 {
		return mixed{}
	}
	return mixed{v, [2]string{1: text(v)}, map[uint8]bool{v: true}, makeMood(v), &assets[v], func() uint8 { return v }, new(v), 1000 + int(v)}
}

func wholeMixed(p *mixed) (uint8, bool) {
	v := p.N
	saved := number(p.Names[1]) == v && p.Map[v] == (v != 0) && p.wholeAssets()
	if p.Func == nil {
		return v, saved && p.Pointer == nil && p.Boxed == nil
	}
	return v, saved && p.Func() == v && *p.Pointer == v && p.Boxed == 1000+int(v)
}

var zones = [...]*time.Location{time.UTC, loadZone("Europe/Berlin"), loadZone("America/Santiago"), time.FixedZone("ship", 5400)}

func loadZone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	must(err)
	return zone
}

func makeMoment(v uint8) moment {
	if v == 0 {
		return moment{}
	}
	return moment{time.Date(2025, 1, int(v), 12, 0, 0, int(v), zones[int(v)%len(zones)])}
}

func wholeMoment(p *moment) (uint8, bool) {
	v := uint8(p.At.Nanosecond())
	want := makeMoment(v).At
	return v, p.At.Equal(want) && p.At.Location().String() == want.Location().String() && p.At.AddDate(0, 6, 0).Equal(want.AddDate(0, 6, 0))
}

var components = [kinds]componentType{
	kDisabled:    typedType(marker[ecs.Disabled]()),
	kTag:         typedType(marker[tag]()),
	kBytes1:      typedType(cBytes1),
	kBytes3:      typedType(cBytes3),
	kBytes4:      typedType(cBytes4),
	kBytes12:     typedType(cBytes12),
	kBytes24:     typedType(cBytes24),
	kBytes32:     typedType(cBytes32),
	kBytes200:    typedType(cBytes200),
	kPosition:    typedType(cPosition),
	kPadded:      typedType(cPadded),
	kLabel:       typedType(cLabel),
	kList:        typedType(cList),
	kMixed:       typedType(cMixed),
	kMoment:      typedType(cMoment),
	kDefined:     definedType("script.number", cBytes4),
	kDefinedText: definedType("script.text", cText),
	kChildOf:     relationType[ecs.ChildOf](),
	kFollows:     relationType[follows](),
	kLikes:       relationType[likes](),
	kOwnedBy:     relationType[ownedBy](),
}

type (
	single struct{ position }
	mover  struct {
		padded
		position
	}
	pointers struct {
		label
		bytes1
		list
		mixed
	}
	odd struct {
		bytes1
		bytes3
		bytes4
		tag
	}
	wide struct {
		bytes200
		bytes32
		bytes24
		bytes12
		position
	}
	prefab struct {
		ecs.Disabled
		label
	}
)

// Each field of a bundle gets the same number.
var bundles = [shapes - kinds]bundleType{
	bundleTypeOf(setOf(kPosition), func(v uint8) single { return single{cPosition.make(v)} }),
	bundleTypeOf(setOf(kPadded, kPosition), func(v uint8) mover { return mover{cPadded.make(v), cPosition.make(v)} }),
	bundleTypeOf(setOf(kLabel, kBytes1, kList, kMixed), func(v uint8) pointers {
		return pointers{cLabel.make(v), cBytes1.make(v), makeList(v), makeMixed(v)}
	}),
	bundleTypeOf(setOf(kBytes1, kBytes3, kBytes4, kTag), func(v uint8) odd {
		return odd{cBytes1.make(v), cBytes3.make(v), cBytes4.make(v), tag{}}
	}),
	bundleTypeOf(setOf(kBytes200, kBytes32, kBytes24, kBytes12, kPosition), func(v uint8) wide {
		return wide{cBytes200.make(v), cBytes32.make(v), cBytes24.make(v), cBytes12.make(v), cPosition.make(v)}
	}),
	bundleTypeOf(setOf(kDisabled, kLabel), func(v uint8) prefab { return prefab{label: cLabel.make(v)} }),
}
