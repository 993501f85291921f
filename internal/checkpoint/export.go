package checkpoint

import (
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// An Exporter prints JSON through a small buffer, and keeps its first error.
type Exporter struct {
	*State
	links Links
	held  *holdings
	cells []cell // of one entity
	dst   io.Writer
	buf   []byte
	empty bool // the innermost list has no item yet
	err   error
}

// WriteJSON writes a canonical State as JSON, with one line for each component.
func (s *State) WriteJSON(dst io.Writer) error {
	x := &Exporter{State: s, links: s.links(), held: s.holdings(), dst: dst}
	extras, version := s.extras(), s.version()
	x.List("{}", "\n", func() {
		x.Member("\n  ", "version")
		x.Uint(uint64(version))
		x.Member("\n  ", "seed")
		x.Uint(s.Seed)
		x.Member("\n  ", "steps")
		x.Uint(s.Steps)
		if len(s.File.aliases) > 0 {
			x.section("aliases", "{}", func() {
				for _, name := range s.File.aliased() {
					x.Member("\n    ", name)
					x.buf = jsondoc.AppendString(x.buf, s.File.aliases[name])
				}
			})
		}
		x.part("\n  ", ResourcesName)
		x.section("entities", "[]", func() {
			for _, t := range s.Image.Tables {
				for _, run := range t.Runs {
					for row := 0; row < run.Len && x.err == nil; row++ {
						x.entity(t.Components, run, row)
					}
				}
			}
		})
		x.bookkeeping()
		if len(extras) > 0 {
			x.section("extras", "{}", func() {
				for _, p := range extras {
					x.part("\n    ", p.Name)
				}
			})
		}
	})
	x.Put("\n")
	x.flush()
	return x.err
}

// Put prints s as it is.
func (x *Exporter) Put(s string) { x.buf = append(x.buf, s...) }

func (x *Exporter) flush() {
	if x.err == nil {
		var n int
		if n, x.err = x.dst.Write(x.buf); x.err == nil && n < len(x.buf) {
			x.err = io.ErrShortWrite
		}
	}
	x.buf = x.buf[:0]
}

// List prints brackets around what fill prints, with last after any items.
func (x *Exporter) List(brackets, last string, fill func()) {
	x.Put(brackets[:1])
	x.empty = true
	if fill(); !x.empty {
		x.Put(last)
	}
	x.Put(brackets[1:])
	x.empty = false
}

// Item starts the next item of a list, after lead or else on the same line.
func (x *Exporter) Item(lead string) {
	if len(x.buf) >= wire.FrameSize {
		x.flush()
	}
	if !x.empty {
		x.Put(",")
		if lead == "" {
			lead = " "
		}
	}
	x.Put(lead)
	x.empty = false
}

// Member starts the next member of an object, as Item does.
func (x *Exporter) Member(lead, name string) {
	x.Item(lead)
	x.buf = append(jsondoc.AppendString(x.buf, name), ": "...)
}

func (x *Exporter) section(name, brackets string, fill func()) {
	x.Member("\n  ", name)
	x.List(brackets, "\n  ", fill)
}

// Value prints the value of type t at src.
func (x *Exporter) Value(t *codec.Type, src column.Pointer) {
	if x.err == nil {
		x.buf, x.err = t.AppendJSON(x.buf, codec.At(src))
	}
}

// Handle prints e as an id.
func (x *Exporter) Handle(e entity) {
	x.buf = fmt.Appendf(x.buf, `"%dv%d"`, e.Slot(), generationOf(e))
}

// HandleList prints a member whose value is an array of ids.
func (x *Exporter) HandleList(lead, name string, list iter.Seq[entity]) {
	x.Member(lead, name)
	x.List("[]", "", func() {
		for e := range list {
			x.Item("")
			x.Handle(e)
		}
	})
}

func (x *Exporter) entity(components []int, run archetype.Run, row int) {
	e := EntitiesOf(run)[row]
	x.cells = x.held.appendCells(x.cells[:0], components, run, row)
	x.Item("\n    ")
	x.List("{}", "", func() {
		x.Member("", "id")
		x.Handle(e)
		for _, relations := range []bool{true, false} {
			wanted := func(c cell) bool { return x.Components[c.number].Relation == relations }
			if !slices.ContainsFunc(x.cells, wanted) {
				continue
			}
			if relations {
				x.Member("", "relations")
			} else {
				x.Member("", "components")
			}
			x.List("{}", "", func() {
				for _, cell := range x.cells {
					if c := &x.Components[cell.number]; wanted(cell) && relations {
						x.Member("", c.Name)
						x.Handle(x.Image.Handle(x.links.Target(cell.number, e.Slot())))
					} else if wanted(cell) {
						x.Member("\n      ", c.Name)
						x.Value(c.Codec, cell.value)
					}
				}
			})
		}
	})
}

// bookkeeping prints what an exact resume needs, and a scene can leave out.
func (x *Exporter) bookkeeping() {
	x.section("tables", "[]", func() {
		for t := range x.Image.AllTables() {
			x.Item("\n    ")
			x.List("[]", "", func() {
				for _, n := range t.Components {
					x.Item("")
					x.buf = jsondoc.AppendString(x.buf, x.Components[n].Name)
				}
			})
		}
	})
	x.part("\n  ", LinksName)
	reserved, retired := x.idle()
	x.HandleList("\n  ", "free", x.Handles(slices.Values(x.Image.Free)))
	x.HandleList("\n  ", "reserved", slices.Values(reserved))
	x.HandleList("\n  ", "retired", slices.Values(retired))
	x.part("\n  ", BacklogName)
}

func (x *Exporter) part(lead, name string) {
	x.Member(lead, name)
	x.Part(name).Export(x)
}

// Uint prints n.
func (x *Exporter) Uint(n uint64) { x.buf = codec.AppendUint(x.buf, n) }
