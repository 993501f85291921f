package scheduler

import (
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	core "github.com/colonnade-ecs/colonnade/internal/world"
)

// Tiles fixes the rows in a tile of a fused pass.
func Tiles(rows int) Option { return func(s *Scheduler) { s.tuning.TileRows = rows } }

// Eager spreads every stage over the workers, in as many tasks as it may have.
func Eager() Option { return func(s *Scheduler) { s.tuning.Parallel, s.tuning.Grain = 0, 1e-6 } }

// Threshold sets the nanoseconds below which a stage stays on the caller.
func Threshold(ns float64) Option { return func(s *Scheduler) { s.tuning.Parallel = ns } }

// Ticking replaces the clock by which a scheduler measures its systems.
func Ticking(now func() time.Duration) Option { return func(s *Scheduler) { s.now = now } }

// BlockRows gives a world small blocks.
func BlockRows(n int) ecs.Option { return func(c *core.Config) { c.BlockRows = n } }

// SetSteps sets the step count, as loading a checkpoint does.
func SetSteps(w *ecs.World, steps uint64) { (*core.World)(w).SetSteps(steps) }

// RandAt returns the stream that begins at a given state.
func RandAt(state uint64) Rand { return Rand{state} }

// Ticket returns what e draws for a prize in the first Contend of sys. The highest wins.
func Ticket(sys *System, prize, e ecs.Entity) uint64 {
	_, ticket := newLottery(sys, 1).enter(prize.Bits(), e)
	return ticket
}

var Log = log
