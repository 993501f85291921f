package scenario

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

// A value is a place in a document, which may hold nothing.
type value struct {
	doc    *document
	data   any // as go-toml decodes it
	key    string
	path   string
	offset int
	// also holds the same list of tables under other spellings, as [[Kind]] beside [[kind]].
	also []value
}

func (v value) child(key, path string, data any) value {
	offset, ok := v.doc.offsets[path]
	if !ok {
		offset = v.offset
	}
	return value{doc: v.doc, data: data, key: key, path: path, offset: offset}
}

func (v value) present() bool { return v.data != nil }

func (v value) isTable() bool {
	_, ok := v.data.(map[string]any)
	return ok
}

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

func asWritten(a, b value) int { return cmp.Compare(a.offset, b.offset) }

// entries returns the values of a table in the order written.
func (v value) entries() []value {
	table := as[map[string]any](v, "a table")
	var entries []value
	for _, key := range slices.Sorted(maps.Keys(table)) {
		entries = append(entries, v.child(key, keyPath(v.path, key), table[key]))
	}
	slices.SortStableFunc(entries, asWritten)
	var distinct []value
	seen := map[string]int{}
	for _, e := range entries {
		switch i, again := seen[fold(e.key)]; {
		case !again:
			seen[fold(e.key)], distinct = len(distinct), append(distinct, e)
		case e.listsTables() && distinct[i].listsTables():
			distinct[i].also = append(distinct[i].also, e)
		default:
			e.failf("%q is given twice (letter case does not count)", e.key)
		}
	}
	return distinct
}

func (v value) listsTables() bool {
	list, _ := v.data.([]any)
	if len(list) == 0 {
		return false
	}
	_, ok := list[0].(map[string]any)
	return ok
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
			e.failf("unknown key %q in %s%s; the keys are %s", e.key, v.key, usage.Hint(e.key, keys), strings.Join(keys, ", "))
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
	var items []value
	for _, list := range append([]value{v}, v.also...) {
		for i, data := range as[[]any](list, want) {
			items = append(items, list.child(each, itemPath(list.path, i), data))
		}
	}
	if v.also != nil {
		slices.SortStableFunc(items, asWritten)
	}
	if len(items) > most {
		items[most].failf("%s has %d entries; the limit is %d", v.key, len(items), most)
		return items[:most]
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

// pointGrouped matches a number such as 100.000, which is a hundred thousand in much of the world.
var pointGrouped = regexp.MustCompile(`^\+?[1-9]\d{0,2}\.\d{3}$`)

func (v value) integer(lo, hi int) int {
	if written := v.doc.floats[v.path]; pointGrouped.MatchString(written) {
		if grouped, _ := strconv.Atoi(strings.Replace(written, ".", "", 1)); grouped <= hi {
			v.failf("%s is %s, where the point could group digits or begin a fraction: write %d, or a whole number with no point", v.key, written, grouped)
		}
	}
	x := v.number(float64(lo), float64(hi))
	if x != math.Trunc(x) {
		v.failf("%s is %v; it must be a whole number", v.key, v.data)
	}
	return int(x)
}
