package record

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

var (
	stepColumn   = tabular.Column{Name: "step", Kind: tabular.Int, Type: reflect.TypeFor[int64]()}
	entityColumn = tabular.Column{Name: "entity", Kind: tabular.Marshaled, Type: reflect.TypeFor[ecs.Entity]()}
)

// Entities adds a system, named "record " and the path, that writes a row for each entity that
// has the components of the bundle B, in iteration order. It sees what the systems added
// before it have done in the step. The path ends in .csv or .parquet.
//
// The columns are step, entity, and the fields of B, flattened: a field Pos with the fields
// X and Y gives Pos_X and Pos_Y. The field tag `column:"name"` renames a field, and
// `column:"-"` leaves it out. Entities panics if a field does not fit in cells, as a slice does
// not, or two columns have one name.
//
// The file is opened in the next step. Any trouble with it fails that step or a later one.
func Entities[B any](r *Recorder, path string, options ...Option) {
	ecs.BundleOf[B](r.world) // refuses what is not a bundle
	bundle := reflect.TypeFor[B]()
	r.add(path, options, func(t *table, sys *scheduler.System) {
		q := ecs.NewQuery(sys, t.terms...)
		rows := &t.encoder
		rows.addArray(entityColumn.Type, []tabular.Column{entityColumn})
		var components []ecs.DynamicColumn
		for field := range bundle.Fields() {
			components = append(components, ecs.DynamicOf(r.world, field.Type).Read(q))
			rows.addArray(field.Type, columnsOfComponent(bundle, field))
		}
		t.columns = rows.allColumns(bundle)
		t.encode = func() error {
			for c := range q.Chunks() {
				// Safety: each array has c.Len() values of the type that addArray was given.
				rows.arrays[0].first = unsafe.Pointer(unsafe.SliceData(c.Entities()))
				for i, component := range components {
					rows.arrays[i+1].first = component.Of(c).UnsafePointer()
				}
				if err := rows.encode(c.Len()); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// columnsOfComponent names a component's columns after its field, even if that is embedded:
// the X of a position and the X of a velocity must differ.
func columnsOfComponent(bundle reflect.Type, field reflect.StructField) []tabular.Column {
	name := cmp.Or(field.Tag.Get("column"), field.Name)
	if name == "-" {
		return nil
	}
	columns, err := tabular.Columns(field.Type, name)
	mustBeTable(bundle, err)
	return columns
}

// Resource is [Entities] for the resource R, which makes one row in each step. The columns are
// step and the fields of R. It panics if given [Where].
func Resource[R any](r *Recorder, path string, options ...Option) {
	resource := reflect.TypeFor[R]()
	r.add(path, options, func(t *table, sys *scheduler.System) {
		if len(t.terms) > 0 {
			panic(fmt.Errorf("record: Resource[%v] with Where, which selects entities: leave it out", resource))
		}
		columns, err := columnsOf(resource)
		mustBeTable(resource, err)
		rows := &t.encoder
		rows.addArray(resource, columns)
		// Safety: a resource is an array of one value, whose address never changes.
		rows.arrays[0].first = unsafe.Pointer(ecs.ReadResource[R](sys))
		t.columns = rows.allColumns(resource)
		t.encode = func() error { return rows.encode(1) }
	})
}

// columnsOf flattens the type of a whole row. If that has no fields to lend their names,
// its columns go by its own.
func columnsOf(row reflect.Type) ([]tabular.Column, error) {
	columns, err := tabular.Columns(row, "")
	switch {
	case err != nil:
		return nil, err
	case len(columns) == 0:
		return nil, fmt.Errorf("%v has no field to record", row)
	case row.Kind() == reflect.Struct && columns[0].Name != "":
		return columns, nil
	}
	name, _, _ := strings.Cut(row.Name(), "[") // without the arguments of a generic type
	return tabular.Columns(row, cmp.Or(name, "value"))
}

func mustBeTable(row reflect.Type, err error) {
	if err != nil {
		panic(fmt.Errorf("record: %v cannot be recorded: %w", row, err))
	}
}
