package main

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/kernel"
)

// Lengths are in pixels of the game's screen, times in steps, and angles in turns.

type (
	// Position is where an entity is. An item in an inventory has none.
	Position struct{ Vector }
	// Velocity is how far an entity moves in this step.
	Velocity struct{ Vector }
	// Push is how hard its neighbours shove a monster.
	Push struct{ Vector }
	// A Mount holds a child at a distance from its parent, and swings it around.
	Mount struct{ Radius, Angle, Spin float32 }
	// A Lifetime ends its entity so many steps after it was spawned.
	Lifetime struct{ Steps uint16 }

	// Health is what the hero and the monsters have left.
	Health struct{ Points float32 }
	// A Monster hurts the hero in each step that they touch.
	Monster struct{ Bite float32 }
	// A Weapon hurts the monsters within its reach. A missile is spent on the first step that it does.
	Weapon struct {
		Damage, Reach float32
		Element       Element
		Missile       bool
	}
	// A Gun shoots at the nearest monster.
	Gun struct {
		Shot         Prefab
		Speed        float32
		Reload, Wait int32
	}
	// A Wave surrounds the hero with monsters, first after Start steps, and then at intervals of Every, unless that is 0.
	Wave struct {
		Of                  Prefab
		Count, Start, Every uint16
	}

	// An Item lies on the ground, or stands for a stack in an inventory.
	Item struct{ Kind Prefab }
	// Carries is the edge from the owner of an inventory to each Item in it.
	Carries struct{ Count int32 }

	// A Sprite is saved as its name. Snapshots keep the image, and a load looks it up again.
	Sprite struct {
		Name  string
		Layer int8
		Image *image.Paletted `ecs:"shared"`
	}
)

// Status effects come and go all the time. Being toggled, they do not move their entity to another table.
type (
	// Burning drains health.
	Burning struct {
		ecs.Toggled
		Left int32
	}
	// Chilled slows movement.
	Chilled struct {
		ecs.Toggled
		Left int32
	}
)

// Run is the resource that says whose game it is, and how it goes.
type Run struct {
	Hero                ecs.Entity
	Kills, Level, Waves int32
}

// A Prefab is the name of a scene in prefabs.json.
type Prefab string

// An Element is the status effect that a weapon inflicts.
type Element uint8

const (
	fire Element = iota + 1
	frost
)

// UnmarshalText lets a scene give an element by name.
func (e *Element) UnmarshalText(text []byte) error {
	names := []string{"none", fire: "fire", frost: "frost"}
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("the element %q is not one of %q", text, names)
	}
	*e = Element(i)
	return nil
}

// A Vector converts each product, so that Go fuses none with a sum, and every processor gets the same bits.
type Vector struct{ X, Y float32 }

func (v Vector) plus(u Vector) Vector   { return Vector{v.X + u.X, v.Y + u.Y} }
func (v Vector) minus(u Vector) Vector  { return Vector{v.X - u.X, v.Y - u.Y} }
func (v Vector) times(k float32) Vector { return Vector{float32(k * v.X), float32(k * v.Y)} }

func (v Vector) length() float32 {
	return float32(math.Sqrt(float64(float32(v.X*v.X) + float32(v.Y*v.Y))))
}

// sized returns v with the given length. The zero vector stays zero.
func (v Vector) sized(length float32) Vector { return v.times(length / max(v.length(), 1e-6)) }

// heading returns the vector of length 1 at an angle.
func heading(turns float64) Vector {
	angle := float64(2 * math.Pi * turns)
	return Vector{float32(kernel.Cos(angle)), float32(kernel.Sin(angle))}
}
