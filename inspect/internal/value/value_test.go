package value

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func of[T any](v T) reflect.Value { return reflect.ValueOf(&v).Elem() }

type mood int

func (m mood) String() string { return []string{"calm", "angry"}[m] }

type guarded struct {
	mu    sync.Mutex
	Cache map[int]float64
}

type inner struct{ Depth int }

type tree struct {
	Weight float64
	Kids   []tree
}

func lines(sheet Sheet) (list []string) {
	for _, r := range sheet.Rows {
		list = append(list, strings.TrimSpace(fmt.Sprint(r.Path, " = ", r.Text, " ", r.Note, map[bool]string{true: "*"}[r.Editable])))
	}
	return list
}

func TestAValueIsTakenApartAsFarAsItOwnsItsParts(t *testing.T) {
	n := 5
	v := &struct {
		inner
		Mood, Wild mood
		Small, Big float32
		Wave       complex64
		When       time.Time
		Any, Boxed any
		Nothing    *int
		Pointer    *int
		Guarded    guarded
		Counter    atomic.Int32
		Stock      map[inner][]int
		List       []uint8
		hidden     bool
		_          int
	}{
		Mood: 1, Wild: 9, Small: 1e-7, Big: 16777216, Wave: 1i, Any: 2.5, Boxed: inner{}, Pointer: &n,
		Stock: map[inner][]int{{2}: nil, {1}: {7}, {3}: nil}, List: []uint8{1, 2, 3},
	}
	sheet := Sheet{MaxRows: 100, MaxElements: 2}
	sheet.Add(reflect.ValueOf(v).Elem(), "", 0, true)
	want := []string{
		".Depth = 0 *", ".Mood = 1 angry*", ".Wild = 9 *", ".Small = 1e-07 *", ".Big = 16777216 *", ".Wave = (0+1i)",
		".When = 0001-01-01 00:00:00 +0000 UTC", ".Any = 2.5", ".Boxed = value.inner", ".Nothing = nil", fmt.Sprintf(".Pointer = *int at %p", &n),
		".Guarded = value.guarded, which other goroutines may be using", ".Counter = atomic.Int32, which other goroutines may be using",
		".Stock = length 3", ".Stock[Depth 1] = length 1", ".Stock[Depth 1][0] = 7", ".Stock[Depth 2] = nil", ".Stock = 1 entries are not shown",
		".List = length 3", ".List[0] = 1 *", ".List[1] = 2 *", ".List = 1 more", ".hidden = false",
	}
	if got := lines(sheet); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	v.Guarded.mu.Lock()
	defer v.Guarded.mu.Unlock()
	v.Guarded.Cache = map[int]float64{0: math.NaN()}
	if hit := NewNaNFinder(reflect.TypeOf(v).Elem(), "", nil).In(reflect.ValueOf(v).Elem()); hit != nil {
		t.Errorf("a NaN was read from under a lock: %+v", hit)
	}
}

func TestAValueThatContainsItselfComesToAnEnd(t *testing.T) {
	kids := make([]tree, 3)
	for i := range kids {
		kids[i].Kids = kids
	}
	root := of(tree{Kids: kids})
	sheet := Sheet{MaxRows: 50, MaxElements: 10}
	sheet.Add(root, "", 0, false)
	if got := lines(sheet); len(got) != 51 || !strings.Contains(got[50], "first 50 rows") || !strings.Contains(strings.Join(got, ""), "too deeply") {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	finder := NewNaNFinder(root.Type(), "tree", nil)
	if hit := finder.In(root); hit != nil {
		t.Errorf("found %+v", hit)
	}
	kids[2].Weight = math.NaN()
	if hit := finder.In(root); hit == nil || hit.Path != ".Kids[2].Weight" || hit.Field != "tree.Kids.Weight" {
		t.Errorf("found %+v", hit)
	}
}

func TestTheFirstNaNIsThatOfTheEarliestRow(t *testing.T) {
	type row struct {
		A float32
		B complex128
		C complex64
	}
	rows := []row{{}, {C: complex(0, float32(math.NaN()))}, {A: float32(math.NaN())}}
	if hit := NewNaNFinder(reflect.TypeFor[row](), "row", nil).InColumn(Elements(reflect.ValueOf(rows))); hit == nil || *hit != (Hit{1, ".C", "row.C"}) {
		t.Errorf("found %+v", hit)
	}
}

func TestAPathStopsAtPointersAndAFieldAtSlices(t *testing.T) {
	type holder struct {
		*inner
		List []int
	}
	for path, cause := range map[string]string{".Depth": "behind a pointer", ".List[0]": "is a slice", ".List": "has none as a field"} {
		if _, err := Locate(reflect.TypeFor[holder](), "holder", path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAnEmbeddedStructIsNamedOnlyWhereItMustBe(t *testing.T) {
	type Point struct{ X float64 }
	type Place struct{ Point }
	type Hiding struct {
		Place
		X float64
	}
	for typ, want := range map[reflect.Type]string{reflect.TypeFor[Place](): "[.X]", reflect.TypeFor[Hiding](): "[.Place.X .X]"} {
		var paths []string
		for _, f := range Fields(typ, 9) {
			if found, err := Locate(typ, "", f.Path); err != nil || found != f {
				t.Errorf("%s leads to %+v, %v", f.Path, found, err)
			}
			paths = append(paths, f.Path)
		}
		if fmt.Sprint(paths) != want {
			t.Errorf("%v has %v", typ, paths)
		}
	}
}

func TestBriefRoundsFloatsAndNothingElse(t *testing.T) {
	v := struct {
		X    float64
		N    int64
		Wait time.Duration
		Rest int
	}{math.Pi, math.MaxInt64, time.Second, 0}
	if got := Brief(of(v), 3, true); got != "X 3.1416, N 9223372036854775807, Wait 1s, …" {
		t.Errorf("got %s", got)
	}
}

// agreesWithGo compares a field that lies between two others with what Go's own operators say.
func agreesWithGo[T number](t *testing.T, values ...T) {
	type row struct {
		Before uint8
		Value  T
		After  uint8
	}
	var rows []row
	var all []int32
	for i, v := range values {
		rows, all = append(rows, row{255, v, 255}), append(all, int32(i))
	}
	field := Fields(reflect.TypeFor[row](), 9)[1]
	for i, x := range field.Floats(nil, Elements(reflect.ValueOf(rows)), all) {
		if x != float64(values[i]) {
			t.Errorf("%T %[1]v reads as %v", values[i], x)
		}
	}
	for _, y := range values {
		for operator, holds := range map[string]func(T) bool{
			"<": func(x T) bool { return x < y }, "<=": func(x T) bool { return x <= y }, "==": func(x T) bool { return x == y },
			">": func(x T) bool { return x > y }, ">=": func(x T) bool { return x >= y }, "!=": func(x T) bool { return x != y },
		} {
			test, err := NewTest(field, operator, Text(of(y)))
			want := slices.DeleteFunc(slices.Clone(all), func(i int32) bool { return !holds(values[i]) })
			if got := test.Keep(make([]int32, len(all)), Elements(reflect.ValueOf(rows)), all); err != nil || !slices.Equal(got, want) {
				t.Errorf("%T: %s %v keeps %v of %v, %v", y, operator, y, got, values, err)
			}
		}
	}
}

func TestEveryKindOfNumberIsReadAndComparedAsGoWould(t *testing.T) {
	agreesWithGo[int](t, math.MinInt, -1, math.MaxInt)
	agreesWithGo[int8](t, math.MinInt8, 0, math.MaxInt8)
	agreesWithGo[int16](t, math.MinInt16, 0, math.MaxInt16)
	agreesWithGo[int32](t, math.MinInt32, 0, math.MaxInt32)
	agreesWithGo[int64](t, math.MinInt64, math.MaxInt64-1, math.MaxInt64)
	agreesWithGo[uint](t, 0, 1, math.MaxUint)
	agreesWithGo[uint8](t, 0, 1, math.MaxUint8)
	agreesWithGo[uint16](t, 0, 1, math.MaxUint16)
	agreesWithGo[uint32](t, 0, 1, math.MaxUint32)
	agreesWithGo[uint64](t, 0, math.MaxUint64-1, math.MaxUint64)
	agreesWithGo[uintptr](t, 0, 1, math.MaxUint32)
	agreesWithGo(t, float32(math.Inf(-1)), 0.1, math.SmallestNonzeroFloat32, math.MaxFloat32)
	agreesWithGo(t, math.Copysign(0, -1), 0, 0.1, 1e300, math.Inf(1))
}

func TestAStructWithAnyKindOfLockIsNotOpened(t *testing.T) {
	type (
		Guard struct{ sync.RWMutex }
		inner struct {
			Guard
			N int
		}
		striped struct {
			Stripes [4]sync.Mutex
			N       int
		}
		lent struct {
			Lock sync.Locker
			N    int
		}
	)
	for _, whole := range []reflect.Type{reflect.TypeFor[inner](), reflect.TypeFor[striped](), reflect.TypeFor[lent]()} {
		if fields := Fields(whole, 10); fields != nil {
			t.Errorf("%v is opened: %v", whole, fields)
		}
	}
}
