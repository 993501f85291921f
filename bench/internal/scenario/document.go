package scenario

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A document is a TOML file being read. It keeps the first fault found, and its
// values answer with zeros from then on, so that a reader need check only once.
type document struct {
	file    string
	text    []byte
	offsets map[string]int // by path
	err     error
}

// A value is a place in a document, which may hold nothing.
type value struct {
	doc    *document
	data   any // as go-toml decodes it
	key    string
	path   string
	offset int
}

func readDocument(file string, text []byte) (value, error) {
	var root map[string]any
	if err := toml.Unmarshal(text, &root); err != nil {
		line := 1
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = decode.Position()
		}
		cause := printable(strings.TrimPrefix(err.Error(), "toml: "))
		if lines := bytes.Split(text, []byte("\n")); line <= len(lines) {
			cause += lookalike(lines[line-1])
		}
		return value{}, fmt.Errorf("%s:%d: not valid TOML: %s", file, line, cause)
	}
	d := &document{file: file, text: text, offsets: map[string]int{}}
	d.locate()
	return value{doc: d, data: root, key: "the file"}, nil
}

// lookalike names a character that pasting from a page or a word processor leaves
// in a line, and that neither the eye nor the parser's message reveals.
func lookalike(line []byte) string {
	switch {
	case bytes.ContainsAny(line, "\u00a0\u202f\u200b"):
		return "; the line holds a no-break or zero-width space: retype it"
	case bytes.ContainsAny(line, "\u2018\u2019\u201c\u201d"):
		return `; the line holds curly quotes: use "`
	}
	return ""
}

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

func keyPath(parent, key string) string    { return parent + "." + strconv.Quote(key) }
func itemPath(parent string, i int) string { return parent + "." + strconv.Itoa(i) }

// longestPath bounds the work of locating values. One that is nested deeper than
// any scenario's is reported at the line of its parent.
const longestPath = 512

// locate records where each key and list item first appears, which the decoder does not keep.
func (d *document) locate() {
	var p unstable.Parser
	p.Reset(d.text)
	current, lengths := "", map[string]int{}
	for p.NextExpression() {
		switch e := p.Expression(); e.Kind {
		case unstable.KeyValue:
			d.locatePair(current, e)
		case unstable.Table, unstable.ArrayTable:
			current = ""
			for keys := e.Key(); keys.Next() && len(current) < longestPath; {
				current = d.note(keyPath(current, string(keys.Node().Data)), keys.Node())
				if e.Kind == unstable.ArrayTable && keys.IsLast() {
					lengths[current]++
				}
				if n := lengths[current]; n > 0 {
					current = d.note(itemPath(current, n-1), keys.Node())
				}
			}
		}
	}
}

func (d *document) note(path string, at *unstable.Node) string {
	if _, seen := d.offsets[path]; !seen && at.Raw.Length > 0 {
		d.offsets[path] = int(at.Raw.Offset)
	}
	return path
}

func (d *document) locatePair(path string, pair *unstable.Node) {
	for keys := pair.Key(); keys.Next() && len(path) < longestPath; {
		path = d.note(keyPath(path, string(keys.Node().Data)), keys.Node())
	}
	d.locateChildren(path, pair.Value())
}

func (d *document) locateChildren(path string, parent *unstable.Node) {
	for i, children := 0, parent.Children(); children.Next() && len(path) < longestPath; i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			d.locatePair(path, child)
		} else {
			d.locateChildren(d.note(itemPath(path, i), child), child)
		}
	}
}

func (v value) child(key, path string, data any) value {
	offset, ok := v.doc.offsets[path]
	if !ok {
		offset = v.offset
	}
	return value{v.doc, data, key, path, offset}
}

func (v value) present() bool { return v.data != nil }

func (v value) failf(format string, args ...any) {
	if d := v.doc; d.err == nil {
		line := 1 + bytes.Count(d.text[:v.offset], []byte("\n"))
		d.err = fmt.Errorf("%s:%d: %s", d.file, line, printable(fmt.Sprintf(format, args...)))
	}
}

// as returns v as a T, or reports that it must be want. An absent value is the zero T.
func as[T any](v value, want string) T {
	t, ok := v.data.(T)
	if !ok && v.present() {
		v.failf("%s must be %s, not %s", v.key, want, describe(v.data))
	}
	return t
}

func describe(data any) string {
	switch data := data.(type) {
	case string:
		return fmt.Sprintf("the text %.40q", data)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return fmt.Sprint(data)
}

// fold returns the form in which keys and names are compared.
func fold(name string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(name))) }

// entries returns the values of a table in the order written.
func (v value) entries() []value {
	table := as[map[string]any](v, "a table")
	var entries []value
	for _, key := range slices.Sorted(maps.Keys(table)) {
		entries = append(entries, v.child(key, keyPath(v.path, key), table[key]))
	}
	slices.SortStableFunc(entries, func(a, b value) int { return cmp.Compare(a.offset, b.offset) })
	seen := map[string]bool{}
	for _, e := range entries {
		if seen[fold(e.key)] {
			e.failf("%q is given twice (letter case does not count)", e.key)
		}
		seen[fold(e.key)] = true
	}
	return entries
}

// field returns the value of a key of the table v.
func (v value) field(key string) value {
	for _, e := range v.entries() {
		if fold(e.key) == key {
			return e
		}
	}
	return value{doc: v.doc, key: key, offset: v.offset}
}

// allow reports any other key of the table v.
func (v value) allow(keys ...string) {
	for _, e := range v.entries() {
		if !slices.Contains(keys, fold(e.key)) {
			e.failf("unknown key %q in %s; the keys are %s", e.key, v.key, strings.Join(keys, ", "))
		}
	}
}

// need is field for a key that must be there.
func (v value) need(key string) value {
	f := v.field(key)
	if !f.present() {
		v.failf("%s has no %s", v.key, key)
	}
	return f
}

// items returns the values of a list, which messages will call each.
func (v value) items(want, each string, most int) []value {
	list := as[[]any](v, want)
	var items []value
	for i, data := range list {
		item := v.child(each, itemPath(v.path, i), data)
		if i == most {
			item.failf("%s has %d entries; the limit is %d", v.key, len(list), most)
			break
		}
		items = append(items, item)
	}
	return items
}

// number returns v, which must be from lo to hi, or zero.
func (v value) number(lo, hi float64) float64 {
	var x float64
	if n, ok := v.data.(int64); ok {
		x = float64(n)
	} else {
		x = as[float64](v, "a number")
	}
	switch {
	case !v.present():
	case x < 0:
		v.failf("%s is negative (%v); it must be from %s to %s", v.key, v.data, plain(lo), plain(hi))
	case !(x >= lo && x <= hi):
		v.failf("%s is %v; it must be from %s to %s", v.key, v.data, plain(lo), plain(hi))
	default:
		return x
	}
	return 0
}

func plain(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (v value) integer(lo, hi int) int {
	x := v.number(float64(lo), float64(hi))
	if x != math.Trunc(x) {
		v.failf("%s is %v; it must be a whole number", v.key, v.data)
	}
	return int(x)
}
