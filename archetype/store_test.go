package archetype

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

// A fixture is a store with a number, a string and a tag.
type fixture struct {
	*Store
	number, text, tag *Component
	both, tagOnly     *Bundle
}

type values struct {
	number int64
	text   string
}

func newFixture(blockRows int) *fixture {
	s := NewStore(blockRows)
	of := func(v any) *Component { return s.NewComponent(column.TypeOf(reflect.TypeOf(v))) }
	f := &fixture{Store: s, number: of(int64(0)), text: of(""), tag: of(struct{}{})}
	f.both, f.tagOnly = NewBundle(Field{f.number, 0}, Field{f.text, 8}), NewBundle(Field{Component: f.tag})
	return f
}

// spawn makes n entities whose values spell their handles.
func (f *fixture) spawn(n int) (es []Entity) {
	for range n {
		e := f.Spawn(Entity{}, f.both, column.Addr(&values{}))
		f.Insert(e, f.both, column.Addr(&values{int64(e.Bits()), e.String()}))
		es = append(es, e)
	}
	return es
}

func (f *fixture) verify(t *testing.T, es []Entity) {
	t.Helper()
	if err := f.Check(); err != nil || f.Len() != len(es) {
		t.Fatalf("%d entities of %d: %v", f.Len(), len(es), err)
	}
	for _, e := range es {
		number, text := column.As[int64](f.At(f.number, e, 8)), column.As[string](f.Value(f.text, e))
		if number == nil || *number != int64(e.Bits()) || *text != e.String() || f.InSlot(e.Slot()) != e {
			t.Fatalf("entity %v has lost its values", e)
		}
	}
}

func wantPanic(t *testing.T, phrase string, f func()) {
	t.Helper()
	defer func() {
		if text := fmt.Sprint(recover()); !strings.Contains(text, phrase) {
			t.Errorf("want a panic that says %q, got %s", phrase, text)
		}
	}()
	f()
}

func listed(f *Filter) (es []Entity) {
	for _, b := range f.Blocks() {
		es = append(es, f.Chunk(b).Entities()...)
	}
	return es
}

func TestRandomMovesKeepValuesAndOrderAtEveryBlockSize(t *testing.T) {
	var first []Entity
	for _, rows := range []int{MaxBlockRows, 1, 2, 5, 17, 64, 100} {
		f, random := newFixture(rows), rand.New(rand.NewPCG(1, 1))
		all, es := f.NewFilter(func(mask.Mask) bool { return true }), f.spawn(150)
		for step := range 400 {
			i := random.IntN(len(es))
			e, table := es[i], f.TableOf(es[i])
			switch random.IntN(12) {
			case 0:
				f.InsertAll(table, f.tagOnly, nil)
			case 1:
				f.RemoveAll(table, f.tagOnly)
			case 2:
				order := slices.DeleteFunc(slices.Clone(es), func(e Entity) bool { return f.TableOf(e) != table })
				f.Reorder(table, order)
			case 3:
				if rows%2 == 1 { // it must change no result
					f.Compact()
				}
			case 4, 5:
				f.Despawn(e)
				es[i] = f.spawn(1)[0]
			case 6, 7:
				f.Remove(e, f.tagOnly)
			default:
				if before, _ := f.Add(e, f.tagOnly, 0); before != table {
					t.Fatalf("step %d: Add reports the wrong table", step)
				}
			}
			if step%4 == 0 {
				f.verify(t, es)
			}
		}
		if first == nil {
			first = listed(all)
		}
		if !slices.Equal(listed(all), first) || !slices.IsSortedFunc(all.Listed(), func(a, b *Block) int { return cmp.Compare(a.Order(), b.Order()) }) {
			t.Errorf("blocks of %d rows give another order", rows)
		}
	}
}

func TestBulkMoveToAnEmptyTableCopiesNothing(t *testing.T) {
	f := newFixture(4)
	es := f.spawn(10)
	before, table := f.Value(f.number, es[9]), f.TableOf(es[0])
	f.InsertAll(table, f.tagOnly, nil)
	f.InsertAll(table, f.tagOnly, nil)
	f.DespawnAll(table)
	if f.verify(t, es); f.Value(f.number, es[9]) != before || table.Len() != 0 || f.Value(f.tag, es[9]) == nil {
		t.Fatal("the rows were copied, or not moved")
	}
}

func TestBulkSpawnsReuseSlotsInTheirOldOrder(t *testing.T) {
	f := newFixture(4)
	old := f.spawn(6)
	f.DespawnAll(f.TableOf(old[0]))
	f.SpawnN(0, f.tagOnly, nil)
	table := f.SpawnN(7, f.both, column.Addr(&values{5, "five"}))
	original := table.Blocks()[0].Entities()[0]
	f.Insert(original, f.tagOnly, nil)
	if f.Clone(original, 3, f.tagOnly) != table || len(f.Tables()) != 2 {
		t.Fatal("the copies are in the wrong table")
	}
	es := listed(f.NewFilter(func(mask.Mask) bool { return true }))
	if got := fmt.Sprint(es); got != "[7v1 2v2 3v2 4v2 5v2 6v2 8v1 9v1 10v1 1v2]" {
		t.Fatal(got)
	}
	for _, e := range es {
		if *column.As[string](f.Value(f.text, e)) != "five" {
			t.Fatalf("entity %v lacks the value", e)
		}
	}
}

func (f *fixture) wantDead(t *testing.T, e Entity) {
	t.Helper()
	before, _ := f.Add(e, f.tagOnly, 0)
	if f.Alive(e) || f.Reserved(e) || f.TableOf(e) != nil || f.At(f.number, e, 8) != nil || f.Value(f.number, e) != nil || before != nil ||
		f.Insert(e, f.tagOnly, nil) != nil || f.Remove(e, f.both) || f.Despawn(e) {
		t.Fatalf("%v is not dead", e)
	}
	wantPanic(t, "not reserved", func() { f.Spawn(e, f.tagOnly, nil) })
}

func TestSlotIsRetiredWhenItsGenerationsAreUsedUp(t *testing.T) {
	for name, use := range map[string]func(f *fixture) Entity{
		"Despawn":    func(f *fixture) Entity { e := f.spawn(1)[0]; f.Despawn(e); return e },
		"DespawnAll": func(f *fixture) Entity { e := f.spawn(3)[0]; f.DespawnAll(f.TableOf(e)); return e },
		"Cancel":     func(f *fixture) Entity { e := f.Reserve(); f.Cancel(e); return e },
		"CancelAll":  func(f *fixture) Entity { e := f.Reserve(); f.CancelAll(); return e },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(2)
			use(f)
			f.records[1].gen = math.MaxUint32 - 1
			if a, b := use(f), use(f); a != (Entity{1, math.MaxUint32 - 1}) || b != (Entity{1, math.MaxUint32}) {
				t.Fatalf("the last handles are %v and %v", a, b)
			}
			es := f.spawn(5)
			f.verify(t, es)
			for _, gen := range []uint32{0, 1, 2, math.MaxUint32} {
				f.wantDead(t, Entity{1, gen})
			}
			if f.InSlot(1) != (Entity{}) {
				t.Fatal("the slot is in use again")
			}
		})
	}
}

func TestReservedHandleComesAliveBySpawning(t *testing.T) {
	f := newFixture(2)
	e := f.Reserve()
	if f.verify(t, nil); f.Alive(e) || f.At(f.number, e, 8) != nil {
		t.Fatal("a reserved handle is alive")
	}
	f.Spawn(e, f.both, column.Addr(&values{int64(e.Bits()), e.String()}))
	f.Cancel(e)
	f.verify(t, []Entity{e})
	f.wantDead(t, Entity{99, 1})
}

func TestTablesWithOneHashStayApart(t *testing.T) {
	f := newFixture(2)
	a, b := mask.Of(0), mask.Of(1)
	first := f.Table(a)
	f.tables[b.Hash()] = first
	second := f.Table(b)
	f.tables[a.Hash()] = second
	if first == second || f.Table(a) != first || f.Table(b) != second || !second.Mask().Equal(b) || second.Components()[0] != f.text {
		t.Fatal("a collision merged two tables")
	}
}

func TestLookupsFindRareAndCommonComponentsAmongManyBlocks(t *testing.T) {
	f := newFixture(1)
	es := f.spawn(600)
	rare := f.NewComponent(f.number.Type())
	bundle := NewBundle(Field{Component: rare})
	for round := range 2 {
		_, value := f.Add(es[round], bundle, 8)
		*column.As[int64](value) = 7
		f.Compact()
		for i, e := range es {
			if p := column.As[int64](f.At(rare, e, 8)); (p != nil) != (i <= round) || p != nil && *p != 7 {
				t.Fatalf("entity %v has %v", e, p)
			}
		}
	}
	f.verify(t, es)
}

func TestDeniedLookupPanicsUntilAllowed(t *testing.T) {
	f := newFixture(2)
	es := f.spawn(1)
	f.Deny(f.number, errors.New("not declared"))
	wantPanic(t, "not declared", func() { f.At(f.number, es[0], 8) })
	if f.Value(f.number, es[0]) == nil {
		t.Fatal("Value is denied")
	}
	f.Deny(f.number, nil)
	f.verify(t, es)
}

func TestFilterTestsEachTableOnceAndCanBeWatched(t *testing.T) {
	f, tests, seen := newFixture(2), 0, 0
	filter := f.NewFilter(func(m mask.Mask) bool { tests++; return m.Has(f.tag.ID()) })
	es := f.spawn(3)
	if filter.Used() || listed(filter) != nil || !filter.Used() {
		t.Fatal("the filter is used too early, or lists too much")
	}
	f.Watch(func(*Filter) { seen++ })
	for i, e := range es {
		f.Insert(e, f.tagOnly, nil)
		if !slices.Equal(listed(filter), es[:i+1]) {
			t.Fatalf("got %v", listed(filter))
		}
	}
	f.Watch(nil)
	if listed(filter); tests != 2 || seen != 3 {
		t.Fatalf("%d tests of 2 tables, %d of 3 calls seen", tests, seen)
	}
}

func TestTileIsPartOfABlockUntilTheVersionChanges(t *testing.T) {
	f := newFixture(8)
	es, filter := f.spawn(5), f.NewFilter(func(mask.Mask) bool { return true })
	b := filter.Blocks()[0]
	c := filter.Tile(b, 2, 5, 9)
	if !slices.Equal(c.Entities(), es[2:]) || c.Len() != 3 || c.Lane() != 9 || c.Filter() != filter || !c.Valid(filter) || c.Valid(f.NewFilter(nil)) ||
		c.Has(f.tag) || !c.Has(f.text) || c.First(f.number, 8) != f.Value(f.number, es[2]) ||
		f.number.In(b) != f.Value(f.number, es[0]) || b.Table() != f.TableOf(es[0]) || f.blocks[b.ID()] != b {
		t.Fatalf("the tile is %+v", c)
	}
	for _, rows := range [][2]int{{-1, 2}, {2, 2}, {3, 2}, {0, 6}} {
		wantPanic(t, "within its block", func() { filter.Tile(b, rows[0], rows[1], 0) })
	}
	version := f.Version()
	if f.Touch(); c.Valid(filter) || f.Version() == version {
		t.Fatal("the tile outlives its version")
	}
}

func TestCompactReturnsSpareMemory(t *testing.T) {
	f := newFixture(64)
	es := f.spawn(3 * 64)
	table := f.TableOf(es[0])
	for _, e := range es[2:] {
		f.Despawn(e)
	}
	if f.SpareBytes(f.number) != 2*64*8 || table.Cap() != 64 {
		t.Fatalf("before: %d spare bytes, room for %d rows", f.SpareBytes(f.number), table.Cap())
	}
	f.Compact()
	if f.verify(t, es[:2]); f.SpareBytes(f.number) != 0 || table.Cap() != 4 || f.SlotBytes() != 8*193+4*190 {
		t.Fatalf("after: %d spare bytes, room for %d rows, %d bytes of slots", f.SpareBytes(f.number), table.Cap(), f.SlotBytes())
	}
}

func TestContentsReplaceThoseOfAnotherStore(t *testing.T) {
	for name, rows := range map[string]int{"CopyFrom": 3, "Adopt": 4} {
		src, dst := newFixture(4), newFixture(rows)
		es := src.spawn(13)
		src.Despawn(es[12])
		for _, e := range es[:4] {
			src.Insert(e, src.tagOnly, nil)
		}
		waiting := src.Reserve()
		dst.SpawnN(5, dst.tagOnly, nil)
		dst.spawn(2)
		tagged := dst.NewFilter(func(m mask.Mask) bool { return m.Has(dst.tag.ID()) })
		listed(tagged)

		var view Image
		if src.View(&view); name == "Adopt" {
			dst.Adopt(&view, []int{0, 1, 2})
		} else {
			dst.CopyFrom(&view, []int{0, 1, 2})
			dst.CopyFrom(&view, []int{0, 1, 2})
		}
		dst.verify(t, es[:12])
		if length, capacity := dst.BlockFor(9); !dst.Reserved(waiting) || !slices.Equal(listed(tagged), es[:4]) || length != rows || capacity != rows {
			t.Errorf("%s: the tagged are %v", name, listed(tagged))
		}
	}
}

func TestStoreRefusesWhatIsPastItsLimits(t *testing.T) {
	wantPanic(t, "blocks of 0 rows", func() { NewStore(0) })
	wantPanic(t, "choose 1 to", func() { NewStore(MaxBlockRows + 1) })
	f := newFixture(1)
	es := f.spawn(2)
	wantPanic(t, "twice", func() { NewBundle(append(f.both.Fields()[:2:2], Field{Component: f.text})...) })
	wantPanic(t, "more entities", func() { f.Grow(MaxEntities) })
	wantPanic(t, "blocks in one world", func() { f.SpawnN(MaxBlocks, f.tagOnly, nil) })
	f.verify(t, es)
	f.components = make([]*Component, MaxComponents)
	wantPanic(t, "component types", func() { f.NewComponent(f.tag.Type()) })
}

func TestEntitySurvivesEveryEncoding(t *testing.T) {
	for _, e := range []Entity{{}, {812, 3}, {math.MaxUint32, math.MaxUint32 - 1}} {
		var fromText, fromBinary Entity
		text, textErr := e.MarshalText()
		data, dataErr := e.MarshalBinary()
		err := errors.Join(textErr, dataErr, fromText.UnmarshalText(text), fromBinary.UnmarshalBinary(data))
		if err != nil || fromText != e || fromBinary != e || EntityOf(e.Bits()) != e || data[0] != byte(e.slot) {
			t.Errorf("%v became %v and %v: %v", e, fromText, fromBinary, err)
		}
	}
	for _, bad := range []string{"", "1", "v", "1v", "-1v1", "1v1v1", "4294967296v1", "1v4294967296", " 1v1"} {
		e := Entity{812, 3}
		if !errors.Is(e.UnmarshalText([]byte(bad)), strconv.ErrSyntax) || !errors.Is(e.UnmarshalBinary([]byte(bad)), strconv.ErrSyntax) || e.String() != "812v3" {
			t.Errorf("%q is taken for %v", bad, e)
		}
	}
}

func TestFilterDropsABlockThatLosesItsLastRow(t *testing.T) {
	f := newFixture(2)
	es, all := f.spawn(7), f.NewFilter(func(mask.Mask) bool { return true })
	for i, e := range es {
		if got, want := len(all.Blocks()), (len(es)-i+1)/2; got != want {
			t.Fatalf("%d blocks listed for %d rows", got, len(es)-i)
		}
		f.Despawn(e)
	}
}

func TestEdgesOfManyTablesStayApart(t *testing.T) {
	f := newFixture(2)
	es := f.spawn(200)
	for _, e := range es {
		f.Insert(e, NewBundle(Field{Component: f.NewComponent(f.tag.Type())}), nil)
	}
	for range 2 {
		for i := 0; i < len(es); i += 16 { // so that their tables' ids collide
			before := f.TableOf(es[i])
			if f.Insert(es[i], f.tagOnly, nil); !f.Remove(es[i], f.tagOnly) || f.TableOf(es[i]) != before {
				t.Fatalf("entity %d took another table's edge", i)
			}
		}
	}
	f.verify(t, es)
}

func TestLocateAgreesWithAt(t *testing.T) {
	f := newFixture(2)
	es := append(f.spawn(5), Entity{}, Entity{math.MaxUint32, 1}, f.Reserve(), f.Spawn(Entity{}, f.tagOnly, nil))
	f.Despawn(es[2])
	found := make([]column.Pointer, len(es))
	f.Locate(found, f.number, es)
	for i, e := range es {
		if found[i] != f.At(f.number, e, 8) {
			t.Errorf("entity %v is misplaced", e)
		}
	}
}

func TestCollectorFreesTheArraysThatCompactGivesUp(t *testing.T) {
	for name, drop := range map[string]func(*fixture, *Table){
		"RemoveAll":  func(f *fixture, t *Table) { f.RemoveAll(t, NewBundle(Field{Component: f.text})) },
		"DespawnAll": (*fixture).DespawnAll,
	} {
		f := newFixture(4)
		es := f.spawn(8)
		f.Reorder(f.TableOf(es[0]), es)
		array := weak.Make(column.As[string](f.Value(f.text, es[0])))
		drop(f, f.TableOf(es[0]))
		f.Compact()
		if runtime.GC(); array.Value() != nil {
			t.Errorf("%s: the array is kept", name)
		}
		runtime.KeepAlive(f)
	}
}
