package inspect

// The views of the world as a whole: its census, and the entities that a filter finds.

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

const (
	maxListed   = 200 // tables, components or resources
	pageSize    = 50  // entities
	maxPreviews = 12  // components of an entity in a list
	maxText     = 1000
)

type census struct {
	Memory     ecs.Memory       `json:"memory"`
	Tables     list[tableLine]  `json:"tables"`
	Components list[columnLine] `json:"components"`
	Edges      list[columnLine] `json:"edges"`
	Resources  list[preview]    `json:"resources"`
}

// A list is the first items of some number.
type list[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
}

func listOf[S, T any](all []S, limit int, describe func(S) T) list[T] {
	l := list[T]{make([]T, min(len(all), limit)), len(all)}
	for i := range l.Items {
		l.Items[i] = describe(all[i])
	}
	return l
}

type tableLine struct {
	Components []string `json:"components"`
	Rows       int      `json:"rows"`
	Bytes      int64    `json:"bytes"`
}

type columnLine struct {
	Name    string `json:"name"`
	Toggled bool   `json:"toggled"`
	Size    int    `json:"size"`
	Rows    int    `json:"rows"`
	Bytes   int    `json:"bytes"`
}

// A preview is the beginning of a value, on one line.
type preview struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func (s *session) viewWorld(params) (any, error) {
	stats := s.world.Stats()
	tables := slices.Collect(s.core().Store().Occupied())
	slices.SortStableFunc(tables, func(a, b *archetype.Table) int { return b.Len() - a.Len() })
	columns := slices.DeleteFunc(stats.Components, func(c ecs.ComponentStats) bool { return c.Rows == 0 })
	slices.SortStableFunc(columns, func(a, b ecs.ComponentStats) int { return cmp.Or(b.Memory.Used-a.Memory.Used, b.Rows-a.Rows) })
	return census{
		Memory: stats.Memory,
		Tables: listOf(tables, maxListed, s.describeTable),
		Components: listOf(columns, maxListed, func(c ecs.ComponentStats) columnLine {
			k, _ := s.componentIndex().find(c.Name) // it fails for two types of one name
			return columnLine{cmp.Or(k.name, c.Name), k.item != nil && k.item.Stored.Toggled(), c.Size, c.Rows, c.Memory.Used}
		}),
		Edges: listOf(stats.Edges, maxListed, func(e ecs.EdgeStats) columnLine {
			n, _ := s.edgeIndex().find(e.Name)
			return columnLine{cmp.Or(n.name, e.Name), false, e.Size, e.Edges, e.Memory.Used}
		}),
		Resources: listOf(s.resourceIndex().all, maxListed, previewOf),
	}, nil
}

func (s *session) describeTable(t *archetype.Table) tableLine {
	const handleBytes = 8
	line := tableLine{Components: []string{}, Rows: t.Len(), Bytes: handleBytes * int64(t.Len())}
	all := s.componentIndex().all
	for _, c := range t.Components() {
		line.Components = append(line.Components, all[c.ID()].name)
		line.Bytes += int64(c.Type().Size()) * int64(t.Len())
	}
	slices.Sort(line.Components)
	return line
}

// clip shortens a text to about limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

type foundEntity struct {
	Entity     string        `json:"entity"`
	Components list[preview] `json:"components"`
}

// viewEntities lists a page of the entities that match, in iteration order, and counts them all.
func (s *session) viewEntities(p params) (any, error) {
	from, err := p.number("from", 0, math.MaxInt32-pageSize)
	if err != nil {
		return nil, err
	}
	f, err := s.parseFilter(p["filter"])
	if err != nil {
		return nil, err
	}
	found := list[foundEntity]{Items: []foundEntity{}}
	for block, rows := range f.matches() {
		first, end := from-found.Total, from+pageSize-found.Total
		for i := max(first, 0); i < min(end, len(rows)); i++ {
			found.Items = append(found.Items, s.previewEntity(block.Entities()[rows[i]], f.has))
		}
		found.Total += len(rows)
	}
	return found, nil
}

// previewEntity puts first the components that the filter named.
func (s *session) previewEntity(e ecs.Entity, wanted []*world.Component) foundEntity {
	rank := func(k named[*world.Component]) uint { return uint(slices.Index(wanted, k.item)) } // -1 comes last
	components := s.componentsOf(e)
	slices.SortStableFunc(components, func(a, b named[*world.Component]) int { return cmp.Compare(rank(a), rank(b)) })
	return foundEntity{e.String(), listOf(components, maxPreviews, func(k named[*world.Component]) preview {
		if keeper := k.item.Keeper(); keeper != nil {
			return preview{k.name, keeper.Target(e).String()}
		}
		return preview{k.name, brief(s.valueOf(k.item, e))}
	})}
}

func previewOf(r named[reflect.Value]) preview { return preview{r.name, brief(r.item)} }

func brief(v reflect.Value) string { return clip(value.Brief(v, 4, true), 120) }
