package ecs

import (
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Scope is where a handle is declared: a [*World], or a *scheduler.System
// during its set-up. A system's handles tell the scheduler what it reads and
// writes. No other type can implement Scope.
type Scope interface {
	hidden.Holder[world.Scope]
}

// open returns the world of s and its system, if it has one. op and label name
// the declaration, should it come too late.
func open(s Scope, op, label string) (*world.World, *access.System) {
	in := hidden.Of(s)
	if in.System != nil && !in.System.Open {
		panic(world.Misuse("%s on system %q after its set-up: declare handles before returning the job", world.Spell(op, label), in.System.Name))
	}
	return in.World, in.System
}

// worldOfScope is open for a handle that declares nothing, and so is never too late.
func worldOfScope(s Scope) *world.World { return hidden.Of(s).World }
