package value

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Row is one part of a value, as text.
type Row struct {
	Path     string `json:"path"`
	Text     string `json:"text"`
	Kind     Kind   `json:"kind"`
	Note     string `json:"note,omitempty"` // what the String method of an integer says
	Editable bool   `json:"editable,omitempty"`
	// From, in a row of kind More, is the element of Path with which to go on, if one can.
	From int `json:"from,omitempty"`
}

// A Sheet collects rows, up to its limits.
type Sheet struct {
	Rows        []Row
	MaxRows     int
	MaxElements int // of one array, slice or map
	// NoNotes keeps the sheet from calling any method of the values.
	NoNotes bool
}

const (
	maxDepth = 12
	// maxSorted is the size of the largest map that is listed. The entries that come
	// first can only be found by sorting them all, so a short sheet lists only a smaller map.
	maxSorted = 10_000
)

// Full reports whether the sheet takes no more rows.
func (s *Sheet) Full() bool { return len(s.Rows) > s.MaxRows }

// Put adds a row. The first that does not fit is replaced by one that says so.
func (s *Sheet) Put(row Row) {
	if len(s.Rows) == s.MaxRows {
		row = Row{Kind: More, Text: fmt.Sprintf("only the first %d rows are shown", s.MaxRows)}
	}
	if !s.Full() {
		s.Rows = append(s.Rows, row)
	}
}

// Add takes v apart into rows whose paths begin with path. If v is an array or a slice,
// they begin at its element from.
func (s *Sheet) Add(v reflect.Value, path string, from int, editable bool) {
	s.add(v, path, from, editable, 0)
}

func (s *Sheet) add(v reflect.Value, path string, from int, editable bool, depth int) {
	switch t := v.Type(); {
	case s.Full() || t.Size() == 0:
	case depth > maxDepth:
		s.Put(Row{Path: path, Kind: More, Text: "nested too deeply to show"})
	case hasFields(t):
		for i := range t.NumField() {
			if t.Field(i).Name != "_" {
				s.add(field(v, i), path+stepTo(t, i), 0, editable && mayEdit(t, i), depth+1)
			}
		}
	case t.Kind() == reflect.Array || t.Kind() == reflect.Slice:
		if t.Kind() == reflect.Slice && from == 0 {
			s.Put(Row{Path: path, Kind: Other, Text: Text(v)})
		}
		from = min(from, v.Len())
		end := from + min(v.Len()-from, s.MaxElements)
		for i := from; i < end && !s.Full(); i++ {
			s.add(v.Index(i), path+index(i), 0, editable, depth+1)
		}
		if end < v.Len() {
			s.Put(Row{Path: path, Kind: More, Text: fmt.Sprintf("%d more", v.Len()-end), From: end})
		}
	case t.Kind() == reflect.Map:
		s.Put(Row{Path: path, Kind: Other, Text: Text(v)})
		s.addEntries(v, path, depth)
	default:
		row := Row{Path: path, Kind: KindOf(t), Text: Text(v), Editable: editable && KindOf(t) != Other}
		if !s.NoNotes {
			row.Note = nameOf(v)
		}
		s.Put(row)
	}
}

func (s *Sheet) addEntries(m reflect.Value, path string, depth int) {
	shown := 0
	if m.Len() <= min(maxSorted, 40*s.MaxRows) {
		shown = min(m.Len(), s.MaxElements)
		for _, e := range entries(m)[:shown] {
			s.add(e.value, path+"["+e.key+"]", 0, false, depth+1)
		}
	}
	if shown < m.Len() {
		s.Put(Row{Path: path, Kind: More, Text: fmt.Sprintf("%d entries are not shown", m.Len()-shown)})
	}
}

type entry struct {
	key   string
	value reflect.Value
}

// entries returns copies of a map's entries, in the order of their keys' text.
func entries(m reflect.Value) (list []entry) {
	for key, value := range m.Seq2() {
		list = append(list, entry{Brief(addressable(key), 8, false), addressable(value)})
	}
	slices.SortFunc(list, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	return list
}

// nameOf returns what an integer's String method says of it, as for an enumeration or a
// Duration. The method gets a copy.
func nameOf(v reflect.Value) (name string) {
	if !v.CanInt() && !v.CanUint() {
		return ""
	}
	if stringer, ok := v.Interface().(fmt.Stringer); ok {
		defer func() { _ = recover() }() // a value that the method does not expect has no name
		return stringer.String()
	}
	return ""
}

// Brief spells the first parts of v on one line, with floats rounded if asked.
func Brief(v reflect.Value, parts int, rounded bool) string {
	sheet := Sheet{MaxRows: parts, MaxElements: parts, NoNotes: !rounded}
	sheet.Add(v, "", 0, false)
	var words []string
	for _, row := range sheet.Rows {
		text := row.Text
		switch {
		case row.Kind == More:
			text = "…"
		case row.Note != "":
			text = row.Note
		case row.Kind == Number && rounded:
			text = round(text)
		}
		if row.Path != "" && row.Kind != More {
			text = strings.TrimPrefix(row.Path, ".") + " " + text
		}
		words = append(words, text)
	}
	return strings.Join(words, ", ")
}

// round shortens the text of a number that has a fraction.
func round(text string) string {
	var x float64
	if _, err := fmt.Sscan(text, &x); err != nil || !strings.Contains(text, ".") {
		return text
	}
	return fmt.Sprintf("%.5g", x)
}
