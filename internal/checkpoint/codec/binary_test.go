package codec

import (
	"bytes"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

func TestEveryKindSurvives(t *testing.T) {
	got, err := convertTo[everything](t, sample(), false)
	wantEqual(t, got, err, sample())
	blank, err := convertTo[counter](t, counter{new(byte)}, false)
	wantEqual(t, blank, err, counter{new(byte)})
}

func TestColumnsSpanFrames(t *testing.T) {
	const n = 30000
	type dense struct {
		On bool
		N  [2]uint8
	}
	rows, flags, numbers := make([]padded, n), make([]dense, n), make([]int, n)
	for i := range rows {
		rows[i] = padded{A: i%3 == 0, B: float64(i), c: int16(i), D: [3]uint32{2: uint32(i)}, E: int32(-i), F: float32(i)}
		flags[i], numbers[i] = dense{i%2 == 0, [2]uint8{1, uint8(i)}}, -i
	}
	data, _ := save(t, rows...)
	if got, err := load[padded](t, data, n, false); err != nil || !slices.Equal(got, rows) {
		t.Errorf("padded rows differ; error %v", err)
	}
	if got, err := convertTo[[]dense](t, flags, false); err != nil || !slices.Equal(got, flags) {
		t.Errorf("dense rows differ; error %v", err)
	}
	if got, err := convertTo[[]int](t, numbers, false); err != nil || !slices.Equal(got, numbers) {
		t.Errorf("numbers differ; error %v", err)
	}
}

func TestPaddingIsNotSaved(t *testing.T) {
	rows := make([]padded, 2)
	for i := range RefOf(rows).bytes(int(unsafe.Sizeof(rows[0]))) {
		RefOf(rows).bytes(i + 1)[i] = 0xaa
	}
	p := &rows[0]
	p.A, p.B, p.c, p.D, p.E, p.F = false, 0, 0, [3]uint32{}, 0, 0
	typ := typeOf[padded](t)
	var dirty, clean wire.Writer
	typ.Encode(&dirty, ref(p), 1)
	typ.Encode(&clean, ref(&rows[1]), 1)
	if !bytes.Equal(dirty.Collected(), clean.Collected()) || len(clean.Collected()) != 31 || !typ.IsZero(ref(p)) {
		t.Fatalf("%x and %x", dirty.Collected(), clean.Collected())
	}
}

func TestPromotedMarshalerDoesNotHideFields(t *testing.T) {
	want := stamped{time.Unix(5, 0).UTC(), 6}
	got, err := convertTo[stamped](t, want, false)
	wantEqual(t, got, err, want)
}

func TestUnsavableTypesNameTheField(t *testing.T) {
	type inner struct{ OnHit func() }
	deep := reflect.TypeFor[int]()
	for range maxTypeDepth {
		deep = reflect.SliceOf(deep)
	}
	for text, rt := range map[string]reflect.Type{
		".In[].OnHit cannot be saved: func() is a func": reflect.TypeFor[struct {
			In   []inner
			Next int
		}](),
		"[key] cannot be saved: *int is a pointer": reflect.TypeFor[map[*int]int](),
		"`ecs:\"-\"`":  reflect.TypeFor[[1]chan int](),
		"an interface": reflect.TypeFor[struct{ Err error }](),
		"nested over":  deep,
		`two fields are named "A"`: reflect.TypeFor[struct {
			A int
			B int `ecs:"A"`
		}](),
	} {
		_, err := compiler.Compile(rt)
		wantError(t, err, wire.ErrUnsavable, text)
	}
}

func refusedEverywhere[T any](t *testing.T, value T, text string) {
	t.Helper()
	_, err := save(t, value)
	wantError(t, err, wire.ErrUnsavable, text)
	_, err = typeOf[T](t).AppendJSON(nil, ref(&value))
	wantError(t, err, wire.ErrUnsavable, text)
	wantError(t, typeOf[T](t).Detach(ref(&value), 1), wire.ErrUnsavable, text)
}

func TestUnsavableValuesAreRefused(t *testing.T) {
	loop, ring := make(nest, 2), lookup{}
	loop[0], loop[1], ring[0] = loop, loop, ring
	refusedEverywhere(t, loop, "contains itself")
	refusedEverywhere(t, ring, "contains itself")
	bad := counter{new(byte(13))}
	refusedEverywhere(t, struct{ C [1]counter }{[1]counter{bad}}, "unlucky")
	refusedEverywhere(t, map[counter]int{bad: 1}, "unlucky")
	type key struct {
		N int `ecs:"-"`
	}
	refusedEverywhere(t, map[key]int{{1}: 1, {2}: 2}, "two keys")
	wantError(t, typeOf[counter](t).Detach(ref(&counter{new(byte(14))}), 1), errUnlucky, "UnmarshalBinary")
}

func TestDeepestValueThatSavesAlsoLoads(t *testing.T) {
	value := nest{}
	for range MaxDepth {
		value = nest{value}
	}
	if got, err := convertTo[nest](t, value, false); err != nil || !reflect.DeepEqual(got, value) {
		t.Error(err)
	}
	text, _ := typeOf[nest](t).AppendJSON(nil, ref(&value))
	if got, err := fromJSON[nest](t, string(text), false); err != nil || !reflect.DeepEqual(got, value) {
		t.Error(err)
	}
	refusedEverywhere(t, nest{value}, "nested over")
	_, err := fromJSON[nest](t, "["+string(text)+"]", false)
	wantError(t, err, wire.ErrCorrupt, "nested over")
}

func TestFieldsAreMatchedByName(t *testing.T) {
	type before struct {
		A    int8
		B    float32
		Old  string
		List [2]uint8
		N    map[int16]uint32
	}
	type after struct {
		N     map[int64]int64
		Added int
		List  [3]float32
		New   string `ecs:"Old"`
		B     float64
		A     int32
	}
	got, err := convertTo[after](t, before{-3, 0.5, "kept", [2]uint8{1, 255}, map[int16]uint32{-1: math.MaxUint32}}, false)
	wantEqual(t, got, err, after{map[int64]int64{-1: math.MaxUint32}, 0, [3]float32{1, 255}, "kept", 0.5, -3})

	type xy struct{ X, Y float64 }
	type yx struct{ Y, X float64 }
	swapped, err := convertTo[yx](t, xy{1, 2}, false)
	wantEqual(t, swapped, err, yx{2, 1})
}

func lossy[To, From any](t *testing.T, value From, want To, text string) {
	t.Helper()
	_, err := convertTo[To](t, value, false)
	wantError(t, err, wire.ErrDataLoss, text)
	got, err := convertTo[To](t, value, true)
	wantEqual(t, got, err, want)
}

func TestLossNeedsConsent(t *testing.T) {
	type last struct{ hidden string }
	lossy(t, sample(), last{"unexported"}, "T.I was saved")
	lossy(t, []int64{300, -300, 5}, []int8{127, -128, 5}, "T[] was saved as int64 and is now int8")
	lossy(t, []int8{-1, 1}, []uint64{0, 1}, "int8")
	lossy(t, uint32(math.MaxUint32), int32(math.MaxInt32), "uint32")
	lossy(t, int32(1<<24+1), float32(1<<24), "int32")
	lossy(t, 0.1, float32(0.1), "float64")
	lossy(t, []float64{math.NaN(), 1e30, -1e30, -2.9, -0.5, 2.9}, []int64{0, math.MaxInt64, math.MinInt64, -2, 0, 2}, "float64")
	lossy(t, [3]string{"a", "b", "c"}, [2]string{"a", "b"}, "3 elements and now has 2")
	lossy(t, "text", 0, "saved as string and is now int")
}

func TestIntIsCheckedAgainstThisMachine(t *testing.T) {
	got, err := convertTo[int](t, int64(1<<40), false)
	if strconv.IntSize == 32 {
		wantError(t, err, wire.ErrDataLoss, "too large for int")
	} else {
		wantEqual(t, int64(got), err, 1<<40)
	}
}

// forged returns the error of loading a T whose value has these bytes.
func forged[T any](t *testing.T, value ...byte) error {
	data, _ := section(func(w *wire.Writer) {
		typeOf[T](t).WriteSchema(w)
		w.Bytes(value)
	})
	_, err := load[T](t, data, 1, false)
	return err
}

func TestImpossibleValuesAreRefused(t *testing.T) {
	nan := []byte{0, 0, 0xc0, 0x7f}
	for i, c := range []struct {
		err  error
		text string
	}{
		{forged[[2]bool](t, 1, 2), "is a bool and holds 2"},
		{forged[map[uint8]bool](t, 3, 5, 0, 5, 1), "one key twice"},
		{forged[map[struct{}]struct{}](t, 0xff, 0xff, 0xff, 0x7f), "one key twice"},
		{forged[map[float32]struct{}](t, slices.Concat([]byte{3}, nan, nan)...), "one key twice"},
		{forged[counter](t, 2, 14), "unlucky"},
		{forged[counter](t, 2, 15), "panicked: fifteen"},
		{forged[nest](t, bytes.Repeat([]byte{2}, 5000)...), "nested over"},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) { wantError(t, c.err, wire.ErrCorrupt, c.text) })
	}
}

func TestLengthsCannotForceAllocation(t *testing.T) {
	huge := []byte{0xff, 0xff, 0xff, 0xff, 0x07, 1, 0}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, err := range []error{
		forged[string](t, huge...), forged[[]float64](t, huge...), forged[[]string](t, huge...), forged[[]struct{}](t, huge...),
		forged[map[int32]string](t, huge...), forged[counter](t, huge...), forged[nest](t, bytes.Repeat(huge[:5], 500)...),
	} {
		wantError(t, err, wire.ErrCorrupt, "ends too soon")
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestImpossibleSchemasAreRefused(t *testing.T) {
	const array, slice, record, outer = byte(kindArray), byte(kindSlice), byte(kindStruct), byte(kindOuter)
	for text, schema := range map[string][]byte{
		"unknown kind":       {99},
		"no elements":        {array, 0, 1},
		"enclosing type 0":   {record, 1, 1, 'a', outer, 0},
		"enclosing type 1":   {slice, array, 2, outer, 1},
		`fields are named "`: {record, 2, 1, 'a', 1, 1, 'a', 1},
		"nested over":        bytes.Repeat([]byte{slice}, 100),
	} {
		data, _ := section(func(w *wire.Writer) { w.Bytes(schema) })
		_, err := load[int](t, data, 1, true)
		wantError(t, err, wire.ErrCorrupt, text)
	}
}
