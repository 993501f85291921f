package main

import (
	"context"
	"errors"
	"image"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/picture"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The components.
type (
	// Transform places an entity in the world.
	Transform struct{ Matrix }
	// Offset places a child relative to its parent.
	Offset struct{ Matrix }
	// Spin turns an entity about its own vertical axis, by degrees a step.
	Spin float64
	// Model is a shape. Entities may share its triangles.
	Model struct{ Triangles []Triangle }
	// Material colours a model with Base, and a share Mix of Overlay if that is not nil.
	Material struct {
		Base, Overlay *image.RGBA
		Mix           float64
	}
	// Caption is written at a distance Below an entity.
	Caption struct {
		Text  string
		Below float64
	}
	// Camera looks along its -Z axis, with a vertical field of view in degrees.
	Camera struct{ FieldOfView float64 }
)

// Screen is the resource that receives the picture.
type Screen struct {
	Width, Height int
	Image         *image.RGBA
}

var defaultMaterial = Material{Base: plain(grey)}

func populate(w *ecs.World) error {
	type viewer struct {
		Camera
		Transform
	}
	type shape struct {
		Model
		Transform
		Caption
	}
	shapes, materials := ecs.BundleOf[shape](w), ecs.ComponentOf[Material](w)
	ecs.BundleOf[viewer](w).Spawn(viewer{Camera{FieldOfView: 65}, Transform{move(0, 0, 5)}})

	left := shapes.Spawn(shape{square(), Transform{move(-2.4, 1.4, 0).Mul(turnY(55))}, Caption{"square: bricks", 1.4}})
	materials.Set(left, Material{Base: bricks()})

	right := shapes.Spawn(shape{square(), Transform{move(2.4, 1.4, 0).Mul(turnY(-55))}, Caption{"square: checks", 1.4}})
	materials.Set(right, Material{Base: checks()})

	mixed := shapes.Spawn(shape{triangle(), Transform{move(-0.2, 1.5, 0).Mul(turnZ(45))}, Caption{"45 degrees: bricks + 0.2 checks", 1.5}})
	materials.Set(mixed, Material{Base: bricks(), Overlay: checks(), Mix: 0.2})

	parent := shapes.Spawn(shape{cube(), Transform{move(-0.8, -1.4, 0).Mul(turnX(-5)).Mul(scale(0.55))}, Caption{"no material", 1.1}})
	ecs.ComponentOf[Spin](w).Set(parent, 1)

	child := shapes.Spawn(shape{Model: pyramid(), Caption: Caption{"follows the cube", 0.75}})
	materials.Set(child, Material{Base: plain(gold)})
	ecs.ComponentOf[Offset](w).Set(child, Offset{move(3.6, 0, 0).Mul(scale(0.8))})
	return ecs.RelationOf[ecs.ChildOf](w).Set(child, parent)
}

// shoot takes some steps, and returns a picture of the last.
func shoot(w *ecs.World, steps, width, height int, options ...scheduler.Option) (*image.RGBA, error) {
	screen := ecs.WriteResource[Screen](w)
	screen.Width, screen.Height = width, height
	last := w.Steps() + uint64(steps) - 1

	s := scheduler.New(w, options...)
	defer s.Close()
	s.Add("spin", spin)
	s.Add("follow", follow)
	s.Add("render", render, scheduler.When(func() bool { return w.Steps() == last }))
	err := s.Run(context.Background(), steps)
	return screen.Image, err
}

func spin(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	transform, rate := ecs.Write[Transform](q), ecs.Read[Spin](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		ts, rates := transform.Of(c), rate.Of(c)
		for i := range ts {
			ts[i].Matrix = ts[i].Mul(turnY(float64(rates[i])))
		}
	})
}

// follow places children. TopDown reaches a parent before its children, so one
// pass settles a hierarchy of any depth.
func follow(sys *scheduler.System) scheduler.Job {
	childOf := ecs.RelationOf[ecs.ChildOf](sys)
	transforms, offsets := ecs.WriteLookup[Transform](sys), ecs.ReadLookup[Offset](sys)
	return scheduler.Serial(func() error {
		for child, parent := range childOf.TopDown() {
			own, offset, base := transforms.Get(child), offsets.Get(child), transforms.Get(parent)
			if own != nil && offset != nil && base != nil {
				own.Matrix = base.Mul(offset.Matrix)
			}
		}
		return nil
	})
}

// legible is the least height of a picture in which the captions do not collide.
const legible = 520

var errCamera = errors.New("the scene needs exactly one entity with a Camera and a Transform")

// render draws every entity that has a Model and a Transform, with or without a Material.
func render(sys *scheduler.System) scheduler.Job {
	cameras := ecs.NewQuery(sys)
	camera, viewpoint := ecs.Read[Camera](cameras), ecs.Read[Transform](cameras)

	shapes := ecs.NewQuery(sys)
	model, transform := ecs.Read[Model](shapes), ecs.Read[Transform](shapes)
	material := ecs.ReadOr(shapes, defaultMaterial)

	captioned := ecs.NewQuery(sys)
	caption, anchor := ecs.Read[Caption](captioned), ecs.Read[Transform](captioned)

	screen := ecs.WriteResource[Screen](sys)
	return scheduler.Serial(func() error {
		if cameras.Count() != 1 {
			return errCamera
		}
		var r *raster
		for cam, t := range ecs.Zip(camera, viewpoint) {
			r = newRaster(screen.Width, screen.Height, cam.FieldOfView, t.Matrix)
		}
		for c := range shapes.Chunks() {
			models, ts, materials := model.Of(c), transform.Of(c), material.Of(c)
			for i := range models {
				r.draw(models[i], ts[i].Matrix, materials[i])
			}
		}
		screen.Image = r.resolve()
		for c, t := range ecs.Zip(caption, anchor) {
			if at, ok := r.pixel(t.Origin.Sub(Vector{Y: c.Below})); ok && screen.Height >= legible {
				picture.Label(screen.Image, at, c.Text)
			}
		}
		return nil
	})
}
