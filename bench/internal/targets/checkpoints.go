package main

import (
	"bytes"
	"errors"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A checkpoint is a world with a snapshot and a saved file of itself, both in memory.
type checkpoint struct {
	world    *ecs.World
	snapshot ecs.Snapshot
	file     bytes.Buffer
}

func (c *checkpoint) take() error    { return c.world.Snapshot(&c.snapshot) }
func (c *checkpoint) restore() error { return c.world.Restore(&c.snapshot) }
func (c *checkpoint) load() error    { return c.world.Load(bytes.NewReader(c.file.Bytes())) }

func (c *checkpoint) save() error {
	c.file.Reset()
	return c.world.Save(&c.file)
}

func checkpointTargets() []target {
	const against = " at 1M, time against copying the entities' bytes"
	return []target{
		{"checkpoint/snapshot", "a warm Snapshot" + against, atMost(2, "x"), againstCopy((*checkpoint).take)},
		{"checkpoint/restore", "Restore" + against, atMost(2, "x"), againstCopy((*checkpoint).restore)},
		{"checkpoint/save", "Save to memory" + against, atMost(5, "x"), againstCopy((*checkpoint).save)},
		{"checkpoint/load", "Load from memory" + against, atMost(5, "x"), againstCopy((*checkpoint).load)},
	}
}

func againstCopy(op func(*checkpoint) error) func(*lab) reading {
	return func(l *lab) reading {
		n := l.size(million)
		c := &checkpoint{world: movers(n)}
		if err := errors.Join(c.take(), c.save()); err != nil {
			return reading{err: err}
		}
		const entityBytes = 8 + 32 // its handle and its two components
		before, src, dst := c.world.Hash(), bytes.Repeat([]byte{1}, n*entityBytes), make([]byte, n*entityBytes)
		r := l.ratio(side{units: n, op: func() { must(op(c)) }}, side{units: n, op: func() { copy(dst, src) }})
		if c.world.Hash() != before {
			r.err = errors.New("the world changed")
		}
		return r
	}
}
