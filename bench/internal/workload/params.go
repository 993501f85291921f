package workload

import (
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// The limits of Params.
const (
	MaxEntities = 100_000_000
	MaxWorkers  = 1024
	MaxTables   = 1 << model.Extras
	MaxWidth    = 4096
)

// Params are the settings of a trial. A workload ignores those that it does not honour.
type Params struct {
	// Entities is the N of the workload's description.
	Entities int
	// Workers is the number of goroutines that a parallel strategy may use. Zero means one.
	Workers int
	// Fusion lets a strategy run consecutive systems over one tile before the next.
	Fusion bool
	// Seed decides values, shuffles and events.
	Seed uint64

	// Tables is the number of tables that entities are spread over. Zero means the workload's own.
	Tables int
	// Width is the size of each component in bytes, a multiple of 8. Any width but
	// zero, even 16, selects components laid out at run time in place of Go types.
	Width int
	// Churn is the share of entities that are born, die or change in a step. Nil means the workload's own.
	Churn *float64
}

// An Axis is a setting that a sweep can vary.
type Axis string

// The axes. A workload that honours Workers honours Params.Fusion too.
const (
	Entities Axis = "entities"
	Tables   Axis = "tables"
	Width    Axis = "width"
	Churn    Axis = "churn"
	Workers  Axis = "workers"
)

// Honours reports whether the setting changes what the workload does.
func (w Workload) Honours(a Axis) bool { return slices.Contains(w.axes, a) }

// Check returns an error that names the first setting out of range.
func (w Workload) Check(p Params) error {
	switch {
	case p.Entities < 1 || p.Entities > MaxEntities:
		return fmt.Errorf("entities must be from 1 to %d, not %d", MaxEntities, p.Entities)
	case p.Workers < 0 || p.Workers > MaxWorkers:
		return fmt.Errorf("workers must be from 1 to %d, not %d", MaxWorkers, p.Workers)
	case p.Tables < 0 || p.Tables > MaxTables:
		return fmt.Errorf("tables must be from 1 to %d, not %d", MaxTables, p.Tables)
	case p.Width < 0 || p.Width > MaxWidth || p.Width%model.LaneBytes != 0:
		return fmt.Errorf("width must be a multiple of %d bytes up to %d, not %d", model.LaneBytes, MaxWidth, p.Width)
	case p.Churn != nil && !(*p.Churn >= 0 && *p.Churn <= 1):
		return fmt.Errorf("churn must be a share from 0 to 1, not %g", *p.Churn)
	case w.Honours(Tables) && w.Honours(Churn) && p.Tables&(p.Tables-1) != 0:
		return fmt.Errorf("tables must be a power of two for %s, where each changing component doubles them, not %d", w.Name, p.Tables)
	case w.checkSize != nil:
		return w.checkSize(p.Entities)
	}
	return nil
}

// honoured returns p without the settings that w ignores.
func (w Workload) honoured(p Params) Params {
	if !w.Honours(Tables) {
		p.Tables = 0
	}
	if !w.Honours(Width) {
		p.Width = 0
	}
	if !w.Honours(Churn) {
		p.Churn = nil
	}
	p.Workers = max(p.Workers, 1)
	return p
}
