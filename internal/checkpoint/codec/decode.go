package codec

import (
	"errors"
	"reflect"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// maxCalls bounds the decoder's own recursion, which for dropped data follows
// the file's schema and not a Go type.
const maxCalls = (MaxDepth + 1) * maxTypeDepth

// nesting counts the slices, maps and interfaces, and the types of any kind, around a value.
type nesting struct{ containers, calls int }

// Decode reads n values into dst, which holds zero values; dst is not used if
// the decoder discards. A failure is left in r.
func (d *Decoder) Decode(r *wire.Reader, dst Ref, n int) { d.decode(r, dst, n, nesting{}) }

func (d *Decoder) decode(r *wire.Reader, dst Ref, n int, depth nesting) {
	if d.from.empty || n == 0 {
		return
	}
	if d.bulk && d.to.dense() && d.to.flat.bools == nil {
		r.Bytes(dst.bytes(n * d.to.size))
		return
	}
	for i := 0; i < n && r.Err() == nil; {
		at := dst
		if d.to != nil {
			at = d.to.Index(dst, i)
		}
		done := 0
		if d.bulk {
			done = d.decodeBatch(r, at, n-i)
		}
		if done == 0 {
			d.decodeOne(r, at, depth)
			done = 1
		}
		i += done
	}
}

// decodeBatch reads up to n values that lie whole in the current frame, and returns how many.
func (d *Decoder) decodeBatch(r *wire.Reader, dst Ref, n int) int {
	l, file := &d.to.flat, r.Peek()
	n = min(n, min(len(file), batchSize)/l.size)
	if file = file[:n*l.size]; n == 0 || !l.validBools(file) {
		return 0
	}
	r.Advance(len(file))
	mem := dst.bytes(n * d.to.size)
	if d.to.dense() {
		copy(mem, file)
		return n
	}
	for _, run := range l.runs {
		copyStrided(mem[run.offset:], d.to.size, file, l.size, run.size, n)
		file = file[run.size:]
	}
	return n
}

func (d *Decoder) decodeOne(r *wire.Reader, dst Ref, depth nesting) {
	if depth.calls++; depth.calls > maxCalls || depth.containers > MaxDepth {
		r.Corrupt("%s is nested over %d deep", d.place, MaxDepth)
		return
	}
	switch d.from.kind {
	case kindString:
		if d.to == nil {
			r.Skip(r.Count())
		} else {
			*dst.text() = r.Text()
		}
	case kindOpaque:
		d.decodeOpaque(r, dst)
	case kindArray:
		n := d.from.len
		if d.dropped != nil {
			n = d.to.len
		}
		d.elem.decode(r, dst, n, depth)
		if d.dropped != nil {
			d.dropped.decode(r, Ref{}, d.from.len-n, depth)
		}
	case kindStruct:
		for _, f := range d.fields {
			f.decode(r, dst.plus(f.offset), 1, depth)
		}
	case kindSlice:
		depth.containers++
		d.decodeSlice(r, dst, depth)
	case kindMap:
		depth.containers++
		d.decodeMap(r, dst, depth)
	case kindInterface:
		depth.containers++
		d.decodeVariant(r, dst, depth)
	default:
		d.decodeScalar(r, dst)
	}
}

func (d *Decoder) decodeScalar(r *wire.Reader, dst Ref) {
	from := d.from.kind
	bits := r.Uint(from.width())
	if from.signed() {
		bits = extend(bits, from.width())
	}
	switch {
	case from == kindBool && bits > 1:
		r.Corrupt("%s is a bool and holds %d", d.place, bits)
	case d.to == nil:
	case from.number():
		// Even a widening can fail: an int has 64 bits in a file and may have 32 here.
		converted, fits := d.to.convert(from, bits)
		if !fits && !d.lossy {
			r.Fail(Loss("%s holds a number too large for %s on this machine", d.place, d.to.goType))
		}
		d.to.setBits(dst, converted)
	default:
		d.to.setBits(dst, bits)
	}
}

func (d *Decoder) decodeOpaque(r *wire.Reader, dst Ref) {
	n := r.Count() - 1
	if n < 0 || d.to == nil {
		r.Skip(n)
		return
	}
	var data []byte
	if n > 0 {
		data = r.Blob(n)
	}
	if r.Err() != nil {
		return
	}
	switch err := d.to.unmarshal(dst, data); {
	case err == nil:
	case !errors.Is(err, errZone):
		r.Corrupt("%s: %w", d.place, err)
	case !d.lossy:
		r.Fail(Loss("%s: %v", d.place, err))
	}
}

func (d *Decoder) decodeSlice(r *wire.Reader, dst Ref, depth nesting) {
	n := r.Count() - 1
	if d.from.elem.empty {
		r.Skip(n)
	}
	if n < 0 || r.Err() != nil {
		return
	}
	if d.to == nil {
		d.elem.decode(r, Ref{}, n, depth)
		return
	}
	// The length is only a claim: the slice doubles as its elements arrive.
	elem, s := d.to.elem, d.to.value(dst)
	step := max(1, 256/max(1, elem.size))
	if d.elem.bulk {
		step = max(step, len(r.Peek())/elem.flat.size)
	}
	if n == 0 {
		s.Set(reflect.MakeSlice(d.to.goType, 0, 0))
	}
	for done := 0; done < n && r.Err() == nil; done += step {
		step = min(n-done, max(step, done))
		if r.Fail(r.Budget.Spend(step, elem.size)); r.Err() != nil {
			return
		}
		s.Grow(step)
		s.SetLen(done + step)
		first, _, _ := dst.slice()
		d.elem.decode(r, elem.Index(first, done), step, depth)
	}
	// As after Restore and ImportJSON: with room to spare, the appends of two clones would meet.
	s.SetCap(s.Len())
}

func (d *Decoder) decodeMap(r *wire.Reader, dst Ref, depth nesting) {
	n := r.Count() - 1
	if n > 1 && d.from.key.empty {
		r.Corrupt("%s has one key twice", d.place)
	}
	if d.to == nil {
		for ; n > 0 && r.Err() == nil; n-- {
			d.key.decode(r, Ref{}, 1, depth)
			d.elem.decode(r, Ref{}, 1, depth)
		}
		return
	}
	if n < 0 {
		return
	}
	m := d.to.value(dst)
	m.Set(reflect.MakeMap(d.to.goType))
	key, value := d.to.key.New(1), d.to.elem.New(1)
	k, v := d.to.key.value(key), d.to.elem.value(value)
	for i := 0; i < n && r.Err() == nil; i++ {
		r.Fail(r.Budget.Spend(1, d.to.key.size+d.to.elem.size))
		k.SetZero()
		v.SetZero()
		d.key.decode(r, key, 1, depth)
		d.elem.decode(r, value, 1, depth)
		if d.to.key.deep && !k.Comparable() {
			r.Corrupt("%s has a key that cannot be compared", d.place)
		} else if m.SetMapIndex(k, v); m.Len() <= i && !d.lossy {
			r.Corrupt("%s has one key twice", d.place)
		}
	}
	if err := d.to.checkKeys(dst); err != nil {
		r.Corrupt("%s has one key twice", d.place)
	}
}

// checkKeys refuses a map that could not be saved again, because it has keys
// that Go tells apart and a file does not.
func (t *Type) checkKeys(m Ref) error {
	if k := t.key.kind; k == kindString || k == kindEntity || k.signed() || k.unsigned() {
		return nil
	}
	_, err := t.entries(m, 0)
	return err
}
