package column

import (
	"bytes"
	"unsafe"
)

// Copy copies the n values at src to dst. The two are the same or do not overlap.
func (t *Type) Copy(dst, src Pointer, n int) {
	if t.pointers == nil {
		copy(t.Bytes(dst, n), t.Bytes(src, n))
		return
	}
	if n*len(t.pointers) >= bulkWords {
		t.copyBulk(dst, src, n)
		return
	}
	offset := uintptr(0)
	for range n {
		for _, isPointer := range t.pointers {
			// Safety: a type with pointers is a whole number of aligned words,
			// and each is read and written as what it is.
			if isPointer {
				*(*Pointer)(unsafe.Add(dst, offset)) = *(*Pointer)(unsafe.Add(src, offset))
			} else {
				*(*uintptr)(unsafe.Add(dst, offset)) = *(*uintptr)(unsafe.Add(src, offset))
			}
			offset += wordSize
		}
	}
}

// Fill copies the value at src, which lies outside them, to the n values at dst.
func (t *Type) Fill(dst, src Pointer, n int) {
	if n == 0 || t.size == 0 {
		return
	}
	t.Copy(dst, src, 1)
	// Doubling stops at a run that stays in the first-level cache.
	run := max(2048/int(t.size), 1)
	for done := 1; done < n; {
		step := min(done, run, n-done)
		t.Copy(t.At(dst, done), dst, step)
		done += step
	}
}

// Release zeroes the n values at p if their type has pointers, so that the
// collector can free what they kept alive. Any other values are left as they
// are, at no cost.
func (t *Type) Release(p Pointer, n int) {
	if t.pointers != nil {
		t.release(p, n)
	}
}

func (t *Type) release(p Pointer, n int) {
	if n > 1 && n*len(t.pointers) >= 8*bulkWords {
		t.release(p, 1)
		t.Fill(t.At(p, 1), p, n-1)
		return
	}
	offset := uintptr(0)
	for range n {
		for _, isPointer := range t.pointers {
			// Safety: as in Copy. Lengths go too, so that a stale address
			// reads as the zero value and not as a slice with no array.
			if isPointer {
				*(*Pointer)(unsafe.Add(p, offset)) = nil
			} else {
				*(*uintptr)(unsafe.Add(p, offset)) = 0
			}
			offset += wordSize
		}
	}
}

// Equal reports whether the n values at a are the same as those at b. Numbers
// are compared bit for bit and strings by content. Pointers, slices, maps and
// interfaces are compared by identity. Padding and blank fields are ignored.
func (t *Type) Equal(a, b Pointer, n int) bool {
	if bytes.Equal(t.Bytes(a, n), t.Bytes(b, n)) {
		return true
	}
	if len(t.data) == 1 && t.data[0] == (span{0, t.size}) {
		return false
	}
	for i := range n {
		x, y := t.At(a, i), t.At(b, i)
		for _, s := range t.data {
			if !bytes.Equal(t.Bytes(x, 1)[s.start:s.end], t.Bytes(y, 1)[s.start:s.end]) {
				return false
			}
		}
		for _, offset := range t.strings {
			// Safety: scan found a string at this offset.
			if *(*string)(unsafe.Add(x, offset)) != *(*string)(unsafe.Add(y, offset)) {
				return false
			}
		}
	}
	return true
}
