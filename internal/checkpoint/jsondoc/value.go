package jsondoc

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Kind is one of JSON's kinds of value, worded for an error.
type Kind string

// The kinds.
const (
	Null   Kind = "null"
	Bool   Kind = "true or false"
	Number Kind = "a number"
	String Kind = "a string"
	Array  Kind = "an array"
	Object Kind = "an object"
)

// Value is a place in a document. The zero Value stands for one left out, and
// reads as null. A method that needs one kind takes null for the empty value
// of that kind, and fails on any other.
type Value struct {
	doc *document
	at  int
}

// Kind returns what v is.
func (v Value) Kind() Kind {
	if !v.OK() {
		return Null
	}
	switch v.doc.text[v.at] {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Size returns the length in bytes of v's whole document.
func (v Value) Size() int { return len(v.doc.text) }

func (v Value) is(want Kind) bool {
	got := v.Kind()
	if got != want && got != Null {
		v.Invalid("expected %s, found %s", want, got)
	}
	return got == want
}

// Expect fails unless v is null or of the given kind.
func (v Value) Expect(want Kind) { v.is(want) }

// Bool returns whether v is true.
func (v Value) Bool() bool { return v.is(Bool) && v.doc.text[v.at] == 't' }

// Text returns the string v.
func (v Value) Text() string {
	if !v.is(String) {
		return ""
	}
	quoted := v.doc.text[v.at:v.end()]
	if !bytes.ContainsRune(quoted, '\\') {
		return string(quoted[1 : len(quoted)-1])
	}
	var s string
	_ = json.Unmarshal(quoted, &s) // Parse has checked it
	return s
}

// Numeral returns a number as it is written, or the contents of a string.
func (v Value) Numeral() string {
	if v.Kind() == String {
		return v.Text()
	}
	if !v.is(Number) {
		return ""
	}
	return string(v.doc.text[v.at:v.end()])
}

// children yields the values inside v, in which names count as values.
func (v Value) children(of Kind, yield func(int, Value) bool) {
	if !v.is(of) {
		return
	}
	d := v.doc
	at := d.skipSpace(v.at + 1)
	for i := 0; d.text[at] != ']' && d.text[at] != '}'; i++ {
		child := Value{d, at}
		if !yield(i, child) || d.err != nil {
			return
		}
		if at = d.skipSpace(child.end()); d.text[at] == ',' || d.text[at] == ':' {
			at = d.skipSpace(at + 1)
		}
	}
	d.walked, d.walkedEnd = v.at, at+1
}

// Items yields the elements of the array v, until the document has an error.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) { v.children(Array, yield) }
}

// Len returns the number of elements of the array v.
func (v Value) Len() (n int) {
	for range v.Items() {
		n++
	}
	return n
}

// Pair returns the two elements of the array v.
func (v Value) Pair() (first, second Value) {
	if v.Len() != 2 {
		v.Invalid("expected an array of two values")
	}
	for _, item := range v.Items() {
		first, second = second, item
	}
	return first, second
}

// Entries yields each name, as a string Value, and value of the object v.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		var name Value
		v.children(Object, func(i int, child Value) bool {
			if i%2 == 0 {
				name = child
				return true
			}
			return yield(name, child)
		})
	}
}

// Members yields each name and value of the object v. A name given twice is an error.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		seen := map[string]bool{}
		for key, value := range v.Entries() {
			name := key.Text()
			if seen[name] {
				value.Invalid("%q appears twice", name)
				return
			}
			if seen[name] = true; !yield(name, value) {
				return
			}
		}
	}
}

// Fields stores each member of the object v under its name. Any other name is an error.
func (v Value) Fields(into map[string]*Value) {
	for name, value := range v.Members() {
		if dst := into[name]; dst != nil {
			*dst = value
		} else {
			value.Invalid("unknown key %q; the keys here are %s", name, strings.Join(slices.Sorted(maps.Keys(into)), ", "))
		}
	}
}

func (d *document) skipSpace(at int) int {
	for at < len(d.text) && (d.text[at] == ' ' || d.text[at] == '\n' || d.text[at] == '\r' || d.text[at] == '\t') {
		at++
	}
	return at
}

// end returns the offset after v.
func (v Value) end() int {
	text := v.doc.text
	switch text[v.at] {
	case '"':
		return stringEnd(text, v.at)
	case '[', '{':
		if v.at == v.doc.walked && v.doc.walkedEnd > 0 {
			return v.doc.walkedEnd
		}
	default:
		return v.at + bytes.IndexAny(text[v.at:], ",]} \t\r\n")
	}
	for at, depth := v.at, 0; ; at++ {
		switch text[at] {
		case '"':
			at = stringEnd(text, at) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
}

// stringEnd returns the offset after the string that opens at start.
func stringEnd(text []byte, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}
