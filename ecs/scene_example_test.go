package ecs_test

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func ExampleReadScene() {
	type Tank struct {
		X   float64
		Gun ecs.Entity
	}
	type Gun struct{ Shells []int }
	file := strings.NewReader(`{"entities": [
		{"id": "hull", "components": {"Tank": {"Gun": "gun"}}},
		{"id": "gun", "relations": {"ChildOf": "hull"}, "components": {"Gun": {"Shells": [9, 9]}}},
		{"id": "smoke", "relations": {"ChildOf": "hull"}, "components": {"Disabled": {}}}]}`)
	w := ecs.NewWorld()
	cmds := ecs.NewCommands(w)

	tanks, guns := ecs.ComponentOf[Tank](w), ecs.ComponentOf[Gun](w) // meet the types, then read
	scene, err := ecs.ReadScene(w, file)
	if err != nil {
		panic(err)
	}
	for i := range 3 {
		tank := scene.Spawn()
		tanks.Get(tank.Entity("hull")).X = float64(10 * i)
	}

	reserve := scene.SpawnLater(cmds)
	guns.SetLater(cmds, reserve.Entity("gun"), Gun{})

	if err := cmds.Apply(); err != nil {
		panic(err)
	}
	for hull, tank := range ecs.Each(ecs.Read[Tank](ecs.NewQuery(w))) {
		fmt.Println(hull, tank.X, tank.Gun, guns.Get(tank.Gun).Shells)
	}
	// Output:
	// 1v1 0 2v1 [9 9]
	// 4v1 10 5v1 [9 9]
	// 7v1 20 8v1 [9 9]
	// 10v1 0 11v1 []
}

func ExampleCaptureScene() {
	w := ecs.NewWorld()
	childOf, cart, wheel := ecs.RelationOf[ecs.ChildOf](w), w.Spawn(), w.Spawn()
	if err := childOf.Set(wheel, cart); err != nil {
		panic(err)
	}

	scene, err := ecs.CaptureScene(w, cart)
	if err != nil {
		panic(err)
	}
	w.Despawn(cart) // the scene has its own copy
	another := scene.Spawn()
	newCart, newWheel := another.Entity(""), another.Entity(wheel.String())

	fmt.Println(slices.Equal(slices.Collect(childOf.Sources(newCart)), []ecs.Entity{newWheel}))
	// Output: true
}

func ExampleOnLoad() {
	images := map[string]*image.RGBA{"bat": image.NewRGBA(image.Rect(0, 0, 16, 16))}
	w := ecs.NewWorld()

	type Sprite struct {
		Name  string
		Image *image.RGBA `ecs:"shared"`
	}
	ecs.OnLoad(w, func(s *Sprite) error {
		if s.Image = images[s.Name]; s.Image == nil {
			return fmt.Errorf("no image is named %q", s.Name)
		}
		return nil
	})

	sprites := ecs.ComponentOf[Sprite](w)
	scene, err := ecs.ReadScene(w, strings.NewReader(`{"entities": [{"components": {"Sprite": {"Name": "bat"}}}]}`))
	if err != nil {
		panic(err)
	}
	fmt.Println(sprites.Get(scene.Spawn().Entity("")).Image.Bounds())
	// Output: (0,0)-(16,16)
}

type Behaviour interface{ Think() string }

type Idle struct{}
type Chase struct{ Prey ecs.Entity }

type Brain struct{ Now Behaviour }

func init() { ecs.RegisterInterface[Behaviour](Idle{}, &Chase{}) }

func (Idle) Think() string     { return "nothing to do" }
func (c *Chase) Think() string { return "after " + c.Prey.String() }

func ExampleRegister() {
	w := ecs.NewWorld()
	brains, wolf, sheep := ecs.ComponentOf[Brain](w), w.Spawn(), w.Spawn()
	brains.Set(wolf, Brain{&Chase{Prey: sheep}})
	var before ecs.Snapshot
	if err := w.Snapshot(&before); err != nil {
		panic(err)
	}
	brains.Get(wolf).Now = Idle{}
	if err := w.Restore(&before); err != nil {
		panic(err)
	}
	fmt.Println(brains.Get(wolf).Now.Think())
	// Output: after 2v1
}
