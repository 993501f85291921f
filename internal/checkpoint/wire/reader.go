package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
)

// Reader decodes a checkpoint. It hands out only bytes whose checksum it has
// verified, holds one frame, and never reads past the section it is asked for.
// After an error every number reads as zero.
type Reader struct {
	src    io.Reader
	frame  []byte
	rest   []byte // the unread part of the frame's payload
	last   bool   // the frame ends its section
	tag    string
	sum    uint32
	offset int64 // bytes taken from src
	err    error

	repeated []*string // the section's repeated texts

	Version int     // of the file
	Budget  *Budget // nil for no limit
}

// NewReader reads and checks the header. Err reports a failure.
func NewReader(src io.Reader) *Reader {
	r := &Reader{src: src}
	head := make([]byte, len(magic)+4+sumSize)
	r.fill(head)
	if got := string(head[:min(int(r.offset), len(magic))]); !strings.HasPrefix(magic, got) {
		r.err = fmt.Errorf("%w: it begins with %q", ErrForeign, got)
		if strings.HasPrefix(strings.TrimLeft(got, "\ufeff \t\r\n"), "{") {
			r.err = fmt.Errorf("%w; read JSON with ImportJSON", r.err)
		}
	}
	r.sum = checksum(0, head[:len(magic)+4])
	switch version := binary.LittleEndian.Uint32(head[len(magic):]); {
	case r.sum != binary.LittleEndian.Uint32(head[len(magic)+4:]) || version == 0:
		r.Corrupt("the header is damaged")
	case version > Version:
		r.Fail(fmt.Errorf("%w: it has version %d and this program reads up to %d", ErrVersion, version, Version))
	default:
		r.Version = int(version)
	}
	return r
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail records err, unless it is nil or there is an error already.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.rest = err, nil
	}
}

// Corrupt fails with an ErrCorrupt that gives the reason.
func (r *Reader) Corrupt(format string, args ...any) {
	if r.err == nil {
		r.Fail(fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...)))
	}
}

func (r *Reader) fill(p []byte) bool {
	n, err := io.ReadFull(r.src, p)
	r.offset += int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w: it ends after %d bytes", ErrTruncated, r.offset)
	}
	r.Fail(err)
	return err == nil
}

// Section reads the next section, which must have this tag. parse must take
// exactly its bytes.
func (r *Reader) Section(tag string, parse func()) {
	if r.err != nil {
		return
	}
	r.tag, r.last, r.repeated = tag, false, nil
	parse()
	if len(r.Peek()) > 0 {
		r.Corrupt("section %s has bytes left over", tag)
	}
}

// Peek returns the bytes that are at hand, which are none only after an error
// or at the end of the section. Advance consumes them.
func (r *Reader) Peek() []byte {
	if len(r.rest) == 0 && !r.last && r.err == nil {
		r.nextFrame()
	}
	return r.rest
}

// Advance consumes n of the bytes that Peek returned.
func (r *Reader) Advance(n int) { r.rest = r.rest[n:] }

func (r *Reader) nextFrame() {
	start := r.offset
	if r.frame == nil {
		r.frame = make([]byte, 512)
	}
	head := r.frame[:frameHead]
	if !r.fill(head) {
		return
	}
	size := binary.LittleEndian.Uint32(head[4:])
	if string(head[:4]) != r.tag || size > FrameSize {
		r.Corrupt("no frame of section %s at byte %d", r.tag, start)
		return
	}
	r.sum = checksum(r.sum, head)
	if need := int(size) + sumSize; need > len(r.frame) {
		r.frame = make([]byte, need)
	}
	if !r.fill(r.frame[:size+sumSize]) {
		return
	}
	r.sum = checksum(r.sum, r.frame[:size])
	if r.sum != binary.LittleEndian.Uint32(r.frame[size:]) {
		r.Corrupt("wrong checksum in section %s, between bytes %d and %d", r.tag, start, r.offset)
		return
	}
	r.rest, r.last = r.frame[:size], size < FrameSize
}

// take consumes between 1 and n bytes, or fails and returns none.
func (r *Reader) take(n int) []byte {
	p := r.Peek()
	if len(p) == 0 {
		r.Corrupt("section %s ends too soon", r.tag)
	}
	p = p[:min(n, len(p))]
	r.Advance(len(p))
	return p
}

// Bytes fills p.
func (r *Reader) Bytes(p []byte) {
	for len(p) > 0 && r.err == nil {
		p = p[copy(p, r.take(len(p))):]
	}
}

// Skip discards n bytes.
func (r *Reader) Skip(n int) {
	for n > 0 && r.err == nil {
		n -= len(r.take(n))
	}
}

// Blob returns the next n bytes, valid until the next call. It allocates only
// for bytes that have arrived.
func (r *Reader) Blob(n int) []byte {
	if n <= len(r.Peek()) {
		return r.take(n)
	}
	var p []byte
	for len(p) < n && r.err == nil {
		p = append(p, r.take(n-len(p))...)
	}
	return p
}

// Text reads what Writer.Text wrote.
func (r *Reader) Text() string {
	if n := r.Count(); n > 0 {
		return string(r.Blob(n))
	}
	return ""
}

// Uint reads a little-endian number of size bytes.
func (r *Reader) Uint(size int) uint64 {
	var b [8]byte
	if r.Bytes(b[:size]); r.err != nil {
		return 0
	}
	return binary.LittleEndian.Uint64(b[:])
}

// Count reads a varint that fits an int. The caller must not allocate by it.
func (r *Reader) Count() int {
	var n uint64
	for shift := 0; shift < 63; shift += 7 {
		b := r.Uint(1)
		n |= b & 0x7f << shift
		if n > math.MaxInt || r.err != nil {
			break
		}
		if b < 0x80 {
			return int(n)
		}
	}
	r.Corrupt("a count in section %s is too large for this machine", r.tag)
	return 0
}

// Index reads a count that must be below limit.
func (r *Reader) Index(limit int, what string) (int, bool) {
	i := r.Count()
	if i >= limit {
		r.Corrupt("%s %d in section %s is out of range", what, i, r.tag)
	}
	return i, r.err == nil
}

// Flag reads what Writer.Flag wrote.
func (r *Reader) Flag() bool {
	b := r.Uint(1)
	if b > 1 {
		r.Corrupt("a flag holds %d", b)
	}
	return b == 1
}
