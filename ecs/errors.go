package ecs

import (
	"github.com/colonnade-ecs/colonnade/internal/side/relation"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

var (
	// ErrDead reports a link from or to an entity that is not alive.
	ErrDead = world.ErrDead
	// ErrCycle reports a link that would close a cycle in a [Cascade] relation.
	ErrCycle = relation.ErrCycle
	// ErrUnsettled reports observers that keep triggering observers.
	ErrUnsettled = world.ErrUnsettled
)
