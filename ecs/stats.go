package ecs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Memory is a number of bytes that hold values, out of a number allocated.
type Memory struct {
	Used, Reserved int
}

func (m *Memory) add(other Memory) { m.Used, m.Reserved = m.Used+other.Used, m.Reserved+other.Reserved }

// Stats is a census of a world. Bytes are those of columns, entity records,
// links and edges, without bookkeeping for each table or what values point to.
type Stats struct {
	Entities   int
	Memory     Memory
	Tables     []TableStats     // in iteration order, empty ones too
	Components []ComponentStats // by name: those that have been in a table, and the toggled ones that hold memory
	Edges      []EdgeStats      // by name: the types of which there are edges
}

// TableStats describes one table.
type TableStats struct {
	Components   []string // by name; a toggled component belongs to no table
	Rows, Blocks int
	Memory       Memory // of its columns, and the handle in each row
}

// ComponentStats describes one component or relation over all tables.
type ComponentStats struct {
	Name         string
	Size         int
	Tables, Rows int    // for a toggled component, the tables are those in which some row has it
	Memory       Memory // of its columns, those kept for reuse, and its links
}

// Stats counts what w holds, in time linear in the number of tables.
func (w *World) Stats() Stats {
	const handleBytes, recordBytes = 8, 8
	store := w.core().Store()
	stats := Stats{Entities: w.Len(), Memory: Memory{recordBytes * w.Len(), store.SlotBytes()}, Edges: w.edgeStats()}
	totals := map[*world.Component]*ComponentStats{}
	for _, t := range store.Tables() {
		table := TableStats{Rows: t.Len(), Blocks: len(t.Blocks()), Memory: Memory{handleBytes * t.Len(), handleBytes * t.Cap()}}
		stats.Memory.add(table.Memory)
		for _, k := range w.core().ComponentsOf(t) {
			c := totals[k]
			if c == nil {
				c = &ComponentStats{Name: k.Name, Size: k.Type.Size(), Memory: Memory{Reserved: store.SpareBytes(k.Stored)}}
				totals[k] = c
			}
			memory := Memory{c.Size * t.Len(), c.Size * t.Cap()}
			c.Tables, c.Rows = c.Tables+1, c.Rows+t.Len()
			c.Memory.add(memory)
			table.Memory.add(memory)
			table.Components = append(table.Components, k.Name)
		}
		stats.Tables = append(stats.Tables, table)
	}
	w.countToggled(totals)
	for _, side := range w.core().Sides() {
		side.Measure(func(marker *world.Component, used, reserved int) {
			if marker == nil {
				stats.Memory.add(Memory{used, reserved})
			} else if c := totals[marker]; c != nil {
				c.Memory.add(Memory{used, reserved})
			}
		})
	}
	for _, k := range slices.SortedStableFunc(maps.Keys(totals), func(a, b *world.Component) int { return cmp.Or(world.ByName(a, b), a.ID()-b.ID()) }) {
		stats.Components = append(stats.Components, *totals[k])
		stats.Memory.add(totals[k].Memory)
	}
	return stats
}

// String lays the census out as text tables, with package paths shortened.
func (s Stats) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d entities in %d tables, %d of %d bytes used\n\n", s.Entities, len(s.Tables), s.Memory.Used, s.Memory.Reserved)
	// Nothing written to a strings.Builder can fail.
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(out, "rows\tblocks\tused\treserved\t  table")
	for _, t := range s.Tables {
		names := make([]string, len(t.Components))
		for i, name := range t.Components {
			names[i] = shortName(name)
		}
		_, _ = fmt.Fprintf(out, "%d\t%d\t%d\t%d\t  {%s}\n", t.Rows, t.Blocks, t.Memory.Used, t.Memory.Reserved, strings.Join(names, ", "))
	}
	_, _ = fmt.Fprintln(out, "\nrows\ttables\tsize\tused\treserved\t  component")
	for _, c := range s.Components {
		_, _ = fmt.Fprintf(out, "%d\t%d\t%d\t%d\t%d\t  %s\n", c.Rows, c.Tables, c.Size, c.Memory.Used, c.Memory.Reserved, shortName(c.Name))
	}
	printEdgeStats(out, s.Edges)
	_ = out.Flush()
	return text.String()
}

// shortName drops the folders from a stable name, and quotes one that could
// break a line or a column.
func shortName(name string) string {
	outer, _, _ := strings.Cut(name, "[")
	name = name[strings.LastIndex(outer, "/")+1:]
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// Describe returns e with its components and links on one line, as in
// "4v1 {ecs.ChildOf: 2v1, sim.Position: {X:1 Y:2}}". Its first eight edges of
// each type and direction follow, as in "sim.Contact to: [5v1 {Weight:1}]".
func (w *World) Describe(e Entity) string {
	if !w.Alive(e) {
		return e.String() + " (not alive)"
	}
	var fields []string
	for _, k := range w.core().ComponentsOn(e) {
		field := shortName(k.Name)
		if keeper := k.Keeper(); keeper != nil {
			field += ": " + keeper.Target(e).String()
		} else if k.Type.Size() != 0 {
			field += ": " + withoutMarker(k, fmt.Sprintf("%+v", Dynamic{k}.Get(e)))
		}
		fields = append(fields, field)
	}
	return fmt.Sprintf("%v {%s}", e, strings.Join(append(fields, w.describeEdges(e)...), ", "))
}
