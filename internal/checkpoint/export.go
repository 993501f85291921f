package checkpoint

import (
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

// An exporter prints JSON through a small buffer, and keeps its first error.
type exporter struct {
	*State
	dst   io.Writer
	buf   []byte
	empty bool // the innermost list has no item yet
	err   error
}

// WriteJSON writes a canonical State as JSON, with one line for each component.
func (s *State) WriteJSON(dst io.Writer) error {
	x := &exporter{State: s, dst: dst}
	x.list("{}", "\n", func() {
		x.member("\n  ", "version")
		x.buf = codec.AppendUint(x.buf, wire.Version)
		x.member("\n  ", "seed")
		x.buf = codec.AppendUint(x.buf, s.seed)
		x.member("\n  ", "steps")
		x.buf = codec.AppendUint(x.buf, s.steps)
		x.section("resources", "{}", func() {
			for _, r := range s.Resources {
				x.member("\n    ", r.Name)
				x.value(r.codec, r.Value)
			}
		})
		x.section("entities", "[]", func() {
			for _, t := range s.store.Tables {
				for _, run := range t.Runs {
					for row := 0; row < run.Len && x.err == nil; row++ {
						x.entity(t.Components, run, row)
					}
				}
			}
		})
		x.bookkeeping()
	})
	x.put("\n")
	x.flush()
	return x.err
}

func (x *exporter) put(s string) { x.buf = append(x.buf, s...) }

func (x *exporter) flush() {
	if x.err == nil {
		var n int
		if n, x.err = x.dst.Write(x.buf); x.err == nil && n < len(x.buf) {
			x.err = io.ErrShortWrite
		}
	}
	x.buf = x.buf[:0]
}

// list prints brackets around what fill prints, with last after any items.
func (x *exporter) list(brackets, last string, fill func()) {
	x.put(brackets[:1])
	x.empty = true
	if fill(); !x.empty {
		x.put(last)
	}
	x.put(brackets[1:])
	x.empty = false
}

// item starts the next item of a list, after lead or else on the same line.
func (x *exporter) item(lead string) {
	if len(x.buf) >= wire.FrameSize {
		x.flush()
	}
	if !x.empty {
		x.put(",")
		if lead == "" {
			lead = " "
		}
	}
	x.put(lead)
	x.empty = false
}

func (x *exporter) member(lead, name string) {
	x.item(lead)
	x.buf = append(jsondoc.AppendString(x.buf, name), ": "...)
}

func (x *exporter) section(name, brackets string, fill func()) {
	x.member("\n  ", name)
	x.list(brackets, "\n  ", fill)
}

func (x *exporter) value(t *codec.Type, src column.Pointer) {
	if x.err == nil {
		x.buf, x.err = t.AppendJSON(x.buf, codec.At(src))
	}
}

func (x *exporter) handle(e entity) {
	x.buf = fmt.Appendf(x.buf, `"%dv%d"`, e.Slot(), generationOf(e))
}

func (x *exporter) handles(lead, name string, list iter.Seq[entity]) {
	x.member(lead, name)
	x.list("[]", "", func() {
		for e := range list {
			x.item("")
			x.handle(e)
		}
	})
}

func (x *exporter) entity(components []int, run contents.Run, row int) {
	e := entitiesOf(run)[row]
	x.item("\n    ")
	x.list("{}", "", func() {
		x.member("", "id")
		x.handle(e)
		for _, relations := range []bool{true, false} {
			wanted := func(n int) bool { return (x.Components[n].Links != nil) == relations }
			if !slices.ContainsFunc(components, wanted) {
				continue
			}
			if relations {
				x.member("", "relations")
			} else {
				x.member("", "components")
			}
			x.list("{}", "", func() {
				for i, n := range components {
					if c := &x.Components[n]; wanted(n) && relations {
						x.member("", c.Name)
						x.handle(x.inSlot(c.Links.Target(e.Slot())))
					} else if wanted(n) {
						x.member("\n      ", c.Name)
						x.value(c.codec, c.Column.At(run.Arrays[i], row))
					}
				}
			})
		}
	})
}

// bookkeeping prints what an exact resume needs, and a scene can leave out.
func (x *exporter) bookkeeping() {
	x.section("tables", "[]", func() {
		for _, t := range x.store.Tables {
			x.item("\n    ")
			x.list("[]", "", func() {
				for _, n := range t.Components {
					x.item("")
					x.buf = jsondoc.AppendString(x.buf, x.Components[n].Name)
				}
			})
		}
	})
	x.section("sources", "{}", func() {
		for _, c := range x.Components {
			if c.Links != nil {
				x.handles("\n    ", c.Name, x.sources(&c))
			}
		}
	})
	reserved, retired := x.idle()
	x.handles("\n  ", "free", x.free())
	x.handles("\n  ", "reserved", slices.Values(reserved))
	x.handles("\n  ", "retired", slices.Values(retired))
	x.section("systems", "{}", func() {
		for i := range x.carried {
			x.member("\n    ", x.carried[i].Name)
			x.list("{}", "", func() { x.carrier(&x.carried[i]) })
		}
	})
}

// sources yields a relation's sources in the order that rebuilds its links.
func (s *State) sources(c *Component) iter.Seq[entity] {
	return func(yield func(entity) bool) {
		c.Links.All()(func(source, _ uint32) bool { return yield(s.inSlot(source)) })
	}
}

// free yields the free list, the next handle to be given out last.
func (s *State) free() iter.Seq[entity] {
	return func(yield func(entity) bool) {
		slices.Values(s.store.Free)(func(slot uint32) bool { return yield(s.inSlot(slot)) })
	}
}

func (x *exporter) carrier(c *carried) {
	if !c.tracker {
		x.member("", "dropped")
		x.buf = codec.AppendUint(x.buf, c.dropped)
		x.member("", "events")
		x.list("[]", "", func() {
			for i := range c.values.len {
				x.item("\n      ")
				x.value(c.codec, c.values.at(i))
			}
		})
		return
	}
	x.member("", "pending")
	x.list("[]", "", func() {
		next := 0
		for i, e := range c.entities {
			x.item("\n      ")
			x.list("{}", "", func() {
				x.member("", "entity")
				if x.handle(e); c.olds[i] != noOld {
					x.member("", "old")
					x.value(c.codec, c.values.at(next))
					next++
				}
				if c.olds[i] == sharedOld {
					x.member("", "shared")
					x.put("true")
				}
			})
		}
	})
}
