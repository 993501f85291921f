// Package tabular turns structs into the rows of a table: it flattens a type into
// named columns, and spells their values as cells of a CSV file that read back exactly.
package tabular

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/internal/base/fieldtag"
)

// MaxColumns is the most columns that a type may have, which is also the most that
// common spreadsheets open.
const MaxColumns = 16384

// A Kind says what a column holds.
type Kind uint8

// The kinds of column. The width of a number is that of [Column.Type].
const (
	Bool Kind = iota
	Int
	Uint
	Float
	String
	Marshaled // text that the type's MarshalText method gives, such as an entity or a time
)

// A Column is one number, bool or text within a row.
type Column struct {
	Name   string
	Kind   Kind
	Type   reflect.Type
	Offset uintptr // from the start of the row
}

// Columns flattens t, in the order of its fields. A column's name joins the names that
// lead to it with underscores, beginning with prefix unless that is empty: Home_X for
// a nested struct, and Stock_0 for an array. An embedded struct adds no name.
//
// The field tag `column:"name"` replaces a field's name. Fields are left out if they
// are named _, tagged `column:"-"`, or kept out of checkpoints by a tag. The error names a
// field that has no fixed set of cells, such as a slice, or two columns with one name.
func Columns(t reflect.Type, prefix string) ([]Column, error) {
	columns, err := flatten(nil, Column{Name: prefix, Type: t}, t.String())
	if err != nil {
		return nil, err
	}
	return columns, Distinct(columns)
}

// Distinct returns an error if two columns have one name. Letter case does not tell
// names apart, since databases ignore it.
func Distinct(columns []Column) error {
	seen := make(map[string]bool, len(columns))
	for _, c := range columns {
		name := strings.ToLower(c.Name)
		if seen[name] {
			return fmt.Errorf("two columns are named %s: rename one with the field tag `column:\"name\"`", c.Name)
		}
		seen[name] = true
	}
	return nil
}

// flatten appends the columns within part. path is how Go spells part, for errors.
func flatten(columns []Column, part Column, path string) (_ []Column, err error) {
	if kind, ok := kindOf(part.Type); ok {
		if len(columns) == MaxColumns {
			return nil, fmt.Errorf("%s is past the limit of %d columns: leave it out with the field tag `column:\"-\"`", path, MaxColumns)
		}
		part.Kind = kind
		return append(columns, part), nil
	}
	switch t := part.Type; t.Kind() {
	case reflect.Array:
		for i := 0; i < t.Len() && t.Size() > 0 && err == nil; i++ {
			index := strconv.Itoa(i)
			columns, err = flatten(columns, part.inner(index, t.Elem(), uintptr(i)*t.Elem().Size()), path+"["+index+"]")
		}
	case reflect.Struct:
		for i := 0; i < t.NumField() && err == nil; i++ {
			field := t.Field(i)
			if name, ok := nameOf(field); ok {
				columns, err = flatten(columns, part.inner(name, field.Type, field.Offset), path+"."+field.Name)
			}
		}
	default:
		err = fmt.Errorf("%s is a %s, which does not fit in a cell: use numbers, bools, strings, arrays, structs "+
			"and types with a MarshalText method, or leave it out with the field tag `column:\"-\"`", path, t)
	}
	return columns, err
}

// inner returns the field or element of c that lies at offset.
func (c Column) inner(name string, t reflect.Type, offset uintptr) Column {
	if c.Name != "" && name != "" {
		c.Name += "_"
	}
	c.Name += name
	c.Type = t
	c.Offset += offset
	return c
}

// nameOf returns what field adds to the names of its columns, and whether it has any.
func nameOf(field reflect.StructField) (string, bool) {
	_, saved := fieldtag.Name(field)
	switch tag := field.Tag.Get("column"); {
	case tag == "-" || field.Name == "_" || !saved:
		return "", false
	case tag != "":
		return tag, true
	case field.Anonymous && field.Type.Kind() == reflect.Struct && !marshals(field.Type):
		return "", true
	}
	return field.Name, true
}

// kindOf returns the kind of a type that fills one cell.
func kindOf(t reflect.Type) (Kind, bool) {
	switch k := t.Kind(); {
	case marshals(t):
		return Marshaled, true
	case k == reflect.Bool:
		return Bool, true
	case k == reflect.String:
		return String, true
	case k >= reflect.Int && k <= reflect.Int64:
		return Int, true
	case k >= reflect.Uint && k <= reflect.Uintptr:
		return Uint, true
	case k == reflect.Float32 || k == reflect.Float64:
		return Float, true
	}
	return 0, false
}

// marshals reports whether t has a MarshalText method that speaks for all of it. One that
// a struct may have inherited from an embedded field would leave out the other fields.
func marshals(t reflect.Type) bool {
	marshaler := reflect.TypeFor[encoding.TextMarshaler]()
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous && (field.Type.Implements(marshaler) || reflect.PointerTo(field.Type).Implements(marshaler)) {
				return false
			}
		}
	}
	return reflect.PointerTo(t).Implements(marshaler)
}

// Of returns the column's value within row, which points to a value of the type that was
// given to [Columns]. The result can be set, even if its field is not exported.
func (c *Column) Of(row reflect.Value) reflect.Value {
	// Safety: Columns found a value of c.Type at this offset in the type that row points to.
	return reflect.NewAt(c.Type, unsafe.Add(row.UnsafePointer(), c.Offset)).Elem()
}
