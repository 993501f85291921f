package inspect

// An entity's links and edges, as rows. A row's path has the entity at the other end, as in
// ".to[12v1].Weight", so that it stays the same when others come and go.

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/internal/side/edge"
	"github.com/colonnade-ecs/colonnade/internal/side/relation"
)

// connectionsOf returns a section for each relation and type of edge in which the living e takes part.
func (c *catalog) connectionsOf(e ecs.Entity, empty value.Sheet) (sections []section) {
	for _, k := range c.componentIndex().all {
		r, ok := k.item.Keeper().(*relation.Relation)
		if !ok {
			continue
		}
		sheet := empty
		if target := r.Target(e); target != (ecs.Entity{}) {
			sheet.Put(value.Row{Path: ".target", Kind: value.Entity, Text: target.String()})
		}
		if addSources(&sheet, r, e, 0); sheet.Rows != nil {
			sections = append(sections, section{k.name, ofLinks, sheet.Rows})
		}
	}
	for _, n := range c.edgeIndex().all {
		sheet := empty
		addEdges(&sheet, n.item, e, edge.Outgoing, 0)
		if addEdges(&sheet, n.item, e, edge.Incoming, 0); sheet.Rows != nil {
			sections = append(sections, section{n.name, ofEdges, sheet.Rows})
		}
	}
	return sections
}

// addSources lists the entities that are linked to e, but for the first from.
func addSources(sheet *value.Sheet, r *relation.Relation, e ecs.Entity, from int) {
	for i, slot := 0, r.Links.First(e.Slot()); slot != 0; i, slot = i+1, r.Links.Next(slot) {
		if i-from == sheet.MaxElements {
			sheet.Put(value.Row{Path: ".source", Kind: value.More, Text: "more", From: i})
			return
		}
		if i >= from {
			source := r.Store.InSlot(slot).String()
			sheet.Put(value.Row{Path: ".source[" + source + "]", Kind: value.Entity, Text: source})
		}
	}
}

var directionPaths = [...]string{edge.Outgoing: ".to", edge.Incoming: ".from"}

// addEdges lists e's edges in one direction, but for the first from. Those of one call
// take at most about half of the sheet, so that the other direction has room.
func addEdges(sheet *value.Sheet, n *edge.Network, e ecs.Entity, d edge.Direction, from int) {
	i, rowsBefore := from, len(sheet.Rows)
	for other, v := range n.Page(e, d, from) {
		if i-from == sheet.MaxElements || len(sheet.Rows)-rowsBefore > sheet.MaxRows*2/5 {
			sheet.Put(value.Row{Path: directionPaths[d], Kind: value.More, Text: fmt.Sprintf("%d more", n.Lists(d).Len(e.Slot())-i), From: i})
			return
		}
		sheet.Put(value.Row{Path: edgePath(d, other), Kind: value.Entity, Text: other.String()})
		sheet.Add(v, edgePath(d, other)+valuePath(n), 0, true)
		i++
	}
}

func edgePath(d edge.Direction, other ecs.Entity) string {
	return directionPaths[d] + "[" + other.String() + "]"
}

// valuePath gives a value without fields a path that differs from that of its edge.
func valuePath(n *edge.Network) string {
	if t := n.Type.Reflect(); t.Kind() == reflect.Struct && value.KindOf(t) == value.Other {
		return ""
	}
	return ".value"
}

var edgePattern = regexp.MustCompile(`^\.(to|from)\[(\w+)\](.*)$`)

// locateInEdge is locate for a path into one of e's edges.
func (c *catalog) locateInEdge(e ecs.Entity, name, path string) (v reflect.Value, editable bool, err error) {
	n, err := c.edgeIndex().find(name)
	if err != nil {
		return v, false, err
	}
	parts := edgePattern.FindStringSubmatch(path)
	if parts == nil {
		return v, false, fmt.Errorf("%q names no edge: begin it as in .to[12v1] or .from[12v1]", path)
	}
	from := e
	to, err := parseEntity(parts[2])
	if err != nil {
		return v, false, err
	}
	if parts[1] == "from" {
		from, to = to, from
	}
	p := n.item.Get(from, to)
	if p == nil {
		return v, false, fmt.Errorf("there is no %s from %v to %v", n.name, from, to)
	}
	return value.Resolve(n.item.Type.Value(p), n.name, strings.TrimPrefix(parts[3], valuePath(n.item)))
}

// moreConnections goes on with a list of links or edges, if that is what the request names.
func (c *catalog) moreConnections(p params, from int, sheet *value.Sheet) (listed bool, err error) {
	direction := edge.Outgoing
	if p["path"] == directionPaths[edge.Incoming] {
		direction = edge.Incoming
	}
	if p["kind"] != ofLinks && (p["kind"] != ofEdges || p["path"] != directionPaths[direction]) {
		return false, nil
	}
	e, err := parseEntity(p["entity"])
	if err != nil {
		return false, err
	} else if !c.world.Alive(e) {
		return false, fmt.Errorf("entity %v is not alive", e)
	}
	if p["kind"] == ofEdges {
		n, err := c.edgeIndex().find(p["name"])
		if err == nil {
			addEdges(sheet, n.item, e, direction, from)
		}
		return true, err
	}
	k, err := c.componentIndex().find(p["name"])
	if err != nil {
		return false, err
	}
	r, ok := k.item.Keeper().(*relation.Relation)
	if !ok {
		return false, fmt.Errorf("%s is not a relation", k.name)
	}
	addSources(sheet, r, e, from)
	return true, nil
}
