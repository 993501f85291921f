package wire

import (
	"encoding/binary"
	"io"

	farm "github.com/dgryski/go-farm"
)

// Writer encodes numbers and bytes into a file, a hash or memory. The zero
// Writer collects them in memory; the others hold about one frame.
type Writer struct {
	Purpose  Purpose
	Version3 bool // a time with its zone or an interface was written, which takes that version

	buf  []byte
	emit func(payload []byte) error
	tag  [4]byte
	hash uint64
	err  error

	repeated map[string]int // the numbers of the section's repeated texts
}

// A Purpose is what a Writer's bytes are for.
type Purpose uint8

// The purposes.
const (
	ForHash  Purpose = iota // or for comparing: what the hash does not cover is left out
	ForFile                 // nothing is left out
	ForProbe                // only to find out Version3: values that cannot set it may be skipped
)

// NewProbe returns a Writer that keeps nothing but Version3.
func NewProbe() *Writer { return &Writer{Purpose: ForProbe, emit: func([]byte) error { return nil }} }

// NewWriter starts a checkpoint of the given version on dst.
func NewWriter(dst io.Writer, version int) *Writer {
	w := &Writer{Purpose: ForFile}
	// What precedes a payload is held back to go out in one call: the last
	// checksum, then the frame's head.
	head := binary.LittleEndian.AppendUint32([]byte(magic), uint32(version))
	sum := checksum(0, head)
	head = binary.LittleEndian.AppendUint32(head, sum)
	w.emit = func(payload []byte) error {
		head = append(head, w.tag[:]...)
		head = binary.LittleEndian.AppendUint32(head, uint32(len(payload)))
		sum = checksum(checksum(sum, head[len(head)-frameHead:]), payload)
		if err := writeAll(dst, head, payload); err != nil {
			return err
		}
		head = binary.LittleEndian.AppendUint32(head[:0], sum)
		if len(payload) == FrameSize {
			return nil
		}
		err := writeAll(dst, head)
		head = head[:0]
		return err
	}
	return w
}

func writeAll(dst io.Writer, parts ...[]byte) error {
	for _, p := range parts {
		if len(p) == 0 {
			continue
		}
		if n, err := dst.Write(p); err != nil {
			return err
		} else if n < len(p) {
			return io.ErrShortWrite
		}
	}
	return nil
}

// NewHasher returns a Writer that keeps only the hash of its frames.
func NewHasher() *Writer {
	w := new(Writer)
	var link [16]byte
	w.emit = func(payload []byte) error {
		binary.LittleEndian.PutUint64(link[:], w.hash)
		binary.LittleEndian.PutUint64(link[8:], farm.Fingerprint64(payload))
		w.hash = farm.Fingerprint64(link[:])
		return nil
	}
	return w
}

// Hash returns the hash of the sections that a hasher has been given.
func (w *Writer) Hash() uint64 { return w.hash }

// Collected returns all that the zero Writer has been given.
func (w *Writer) Collected() []byte { return w.buf }

// Err returns the first error.
func (w *Writer) Err() error { return w.err }

// Fail records err, unless it is nil or there is an error already.
func (w *Writer) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Section writes what fill encodes as one section, under a tag of four bytes.
func (w *Writer) Section(tag string, fill func()) {
	if w.err != nil {
		return
	}
	copy(w.tag[:], tag)
	w.Forget()
	fill()
	w.drain()
	if w.err == nil {
		w.err = w.emit(w.buf)
	}
	w.buf = w.buf[:0]
}

// drain emits every whole frame.
func (w *Writer) drain() {
	for w.emit != nil && len(w.buf) >= FrameSize {
		if w.err == nil {
			w.err = w.emit(w.buf[:FrameSize])
		}
		w.buf = w.buf[:copy(w.buf, w.buf[FrameSize:])]
	}
}

// Space returns the next n bytes of output, which the caller must fill before
// its next call. n should be well under a frame.
func (w *Writer) Space(n int) []byte {
	w.drain()
	at := len(w.buf)
	if cap(w.buf)-at < n {
		w.buf = append(make([]byte, 0, 2*at+n+256), w.buf...)
	}
	w.buf = w.buf[:at+n]
	return w.buf[at:]
}

// Bytes writes p with no length.
func (w *Writer) Bytes(p []byte) {
	for len(p) > 0 && w.err == nil {
		p = p[copy(w.Space(min(len(p), FrameSize-len(w.buf)%FrameSize)), p):]
	}
}

// Text writes the length of s and then its bytes.
func (w *Writer) Text(s string) {
	w.Count(len(s))
	for len(s) > 0 && w.err == nil {
		s = s[copy(w.Space(min(len(s), FrameSize-len(w.buf)%FrameSize)), s):]
	}
}

// Uint writes the low size bytes of v, little-endian.
func (w *Writer) Uint(v uint64, size int) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], v)
	copy(w.Space(size), b[:])
}

// Count writes n, which is not negative, as a varint.
func (w *Writer) Count(n int) {
	var b [binary.MaxVarintLen64]byte
	size := binary.PutUvarint(b[:], uint64(n))
	copy(w.Space(size), b[:])
}

// Flag writes a byte that is 1 if set, and otherwise 0.
func (w *Writer) Flag(set bool) {
	if set {
		w.Uint(1, 1)
	} else {
		w.Uint(0, 1)
	}
}
