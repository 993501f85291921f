package record

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/record/internal/parquet"
)

const (
	// batchBytes is the size at which encoded rows are passed on.
	batchBytes = 64 << 10
	// maxRowBytes keeps every size within the 32 bits that Parquet has for it.
	maxRowBytes = 256 << 20
)

// An encoder turns values in memory into lines of CSV, or into the packed rows of package parquet.
type encoder struct {
	arrays []*array
	cells  []cell
	packed bool
	prefix []byte // begins every row: its step
	buffer []byte
	emit   func(rows []byte) error
}

// An array holds one part of each row, such as a component.
type array struct {
	first unsafe.Pointer
	size  uintptr
}

// A cell is a column, with the place of its values.
type cell struct {
	array  *array
	kind   reflect.Kind // of a number, bool or string; otherwise entityKind or marshaledKind
	width  int          // in a packed row
	column tabular.Column
}

const (
	entityKind    = reflect.Struct
	marshaledKind = reflect.Interface
)

// addArray adds the columns within the values of an array, whose address is to be set before each encode.
func (e *encoder) addArray(element reflect.Type, columns []tabular.Column) {
	a := &array{size: element.Size()}
	e.arrays = append(e.arrays, a)
	for _, c := range columns {
		kind := c.Type.Kind()
		if c.Type == entityColumn.Type {
			kind = entityKind
		} else if c.Kind == tabular.Marshaled {
			kind = marshaledKind
		}
		e.cells = append(e.cells, cell{a, kind, parquet.Width(c), c})
	}
}

// allColumns returns the step's column and those added. It panics unless their names differ.
func (e *encoder) allColumns(row reflect.Type) []tabular.Column {
	columns := []tabular.Column{stepColumn}
	for _, c := range e.cells {
		columns = append(columns, c.column)
	}
	mustBeTable(row, tabular.Distinct(columns))
	return columns
}

// begin starts the rows of a step.
func (e *encoder) begin(step uint64) {
	e.buffer = e.buffer[:0]
	if e.packed {
		e.prefix = binary.LittleEndian.AppendUint64(e.prefix[:0], step)
	} else {
		e.prefix = append(strconv.AppendUint(e.prefix[:0], step, 10), ',')
	}
}

// encode encodes the first n values of the arrays.
func (e *encoder) encode(n int) (err error) {
	for row := range uintptr(n) {
		if e.packed {
			e.buffer, err = e.appendPacked(e.buffer, row)
		} else {
			e.buffer, err = e.appendLine(e.buffer, row)
		}
		if err == nil && len(e.buffer) >= batchBytes {
			err = e.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) flush() error {
	rows := e.buffer
	e.buffer = rows[:0]
	if len(rows) == 0 {
		return nil
	} else if len(rows) > batchBytes+maxRowBytes {
		return fmt.Errorf("a row has over %d MiB of text, which is the limit", maxRowBytes>>20)
	}
	return e.emit(rows)
}

// at returns the address of the cell's value in a row.
//
// Safety: row is below the length of the array, and the column lies at this offset in each
// of its elements. Callers read the value as the type that kind names, which is the column's.
func (c *cell) at(row uintptr) unsafe.Pointer {
	return unsafe.Add(c.array.first, row*c.array.size+c.column.Offset)
}

func (e *encoder) appendLine(dst []byte, row uintptr) ([]byte, error) {
	dst = append(dst, e.prefix...)
	for i := range e.cells {
		c := &e.cells[i]
		switch p := c.at(row); c.kind {
		case reflect.Float64:
			dst = tabular.AppendFloat(dst, *(*float64)(p), 64)
		case reflect.Float32:
			dst = tabular.AppendFloat(dst, float64(*(*float32)(p)), 32)
		case reflect.Bool:
			dst = strconv.AppendBool(dst, *(*bool)(p))
		case entityKind:
			dst = appendEntity(dst, *(*ecs.Entity)(p))
		case reflect.String, marshaledKind:
			text, err := e.text(c, row)
			if err != nil {
				return dst, err
			}
			dst = tabular.AppendText(dst, text)
		default:
			if n := c.integer(p); c.column.Kind == tabular.Int {
				dst = strconv.AppendInt(dst, int64(n), 10)
			} else {
				dst = strconv.AppendUint(dst, n, 10)
			}
		}
		dst = append(dst, ',')
	}
	dst[len(dst)-1] = '\n'
	return dst, nil
}

func (e *encoder) appendPacked(dst []byte, row uintptr) ([]byte, error) {
	le := binary.LittleEndian
	dst = le.AppendUint64(dst, le.Uint64(e.prefix))
	for i := range e.cells {
		c := &e.cells[i]
		switch p := c.at(row); c.kind {
		case reflect.Float64:
			dst = le.AppendUint64(dst, *(*uint64)(p))
		case reflect.Float32:
			dst = le.AppendUint32(dst, *(*uint32)(p))
		case reflect.Bool:
			dst = append(dst, *(*byte)(p))
		case entityKind:
			start := len(dst)
			dst = appendEntity(le.AppendUint32(dst, 0), *(*ecs.Entity)(p))
			dst[start] = byte(len(dst) - start - 4)
		case reflect.String, marshaledKind:
			text, err := e.text(c, row)
			if err != nil {
				return dst, err
			}
			dst = append(le.AppendUint32(dst, uint32(len(text))), text...)
		default:
			dst = le.AppendUint64(dst, c.integer(p))[:len(dst)+c.width]
		}
	}
	return dst, nil
}

// appendEntity is [ecs.Entity.String] without its allocation.
func appendEntity(dst []byte, e ecs.Entity) []byte {
	return tabular.AppendUint32(append(tabular.AppendUint32(dst, e.Slot()), 'v'), uint32(e.Bits()>>32))
}

// integer returns the integer at p, widened to 64 bits with its sign.
func (c *cell) integer(p unsafe.Pointer) uint64 {
	switch c.kind {
	case reflect.Int:
		return uint64(*(*int)(p))
	case reflect.Int8:
		return uint64(*(*int8)(p))
	case reflect.Int16:
		return uint64(*(*int16)(p))
	case reflect.Int32:
		return uint64(*(*int32)(p))
	case reflect.Uint, reflect.Uintptr:
		return uint64(*(*uint)(p))
	case reflect.Uint8:
		return uint64(*(*uint8)(p))
	case reflect.Uint16:
		return uint64(*(*uint16)(p))
	case reflect.Uint32:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// text returns the value of a cell that is a string or marshals to one.
func (e *encoder) text(c *cell, row uintptr) (text string, err error) {
	if p := c.at(row); c.kind == reflect.String {
		text = *(*string)(p)
	} else {
		var marshaled []byte
		marshaled, err = reflect.NewAt(c.column.Type, p).Interface().(encoding.TextMarshaler).MarshalText()
		text = string(marshaled)
	}
	if err == nil {
		err = tabular.CheckText(text)
	}
	if err == nil {
		return text, nil
	}
	if first := &e.cells[0]; first.column == entityColumn {
		return "", fmt.Errorf("column %s of entity %v: %w", c.column.Name, *(*ecs.Entity)(first.at(row)), err)
	}
	return "", fmt.Errorf("column %s: %w", c.column.Name, err)
}
