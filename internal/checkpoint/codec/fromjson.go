package codec

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// JSONReader reads values from JSON. A failure is left in the value's document.
type JSONReader struct {
	// Lossy drops unknown fields and clamps numbers that do not fit.
	Lossy bool
	// Scene refuses the value of a shared field, since instances would not get their own
	// handles in it.
	Scene bool
	// Budget, unless nil, limits the memory of slices and maps.
	Budget *wire.Budget
	// Entity resolves a reference to an entity.
	Entity func(jsondoc.Value) (slot, generation uint32)
}

// Read fills the zero value at dst from v. What is left out stays zero, as does
// anything but a number that is null.
func (j *JSONReader) Read(t *Type, v jsondoc.Value, dst Ref) { j.read(t, v, dst, 0) }

// Lose fails at v with a wire.ErrDataLoss, unless the reader is lossy.
func (j *JSONReader) Lose(v jsondoc.Value, format string, args ...any) {
	if !j.Lossy && v.OK() {
		v.Fail(Loss(format, args...))
	}
}

func (j *JSONReader) read(t *Type, v jsondoc.Value, dst Ref, depth int) {
	if depth > MaxDepth {
		v.Invalid("nested over %d deep", MaxDepth)
	}
	if v.Kind() == jsondoc.Null {
		if t.kind.number() {
			// JavaScript writes null for NaN and the infinities, so zero would be a guess.
			v.Invalid(`expected a number, found null; write 0, or "NaN"`)
		}
		return
	}
	if t.isName(v) {
		if err := t.unmarshalText(dst, v.Text()); err != nil {
			v.Invalid("%w", err)
		}
		return
	}
	switch t.kind {
	case kindBool:
		if v.Bool() {
			t.setBits(dst, 1)
		}
	case kindEntity:
		slot, generation := j.Entity(v)
		t.setBits(dst, uint64(slot)|uint64(generation)<<32)
	case kindString:
		if v.Kind() == jsondoc.Object {
			*dst.text() = string(readBase64(v))
		} else {
			*dst.text() = v.Text()
		}
	case kindOpaque:
		j.readOpaque(t, v, dst)
	case kindStruct:
		for name, member := range v.Members() {
			if f := j.field(t, name); f != nil {
				j.read(f.typ, member, dst.plus(f.offset), depth)
			} else {
				j.Lose(member, "%s has no saved field %q; it has %s", t.goType, name, t.fieldNames())
			}
		}
	case kindArray:
		for i, item := range v.Items() {
			if i >= t.len {
				j.Lose(item, "%s has only %d elements", t.goType, t.len)
				break
			}
			j.read(t.elem, item, t.elem.Index(dst, i), depth)
		}
	case kindSlice:
		j.readSlice(t, v, dst, depth+1)
	case kindMap:
		j.readMap(t, v, dst, depth+1)
	case kindInterface:
		j.readVariant(t, v, dst, depth+1)
	case kindFloat32, kindFloat64:
		t.setBits(dst, j.readFloat(t, v))
	default:
		t.setBits(dst, j.readInteger(t, v))
	}
}

func (j *JSONReader) field(t *Type, name string) *field {
	if j.Scene {
		return t.field(name)
	}
	return t.stored(name)
}

// isName reports whether v is text for t's UnmarshalText, such as the name of an
// enumeration's value. A string that an export could have written for t is not.
func (t *Type) isName(v jsondoc.Value) bool {
	if !t.named || v.Kind() != jsondoc.String {
		return false
	} else if !t.kind.number() {
		return true
	}
	switch text := v.Text(); {
	case text == "NaN" || text == "+Inf" || text == "-Inf" || strings.HasPrefix(text, "NaN(0x"):
		return false // also for an integer, which may have been a float when it was exported
	case !t.kind.float() && !strings.ContainsAny(text, "0123456789"):
		return true // "Infinity" is no integer
	default:
		_, err := strconv.ParseFloat(text, 64)
		return errors.Is(err, strconv.ErrSyntax)
	}
}

// CheckKind fails at v if it is not the kind of JSON value that t is read from. It
// lets a caller refuse [0, 0, …] for large structs before allocating for them.
func (t *Type) CheckKind(v jsondoc.Value) {
	if t.isName(v) {
		return
	}
	switch t.kind {
	case kindStruct:
		v.Expect(jsondoc.Object)
	case kindArray, kindSlice:
		v.Expect(jsondoc.Array)
	case kindOpaque:
		if v.Kind() != jsondoc.String {
			v.Expect(jsondoc.Object)
		}
	}
}

func (j *JSONReader) readSlice(t *Type, v jsondoc.Value, dst Ref, depth int) {
	n := 0
	for _, item := range v.Items() {
		t.elem.CheckKind(item)
		n++
	}
	if v.Fail(j.Budget.Spend(n, t.elem.size)); !v.OK() {
		return
	}
	t.value(dst).Set(reflect.MakeSlice(t.goType, n, n))
	first, _, _ := dst.slice()
	for i, item := range v.Items() {
		j.read(t.elem, item, t.elem.Index(first, i), depth)
	}
}

func (t *Type) fieldNames() string {
	if len(t.fields) == 0 {
		return "none"
	}
	names := make([]string, len(t.fields))
	for i, f := range t.fields {
		names[i] = f.name
	}
	return strings.Join(names, ", ")
}

func readBase64(v jsondoc.Value) []byte {
	var encoded jsondoc.Value
	v.Fields(map[string]*jsondoc.Value{"base64": &encoded})
	if encoded.Kind() == jsondoc.Null {
		v.Invalid(`expected a string or {"base64": …}`)
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(encoded.Text())
	if err != nil {
		encoded.Invalid("%w", err)
	}
	return data
}

func (j *JSONReader) readOpaque(t *Type, v jsondoc.Value, dst Ref) {
	var err error
	if v.Kind() == jsondoc.String {
		err = t.unmarshalText(dst, v.Text())
	} else if data := readBase64(v); v.OK() {
		err = t.unmarshal(dst, data)
	}
	if errors.Is(err, errZone) {
		j.Lose(v, "%v", err)
	} else if err != nil {
		v.Invalid("%w", err)
	}
}

func (j *JSONReader) readMap(t *Type, v jsondoc.Value, dst Ref, depth int) {
	m := t.value(dst)
	m.Set(reflect.MakeMap(t.goType))
	add := func(k, value jsondoc.Value) {
		t.elem.CheckKind(value)
		if k.Fail(j.Budget.Spend(1, t.key.size+t.elem.size)); !k.OK() {
			return
		}
		key, elem, before := t.key.New(1), t.elem.New(1), m.Len()
		j.read(t.key, k, key, depth)
		j.read(t.elem, value, elem, depth)
		if t.key.deep && !t.key.value(key).Comparable() {
			k.Invalid("a key of this type cannot be compared")
		} else if m.SetMapIndex(t.key.value(key), t.elem.value(elem)); m.Len() == before {
			k.Invalid("this key appears twice")
		}
	}
	if v.Kind() == jsondoc.Array {
		for _, pair := range v.Items() {
			add(pair.Pair())
		}
	} else {
		for key, value := range v.Entries() {
			add(key, value)
		}
	}
	if t.checkKeys(dst) != nil {
		v.Invalid("a key appears twice")
	}
}

// readVariant reads {"Name": value}, or "Name" for the zero value.
func (j *JSONReader) readVariant(t *Type, v jsondoc.Value, dst Ref, depth int) {
	name, value, members := v, jsondoc.Value{}, 1
	if v.Kind() != jsondoc.String {
		members = 0
		for name, value = range v.Entries() {
			members++
		}
	}
	if members != 1 {
		v.Invalid(`expected one type with its value, as in {"Name": {}}; the types of %s are %s`, t.goType, t.variants)
		return
	}
	if depth > MaxDepth {
		v.Invalid("nested over %d deep", MaxDepth)
	}
	found := t.variants.named(name.Text(), true)
	if len(found) == 0 {
		j.Lose(v, unknownVariant, t.goType, name.Text(), t.variants)
		return
	} else if len(found) > 1 {
		v.Invalid("%q could be %q or %q: write more of the name", name.Text(), found[0].name, found[1].name)
	}
	variant, err := t.variants.compile(found[0])
	if v.Fail(err); v.OK() {
		v.Fail(j.Budget.Spend(1, variant.typ.size))
	}
	if v.OK() {
		held := variant.typ.New(1)
		j.read(variant.typ, value, held, depth)
		t.enclose(dst, variant, held)
	}
}

func (j *JSONReader) readFloat(t *Type, v jsondoc.Value) uint64 {
	text, size := v.Numeral(), 8*t.size
	if payload, ok := strings.CutPrefix(text, "NaN(0x"); ok && strings.HasSuffix(text, ")") {
		if bits, err := strconv.ParseUint(payload[:len(payload)-1], 16, size); err == nil && math.IsNaN(toFloat(t.kind, bits)) {
			return bits
		}
	}
	f, err := strconv.ParseFloat(text, size)
	if errors.Is(err, strconv.ErrRange) {
		j.Lose(v, "%.40s does not fit %s", text, t.goType)
	} else if err != nil {
		v.Invalid("%.40q is not a number", text)
	}
	return fromFloat(t.kind, f)
}

// readInteger is exact, also for forms such as 1.0 and 1e18.
func (j *JSONReader) readInteger(t *Type, v jsondoc.Value) uint64 {
	text := v.Numeral()
	from, bits, exact := kindInt64, uint64(0), true
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		bits = uint64(i)
	} else if f, err := strconv.ParseFloat(text, 64); err != nil && !errors.Is(err, strconv.ErrRange) {
		v.Invalid("%.40q is not a number", text)
	} else if whole := wholeNumber(text, f); whole != nil && whole.IsUint64() {
		from, bits = kindUint64, whole.Uint64()
	} else if whole != nil && whole.IsInt64() {
		bits = uint64(whole.Int64())
	} else {
		from, bits, exact = kindFloat64, math.Float64bits(f), false
	}
	bits, fits := t.convert(from, bits)
	if !fits || !exact {
		j.Lose(v, "%.40s does not fit %s", text, t.goType)
	}
	return bits
}

// wholeNumber returns the integer that text spells, or nil. near is its value
// as a float, which rules out the exponents that would be costly to expand.
func wholeNumber(text string, near float64) *big.Int {
	if digits, _, _ := strings.Cut(strings.ToLower(text), "e"); near == 0 && strings.Trim(digits, "+-0.") == "" {
		return new(big.Int)
	}
	if size := math.Abs(near); size >= 1 && size <= 1<<64 && len(text) <= 100 {
		if r, ok := new(big.Rat).SetString(text); ok && r.IsInt() {
			return r.Num()
		}
	}
	return nil
}
