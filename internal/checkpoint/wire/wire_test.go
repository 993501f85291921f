package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	farm "github.com/dgryski/go-farm"
)

func file(fill func(w *Writer)) []byte {
	var buf bytes.Buffer
	w := NewWriter(&buf, Version)
	w.Section("TEST", func() { fill(w) })
	return buf.Bytes()
}

func parse(data []byte, read func(r *Reader)) error {
	r := NewReader(bytes.NewReader(data))
	r.Section("TEST", func() { read(r) })
	return r.Err()
}

func TestValuesCrossFrameEdges(t *testing.T) {
	long := strings.Repeat("long text ", FrameSize/4)
	for pad := FrameSize - 20; pad <= FrameSize+1; pad++ {
		data := file(func(w *Writer) {
			w.Bytes(make([]byte, pad))
			w.Uint(0x0102030405060708, 8)
			w.Count(math.MaxInt32)
			w.Text("abc")
			w.Text("")
			w.Text(long)
		})
		err := parse(data, func(r *Reader) {
			r.Skip(pad)
			if r.Uint(8) != 0x0102030405060708 || r.Count() != math.MaxInt32 || r.Text() != "abc" || r.Text() != "" || r.Text() != long {
				t.Errorf("after %d bytes, the values differ", pad)
			}
		})
		if err != nil {
			t.Fatalf("after %d bytes: %v", pad, err)
		}
	}
}

func TestReaderLeavesWhatFollows(t *testing.T) {
	for _, size := range []int{0, 5, FrameSize} {
		src := bytes.NewReader(append(file(func(w *Writer) { w.Bytes(make([]byte, size)) }), "next"...))
		r := NewReader(iotest.HalfReader(src))
		r.Section("TEST", func() { r.Skip(size) })
		if r.Err() != nil || src.Len() != 4 {
			t.Errorf("%d bytes: error %v, %d bytes left", size, r.Err(), src.Len())
		}
	}
}

func TestSwappedFramesAreRefused(t *testing.T) {
	data := file(func(w *Writer) { w.Bytes(append(make([]byte, FrameSize), bytes.Repeat([]byte{1}, FrameSize)...)) })
	const start, size = 16, frameHead + FrameSize + sumSize
	first := bytes.Clone(data[start:][:size])
	copy(data[start:], data[start+size:][:size])
	copy(data[start+size:], first)
	if err := parse(data, func(r *Reader) { r.Skip(2 * FrameSize) }); !errors.Is(err, ErrCorrupt) {
		t.Fatal(err)
	}
}

func TestEachFaultHasItsError(t *testing.T) {
	good := file(func(w *Writer) { w.Count(7) })
	newer := bytes.Clone(good)
	newer[8]++
	binary.LittleEndian.PutUint32(newer[12:], checksum(0, newer[:12]))
	damaged := bytes.Clone(good)
	damaged[8]++
	count := func(r *Reader) { r.Count() }
	for text, c := range map[string]struct {
		data []byte
		read func(*Reader)
		want error
	}{
		"after 0 bytes":  {nil, count, ErrTruncated},
		"after 27 bytes": {good[:27], count, ErrTruncated},
		`"PK"`:           {[]byte("PK"), count, ErrForeign},
		"ImportJSON":     {[]byte(` {"entities": []}`), count, ErrForeign},
		"version 4":      {newer, count, ErrVersion},
		"header":         {damaged, count, ErrCorrupt},
		"left over":      {good, func(*Reader) {}, ErrCorrupt},
		"too soon":       {good, func(r *Reader) { r.Text() }, ErrCorrupt},
		"thing 7":        {good, func(r *Reader) { r.Index(7, "thing") }, ErrCorrupt},
		"too large":      {file(func(w *Writer) { w.Bytes(bytes.Repeat([]byte{0xff}, 10)) }), count, ErrCorrupt},
	} {
		if err := parse(c.data, c.read); !errors.Is(err, c.want) || !strings.Contains(err.Error(), text) {
			t.Errorf("want %v with %q, got %v", c.want, text, err)
		}
	}
}

type shortWriter struct{}

func (shortWriter) Write(p []byte) (int, error) { return len(p) - 1, nil }

func TestShortWriteIsAnError(t *testing.T) {
	w := NewWriter(shortWriter{}, Version)
	w.Section("TEST", func() { w.Bytes(make([]byte, 3*FrameSize)) })
	w.Section("MORE", func() { t.Error("a section was filled after an error") })
	if !errors.Is(w.Err(), io.ErrShortWrite) {
		t.Fatal(w.Err())
	}
}

func TestHashFollowsTheSpecification(t *testing.T) {
	data := bytes.Repeat([]byte("0123456789"), FrameSize/8)
	var want uint64
	for _, payload := range [][]byte{data[:FrameSize], data[FrameSize:], nil} {
		want = farm.Fingerprint64(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, want), farm.Fingerprint64(payload)))
	}
	for _, piece := range []int{7, 4096, len(data)} {
		w := NewHasher()
		w.Section("TEST", func() {
			for rest := data; len(rest) > 0; {
				rest = rest[copy(w.Space(min(piece, len(rest))), rest):]
			}
		})
		w.Section("NONE", func() {})
		if w.Hash() != want {
			t.Errorf("in pieces of %d: %x, want %x", piece, w.Hash(), want)
		}
	}
}
