package inspect

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/internal/monitor"
	"github.com/colonnade-ecs/colonnade/internal/side/edge"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A NaNError says where [StopAtNaN] found a NaN.
type NaNError struct {
	Step uint64
	// System is the one after which it first appeared. It is empty if the NaN was there
	// when the step began.
	System string
	// Entity has the NaN in a component, or in an edge from it. It is zero for a resource.
	Entity ecs.Entity
	// Field is a path such as "Velocity.X" or "Grid[Soil].Cells[812].Water".
	Field string

	section string // the component, edge or resource
	family  string // Field without its indexes, as except takes it
}

// Error names the field, the entity and the system.
func (e *NaNError) Error() string {
	where := "resource " + e.Field
	if e.Entity != (ecs.Entity{}) {
		where = fmt.Sprintf("%s of entity %v", e.Field, e.Entity)
	}
	return fmt.Sprintf("inspect: %s left a NaN in %s, in step %d", culprit(e.System), where, e.Step)
}

// StopAtNaN makes a step of s fail as soon as a system has left a NaN in a component, an
// edge or a resource, until stop is called. [errors.As] finds a [*NaNError] in the step's
// error. If the NaN is there before the step, no system runs.
//
// except names the types or fields in which NaN is expected, without packages and indexes,
// as in "Sensor" or "Ship.Route.X". Slices and maps are searched, but no pointer is followed.
//
// Meanwhile systems run one at a time, and every float of the world is read after each.
// StopAtNaN panics during a step.
func StopAtNaN(s *scheduler.Scheduler, except ...string) (stop func()) {
	return attachNaNSearch(portOf("StopAtNaN", s), except, func(found *NaNError) error { return found })
}

func attachNaNSearch(port *monitor.Port, except []string, report func(*NaNError) error) (detach func()) {
	search := &nanSearch{catalog{world: (*ecs.World)(port.World)}, slices.Clone(except), map[typeNamed]value.NaNFinder{}}
	return port.Attach(func(system string) error {
		found := search.inWorld()
		if found == nil {
			return nil
		}
		found.Step, found.System = port.Steps(), system
		return report(found)
	})
}

type nanSearch struct {
	catalog
	except  []string
	finders map[typeNamed]value.NaNFinder
}

type typeNamed struct {
	t    reflect.Type
	name string
}

func (n *nanSearch) finder(t reflect.Type, name string) value.NaNFinder {
	f, made := n.finders[typeNamed{t, name}]
	if !made {
		f = value.NewNaNFinder(t, name, n.except)
		n.finders[typeNamed{t, name}] = f
	}
	return f
}

func (n *nanSearch) inWorld() *NaNError {
	for _, k := range n.componentIndex().all {
		finder := n.finder(k.item.Type.Reflect(), k.name)
		if finder.Idle() {
			continue
		}
		holders := selection{store: n.core().Store(), has: []*world.Component{k.item}}
		for block, rows := range holders.matches() {
			if hit := finder.InColumn(holders.column(k.item, block, rows)); hit != nil {
				return &NaNError{Entity: block.Entities()[hit.Row], Field: k.name + hit.Path, section: k.name, family: hit.Field}
			}
		}
	}
	for _, network := range n.edgeIndex().all {
		if found := n.inEdges(network.item, network.name); found != nil {
			return found
		}
	}
	for _, r := range n.resourceIndex().all {
		if hit := n.finder(r.item.Type(), r.name).In(r.item); hit != nil {
			return &NaNError{Field: r.name + hit.Path, section: r.name, family: hit.Field}
		}
	}
	return nil
}

func (n *nanSearch) inEdges(network *edge.Network, name string) *NaNError {
	finder := n.finder(network.Type.Reflect(), name)
	if finder.Idle() {
		return nil
	}
	lists := network.Lists(edge.Outgoing)
	for source := range lists.Slots() {
		for targets, values := range lists.Runs(source) {
			// Safety: a run has a value for each target.
			if hit := finder.InColumn(value.Dense(network.Type.Reflect(), values, len(targets))); hit != nil {
				path := edgePath(edge.Outgoing, network.Store.InSlot(targets[hit.Row])) + valuePath(network) + hit.Path
				return &NaNError{Entity: network.Store.InSlot(source), Field: name + path, section: name, family: hit.Field}
			}
		}
	}
	return nil
}

// A pageNaN is the search that the page turns on. It fails no step: it lets the step end,
// and pauses before the next.
type pageNaN struct {
	detach  func() // nil unless it is searching
	ignored []string
	found   *NaNError
	tick    int // at which the step that found it began
}

// doStopAtNaN starts or ends the search. With ignore it goes on past the field last found.
func (s *session) doStopAtNaN(p params) error {
	on, err := p.on()
	if err != nil {
		return err
	}
	n, ignored := &s.nan, s.nan.ignored
	if p["ignore"] != "" && n.found != nil {
		ignored = append(ignored, n.found.family)
	}
	if n.stop(); !on {
		return nil
	}
	n.ignored = ignored
	n.detach = attachNaNSearch(s.port, ignored, func(found *NaNError) error {
		n.detach()
		n.detach, n.found, n.tick = nil, found, s.tick-1
		s.paused, s.lasting, s.permits = true, true, 0
		s.engage()
		return nil
	})
	return nil
}

func (n *pageNaN) stop() {
	if n.detach != nil {
		n.detach()
	}
	*n = pageNaN{}
}

type foundNaN struct {
	Step     string `json:"step"`
	System   string `json:"system"`
	Entity   string `json:"entity,omitempty"`
	Resource string `json:"resource,omitempty"`
	Field    string `json:"field"`
	Family   string `json:"family"`
	Since    int    `json:"since"` // the steps to undo to come before it
}

func (n *pageNaN) describe(tick int) *foundNaN {
	if n.found == nil {
		return nil
	}
	f := &foundNaN{Step: strconv.FormatUint(n.found.Step, 10), System: n.found.System, Field: clip(n.found.Field, maxText), Family: n.found.family, Since: tick - n.tick}
	if n.found.Entity == (ecs.Entity{}) {
		f.Resource = n.found.section
	} else {
		f.Entity = n.found.Entity.String()
	}
	return f
}
