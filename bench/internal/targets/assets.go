package main

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// Each of these takes 32 bytes on a 64-bit machine.
type (
	flatSprite   struct{ X, Y, Depth, Image float64 }
	sharedSprite struct {
		X, Y, Depth float64
		Image       *image.RGBA `ecs:"shared"`
	}
	unsavedSprite struct {
		X, Y, Depth float64
		Image       *image.RGBA `ecs:"-"`
	}
	namedSprite struct {
		X, Y float64
		Name string
	}
)

func assetTargets() (targets []target) {
	picture := new(image.RGBA)
	for _, n := range []int{cached, million} {
		row := func(name, field string, measure func(*lab) reading) target {
			return target{fmt.Sprintf("snapshot/%s/%dk", name, n/1000), "a warm Snapshot with " + field + ", time against flat data of that size", atMost(2, "x"), measure}
		}
		targets = append(targets,
			row("shared", "a shared pointer", againstFlat(n, sharedSprite{Image: picture})),
			row("unsaved", "an unsaved pointer", againstFlat(n, unsavedSprite{Image: picture})),
			row("string", "a string", againstFlat(n, namedSprite{Name: "bat"})))
	}
	return append(targets, target{"scene/spawn", "spawning and despawning a scene of four, time against bundles and links by hand", atMost(1.5, "x"), sceneAgainstHand})
}

func againstFlat[T any](rows int, value T) func(*lab) reading {
	return func(l *lab) reading {
		n := l.size(rows)
		return l.ratio(snapshotsOf(n, value), snapshotsOf(n, flatSprite{}))
	}
}

func snapshotsOf[T any](n int, value T) side {
	c := &checkpoint{world: ecs.NewWorld()}
	ecs.BundleOf[struct{ Sprite T }](c.world).SpawnN(n, struct{ Sprite T }{value})
	return side{units: n, op: func() { must(c.take()) }}
}

// An aim is a component that holds a handle.
type aim struct{ At ecs.Entity }

func sceneAgainstHand(l *lab) reading {
	type turret struct {
		position
		aim
	}
	w := ecs.NewWorld()
	hulls, turrets, childOf := ecs.BundleOf[mover](w), ecs.BundleOf[turret](w), ecs.RelationOf[ecs.ChildOf](w)
	const child = `, {"components": {"position": {}, "aim": {"At": "hull"}}, "relations": {"ChildOf": "hull"}}`
	scene, err := ecs.ReadScene(w, strings.NewReader(`{"entities": [{"id": "hull", "components": {"position": {}, "velocity": {}}}`+strings.Repeat(child, 3)+"]}"))
	if err != nil {
		return reading{err: err}
	}
	r := l.ratio(side{units: 1, op: func() { w.Despawn(scene.Spawn().Entity("hull")) }}, side{units: 1, op: func() {
		hull := hulls.Spawn(mover{})
		for range 3 {
			must(childOf.Set(turrets.Spawn(turret{aim: aim{hull}}), hull))
		}
		w.Despawn(hull)
	}})
	if w.Len() != 0 {
		r.err = errors.New("some entities were not despawned with their hull")
	}
	return r
}
