package codec

import (
	"bytes"
	"errors"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

type (
	handle   struct{ slot, gen uint32 }
	notSaved struct{}
	padded   struct {
		A bool
		B float64
		c int16
		D [3]uint32
		E int32
		_ int64
		F float32
	}
	tree struct {
		Name string
		Kids []struct{ Node tree }
		Note *int `ecs:"-"`
	}
	nest   []nest
	lookup map[int8]lookup
	// counter keeps its state behind a pointer, and its zero value cannot be marshaled.
	counter struct{ n *byte }
	stamped struct {
		time.Time
		N int
	}
	everything struct {
		I       int
		I8      int8
		U       uint64
		U16     uint16
		F       []float64
		G       [4]float32
		C       complex128
		C64     complex64
		S, Raw  string
		Nil     []int
		Empty   []int
		Marks   []struct{}
		Padded  []padded
		Flags   [100]bool
		M       map[string][]int32
		Keys    map[[2]int8]string
		RawKeys map[string]bool
		None    map[int]int
		E, Zero handle
		When    time.Time
		Never   time.Time
		Addr    netip.Addr
		Count   counter
		Unset   counter
		Tree    tree
		Nothing [0]func()
		hidden  string
	}
)

func (c counter) MarshalBinary() ([]byte, error) {
	switch *c.n {
	case 0:
		return nil, nil
	case 13:
		return nil, errUnlucky
	}
	return []byte{*c.n}, nil
}

func (c *counter) UnmarshalBinary(data []byte) error {
	c.n = new(byte)
	if len(data) > 0 {
		*c.n = data[0]
	}
	switch *c.n {
	case 14:
		return errUnlucky
	case 15:
		panic("fifteen")
	}
	return nil
}

var (
	errUnlucky = errors.New("unlucky")
	compiler   = Compiler{Entity: reflect.TypeFor[handle](), NotSaved: reflect.TypeFor[notSaved]()}
)

func sample() everything {
	return everything{
		I: -5, I8: math.MinInt8, U: math.MaxUint64, U16: 65535, F: []float64{0.1, 1e300, 5e-324, math.Inf(-1)},
		G: [4]float32{0.1, 16777216}, C: 1 + 2i, C64: -3i, S: "é\n\"", Raw: "\xff\x00", Empty: []int{}, Marks: make([]struct{}, 3),
		Padded: []padded{{A: true, B: 2, c: -3, D: [3]uint32{4, 5, 6}, E: 7, F: 8}, {}}, Flags: [100]bool{99: true},
		M: map[string][]int32{"b": {1}, "aa": nil}, Keys: map[[2]int8]string{{1, -1}: "x", {}: "y"}, RawKeys: map[string]bool{"\xfe": true},
		E: handle{812, 3}, When: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC), Addr: netip.MustParseAddr("192.0.2.1"),
		Count: counter{new(byte(7))}, hidden: "unexported",
		Tree: tree{Name: "root", Kids: []struct{ Node tree }{{tree{Name: "leaf"}}}},
	}
}

func typeOf[T any](t testing.TB) *Type {
	t.Helper()
	typ, err := compiler.Compile(reflect.TypeFor[T]())
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func ref[T any](p *T) Ref { return At(reflect.ValueOf(p).UnsafePointer()) }

func section(fill func(*wire.Writer)) ([]byte, error) {
	var buf bytes.Buffer
	w := wire.NewWriter(&buf, 1)
	w.Section("TEST", func() { fill(w) })
	return buf.Bytes(), w.Err()
}

func save[T any](t testing.TB, values ...T) ([]byte, error) {
	return section(func(w *wire.Writer) {
		typeOf[T](t).WriteSchema(w)
		typeOf[T](t).Encode(w, RefOf(values), len(values))
	})
}

func load[T any](t testing.TB, data []byte, n int, lossy bool) ([]T, error) {
	values := make([]T, n)
	r := wire.NewReader(bytes.NewReader(data))
	r.Section("TEST", func() {
		if from := ReadSchema(r); r.Err() == nil {
			d, err := NewDecoder("T", from, typeOf[T](t), lossy)
			r.Fail(err)
			d.Decode(r, RefOf(values), n)
		}
	})
	return values, r.Err()
}

// convertTo saves a value and loads it as a T.
func convertTo[T, From any](t testing.TB, value From, lossy bool) (T, error) {
	t.Helper()
	data, err := save(t, value)
	if err != nil {
		t.Fatal(err)
	}
	values, err := load[T](t, data, 1, lossy)
	return values[0], err
}

func fromJSON[T any](t testing.TB, text string, lossy bool) (value T, err error) {
	root, err := jsondoc.Parse([]byte(`{"v": ` + text + "}"))
	if err != nil {
		return value, err
	}
	j := JSONReader{Lossy: lossy, Entity: func(v jsondoc.Value) (uint32, uint32) {
		if v.Text() != "812v3" {
			v.Invalid("no such entity")
		}
		return 812, 3
	}}
	for _, v := range root.Members() {
		j.Read(typeOf[T](t), v, ref(&value))
	}
	return value, root.Err()
}

func wantError(t testing.TB, err, want error, text string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
		t.Errorf("want %q with %q, got: %.400v", want, text, err)
	}
}

func wantEqual[T any](t testing.TB, got T, err error, want T) {
	t.Helper()
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v with error %v, want %+v", got, err, want)
	}
}
