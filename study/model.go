package study

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/study/internal/design"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

// A model is a Study without its type parameters. Values go in and out as text, in the
// spelling of design.Spell.
type model struct {
	about   string
	space   *design.Space
	help    []string // for each parameter
	results []tabular.Column

	check  func(point []string) error
	run    func(point []string, seed uint64) (results []string, err error)
	report func(dir string, m *folder.Manifest, l *folder.Ledger) error // may be nil
}

func (s Study[P, R]) model() (*model, error) {
	parameters, err1 := columnsOf(reflect.TypeFor[P]())
	results, err2 := columnsOf(reflect.TypeFor[R]())
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	if s.Run == nil {
		return nil, errors.New("the Study has no Run function")
	}
	space, err := design.NewSpace(parameters, reflect.ValueOf(&s.Defaults))
	if err != nil {
		return nil, err
	}
	m := &model{about: s.About, space: space, results: results}
	for _, names := range [][]string{m.resultsHeader(), m.summaryHeader()} {
		if err := distinct(names); err != nil {
			return nil, err
		}
	}
	for _, c := range parameters {
		m.help = append(m.help, helpAt(reflect.TypeFor[P](), c.Offset))
	}

	parametersOf := func(point []string) (P, error) {
		p := s.Defaults
		err := design.Fill(parameters, reflect.ValueOf(&p), point)
		return p, err
	}
	m.check = func(point []string) error {
		p, err := parametersOf(point)
		if err != nil || s.Check == nil {
			return err
		}
		return s.Check(p)
	}
	m.run = func(point []string, seed uint64) ([]string, error) {
		p, _ := parametersOf(point) // check has seen it
		r, err := s.Run(p, seed)
		if err != nil {
			return nil, err
		}
		values := make([]string, len(results))
		for i := range results {
			if values[i], err = design.Spell(&results[i], reflect.ValueOf(&r)); err != nil {
				return nil, fmt.Errorf("the result %s: %w", results[i].Name, err)
			}
		}
		return values, nil
	}
	if s.Report != nil {
		m.report = func(dir string, manifest *folder.Manifest, ledger *folder.Ledger) error {
			rows, err := rowsOf[P, R](manifest, ledger, parametersOf, results)
			if err != nil {
				return err
			}
			return s.Report(dir, rows)
		}
	}
	return m, nil
}

func rowsOf[P, R any](m *folder.Manifest, l *folder.Ledger, parametersOf func([]string) (P, error), results []tabular.Column) ([]Row[P, R], error) {
	rows := make([]Row[P, R], m.Runs())
	for run := range rows {
		point, replicate := m.Locate(run)
		row, values := &rows[run], folder.Unpack(l.Values[run])
		row.Replicate, row.Seed = replicate, m.SeedOf(run)
		var err error
		if row.Parameters, err = parametersOf(point); l.States[run] == folder.Failed {
			row.Err = errors.New(values[0])
		} else if err == nil {
			err = design.Fill(results, reflect.ValueOf(&row.Results), values)
		}
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func columnsOf(t reflect.Type) ([]tabular.Column, error) {
	columns, err := tabular.Columns(t, "")
	if err != nil {
		return nil, err
	}
	if t.Kind() != reflect.Struct || len(columns) == 1 && columns[0].Name == "" {
		return nil, fmt.Errorf("parameters and results must be structs with a field for each column, and %s is not", t)
	}
	for _, c := range columns {
		if c.Kind == tabular.Marshaled && !reflect.PointerTo(c.Type).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
			return nil, fmt.Errorf("the column %s could not be read back: give %s an UnmarshalText method", c.Name, c.Type)
		}
		if strings.ContainsFunc(c.Name, unicode.IsControl) {
			return nil, fmt.Errorf("the name of the column %q has a control character", c.Name)
		}
	}
	return columns, nil
}

func distinct(names []string) error {
	columns := make([]tabular.Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return tabular.Distinct(columns)
}

// helpAt returns the help tag of the innermost field of t that has one and holds the byte at offset.
func helpAt(t reflect.Type, offset uintptr) (help string) {
	for t.Kind() == reflect.Struct {
		fields := slices.Collect(t.Fields())
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Offset <= offset && offset < f.Offset+f.Type.Size() })
		if i < 0 {
			break
		}
		if text, ok := fields[i].Tag.Lookup("help"); ok {
			help = text
		}
		t, offset = fields[i].Type, offset-fields[i].Offset
	}
	return help
}

// stored returns columns as study.json lists them. The width of an integer is left out,
// since that of an int differs between machines.
func stored(columns []tabular.Column) []folder.Column {
	list := make([]folder.Column, len(columns))
	for i, c := range columns {
		list[i] = folder.Column{Name: c.Name, Type: "text"}
		switch c.Kind {
		case tabular.Bool, tabular.Float:
			list[i].Type = c.Type.Kind().String()
		case tabular.Int:
			list[i].Type = "int"
		case tabular.Uint:
			list[i].Type = "uint"
		}
	}
	return list
}
