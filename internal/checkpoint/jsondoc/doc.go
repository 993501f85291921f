// Package jsondoc walks a JSON document in place and reports faults by line and path.
//
// Parse checks the syntax once. A Value is then just an offset into
// valid text, so a document costs its own bytes and can be read in any order.
// A document keeps its first error; after it, every Value reads as null.
package jsondoc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

type document struct {
	text []byte
	err  error
	// The span of the array or object that was last walked to its end. Its parent asks
	// for that end next, and scanning for it at each level would be quadratic in the depth.
	walked, walkedEnd int
}

// Parse returns the object that text holds. It accepts UTF-8 and UTF-16, with or
// without a byte-order mark. The bare NaN and Infinity that Python writes read as strings.
func Parse(text []byte) (Value, error) {
	d := &document{text: quoteNonFinite(toUTF8(text))}
	root := Value{d, d.skipSpace(0)}
	switch {
	case root.at == len(d.text):
		return Value{}, fmt.Errorf("%w: it is empty", wire.ErrTruncated)
	case bytes.IndexByte(d.text[:min(len(d.text), 4)], 0) >= 0:
		return Value{}, fmt.Errorf("%w: it is binary, UTF-32, or UTF-16 with a byte missing; save JSON as UTF-8", wire.ErrForeign)
	case strings.IndexByte("/#`", d.text[root.at]) >= 0:
		return Value{}, fmt.Errorf("%w: it begins with %.12q: remove any comment or Markdown fence around the JSON", wire.ErrForeign, d.text[root.at:])
	case d.text[root.at] != '{':
		return Value{}, fmt.Errorf("%w: a JSON world begins with {, and this begins with %.12q", wire.ErrForeign, d.text[root.at:])
	case !utf8.Valid(d.text):
		at := 0
		for r, n := rune(0), 0; r != utf8.RuneError || n > 1; r, n = utf8.DecodeRune(d.text[at:]) {
			at += n
		}
		Value{d, at}.Invalid("the text is not UTF-8; save it in that encoding")
	default:
		d.checkSyntax()
	}
	return root, d.err
}

// toUTF8 takes text for UTF-16 if it has that byte-order mark, or if one of its first
// two bytes is zero: JSON begins with an ASCII character, and in UTF-8 never holds a zero.
func toUTF8(text []byte) []byte {
	var order binary.ByteOrder
	switch {
	case len(text) < 2 || len(text)%2 != 0:
	case text[0] == 0xff && text[1] == 0xfe, text[0] != 0 && text[1] == 0:
		order = binary.LittleEndian
	case text[0] == 0xfe && text[1] == 0xff, text[0] == 0 && text[1] != 0:
		order = binary.BigEndian
	}
	if order != nil {
		units := make([]uint16, len(text)/2)
		for i := range units {
			units[i] = order.Uint16(text[2*i:])
		}
		text = []byte(string(utf16.Decode(units)))
	}
	return bytes.TrimPrefix(text, []byte("\ufeff"))
}

func quoteNonFinite(text []byte) []byte {
	var out []byte
	copied := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = stringEnd(text, at) - 1
		case 'N', 'I', '-':
			for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
				if bytes.HasPrefix(text[at:], []byte(word)) {
					out = AppendString(append(out, text[copied:at]...), word)
					copied = at + len(word)
					at = copied - 1
					break
				}
			}
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// Err returns the first error of v's document.
func (v Value) Err() error { return v.doc.err }

// OK reports whether v is present and its document has no error.
func (v Value) OK() bool { return v.doc != nil && v.doc.err == nil }

// Fail records err as having happened at v, unless it is nil or there is an error already.
func (v Value) Fail(err error) {
	if err != nil && v.OK() {
		before := v.doc.text[:v.at]
		line := 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
		v.doc.err = fmt.Errorf("line %d, at %s: %w", line, pathAfter(before), err)
	}
}

// Invalid fails at v with a wire.ErrCorrupt that gives the reason.
func (v Value) Invalid(format string, args ...any) {
	if v.OK() {
		v.Fail(fmt.Errorf("%w: %w", wire.ErrCorrupt, fmt.Errorf(format, args...)))
	}
}

// pathAfter returns the path of the value that follows a prefix of a document.
func pathAfter(prefix []byte) string {
	type level struct {
		object bool
		index  int
		name   []byte // quoted; nil until the member's name is known
	}
	var open []level
	for i := 0; i < len(prefix); i++ {
		top := len(open) - 1
		switch c := prefix[i]; {
		case c == '{' || c == '[':
			open = append(open, level{object: c == '{'})
		case top < 0:
		case c == '}' || c == ']':
			open = open[:top]
		case c == ',':
			open[top].index++
			open[top].name = nil
		case c == '"':
			end := stringEnd(prefix, i)
			if open[top].name == nil {
				open[top].name = prefix[i:end]
			}
			i = end - 1
		}
	}
	const maxLevels = 16
	path := "$"
	for i, l := range open {
		name := strings.Trim(string(l.name), `"`)
		switch {
		case i == maxLevels:
			return path + "…"
		case !l.object:
			path += "[" + strconv.Itoa(l.index) + "]"
		case l.name == nil:
		case name == "" || strings.ContainsAny(name, `./[] \`):
			path += "[" + string(l.name) + "]"
		default:
			path += "." + name
		}
	}
	return path
}

// AppendString appends s as a JSON string.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ' || r == '<' || r == 0x7f || r == '\u2028' || r == '\u2029':
			dst = fmt.Appendf(dst, `\u%04x`, r) // < so that the text cannot close a script element
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
