//go:build linux

package driver

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// An outcome is all that a call left behind.
type outcome struct {
	buffers  [][]byte
	selected []int
	panic    string
	done     int // how many rows were finished, for the forms that tell
}

// A call has the arguments of a trial, in memory.
type call struct {
	*subject
	rows     int
	pointers []unsafe.Pointer // for each parameter: to its first row, or to its value
	outcome
}

// A form runs a kernel in one way.
type form func(*call)

// run lays a trial out in guarded memory, and runs a form on it. It fails if that touches what it must not.
func (s *subject) run(t *trial, f form) (outcome, error) {
	around := func(i int) (before, content, after []byte) {
		all, start, end := s.space.region(i).writable, t.buffers[i].start, t.buffers[i].start+len(t.buffers[i].bytes)
		return all[max(start-margin, 0):start], all[start:end], all[end:min(end+margin, regionSize)]
	}
	canaries := bytes.Repeat([]byte{canary}, margin)
	for i, b := range t.buffers {
		before, content, after := around(i)
		copy(before, canaries)
		copy(content, b.bytes)
		copy(after, canaries)
	}
	c := s.newCall(t, func(i int) (seen, writable []byte) {
		r, start := s.space.region(i), t.buffers[i].start
		if t.buffers[i].readOnly {
			return r.readOnly[start:], r.writable[start:]
		}
		return r.writable[start:], r.writable[start:]
	})
	if where := c.try(f); where != "" {
		return outcome{}, fmt.Errorf("it touched a guard page, or wrote to a read-only one, in %s", where)
	}
	for i, b := range t.buffers {
		before, content, after := around(i)
		if !bytes.HasPrefix(canaries, before) || !bytes.HasPrefix(canaries, after) {
			return outcome{}, fmt.Errorf("it wrote beside %s", b.name)
		}
		if b.readOnly {
			content = b.bytes // The same, but without the addresses of tables.
		}
		c.buffers = append(c.buffers, slices.Clone(content))
	}
	return c.outcome, nil
}

// newCall makes the arguments of a trial. where gives the memory of each buffer, as the kernel sees it and for writing.
func (s *subject) newCall(t *trial, where func(buffer int) (seen, writable []byte)) *call {
	address := func(v view) unsafe.Pointer {
		seen, _ := where(v.buffer)
		// Safety: the view lies within its buffer.
		return unsafe.Add(pointerTo(seen), v.offset)
	}
	c := &call{subject: s, rows: t.rows}
	for i, p := range s.params {
		c.pointers = append(c.pointers, address(t.values[i]))
		if p.table != nil {
			_, value := where(t.values[i].buffer)
			// Safety: the value has a slice of that type at p.header, and the table's buffer holds cap such elements.
			header := reflect.NewAt(reflect.SliceOf(p.table.typ), unsafe.Pointer(&value[p.header])).Elem()
			header.Set(reflect.SliceAt(p.table.typ, address(t.tables[i]), t.tables[i].cap).Slice(0, t.tables[i].len))
		}
	}
	return c
}

// try runs f and notes its panic. If it faults on an address, try returns the functions that were running.
func (c *call) try(f form) (faulted string) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			var stack [16]uintptr
			frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack[:])])
			for frame, more := frames.Next(); more; frame, more = frames.Next() {
				if strings.HasPrefix(frame.Function, "main.") {
					faulted += fmt.Sprintf("%s (line %d), ", frame.Function, frame.Line)
				}
			}
			faulted += fmt.Sprintf("at %#x", problem.Addr())
		default:
			_, isRuntime := problem.(runtime.Error)
			c.panic = fmt.Sprintf("%q (a runtime.Error: %t)", problem, isRuntime)
		}
	}()
	f(c)
	return ""
}

// arguments returns a value for each parameter, with rows making those of pointer parameters.
func (c *call) arguments(rows func(t reflect.Type, first unsafe.Pointer) reflect.Value) []reflect.Value {
	args := make([]reflect.Value, 0, len(c.params)+1)
	for i, p := range c.params {
		if p.isRow {
			args = append(args, rows(p.layout.typ, c.pointers[i]))
		} else {
			args = append(args, reflect.NewAt(p.layout.typ, c.pointers[i]).Elem())
		}
	}
	return args
}

// slices returns the arguments of the generated Go functions.
func (c *call) slices() []reflect.Value {
	args := c.arguments(func(t reflect.Type, first unsafe.Pointer) reflect.Value { return reflect.SliceAt(t, first, c.rows) })
	if c.selects {
		args = append(args, reflect.ValueOf(func(row int) { c.selected = append(c.selected, row) }))
	}
	return args
}

func plainLoop(c *call) {
	for ; c.done < c.rows; c.done++ {
		results := reflect.ValueOf(c.Plain).Call(c.arguments(func(t reflect.Type, first unsafe.Pointer) reflect.Value {
			return reflect.NewAt(t, unsafe.Add(first, c.done*int(t.Size()))) // Safety: there are c.rows rows.
		}))
		if c.selects && results[0].Bool() {
			c.selected = append(c.selected, c.done)
		}
	}
}

func portable(c *call) {
	reflect.ValueOf(c.Portable).Call(append([]reflect.Value{reflect.ValueOf(0), reflect.ValueOf(c.rows)}, c.slices()...))
	c.done = c.rows
}

// portableByRow is slower, but tells which row panics.
func portableByRow(c *call) {
	args := append([]reflect.Value{{}, {}}, c.slices()...)
	for ; c.done < c.rows; c.done++ {
		args[0], args[1] = reflect.ValueOf(c.done), reflect.ValueOf(c.done+1)
		reflect.ValueOf(c.Portable).Call(args)
	}
}

func public(c *call) { reflect.ValueOf(c.Rows).Call(c.slices()) }

// The assembly needs at least group rows. It has up to widestGroup lanes, and takes up to
// widestTurn rows in a turn of its loop if it weaves several groups together.
const group, widestGroup, widestTurn = 8, 16, 64

// assembly calls the assembly until it has done every whole group, or gives one up.
func assembly(c *call) {
	chosen := make([]byte, c.rows)
	for did := -1; did != 0 && c.rows-c.done >= group; c.done += did {
		args := []reflect.Value{reflect.ValueOf(c.rows - c.done)}
		for i, p := range c.params {
			pointer := c.pointers[i]
			if p.isRow {
				pointer = unsafe.Add(pointer, c.done*p.layout.size) // Safety: there are c.rows rows.
			}
			args = append(args, reflect.NewAt(p.layout.typ, pointer))
		}
		if c.selects {
			args = append(args, reflect.ValueOf(&chosen[c.done]))
		}
		did = int(reflect.ValueOf(c.SIMD).Call(args)[0].Int())
	}
	for row, flag := range chosen {
		if flag != 0 {
			c.selected = append(c.selected, row)
		}
	}
}
