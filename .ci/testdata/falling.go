// Falling is a user's first program with a kernel. It has no generated files, so it
// builds only once kernelgen has run.
package main

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
)

//go:generate go tool kernelgen

type Body struct{ Height, Speed float32 }

//ecs:rows
func fall(b *Body, dt float32) (landed bool) {
	b.Height = max(b.Height-b.Speed*dt, 0)
	return b.Height == 0
}

// Bodies at heights from 1 to 100 each fall by 3. That leaves 1 + 2 + ... + 97.
func main() {
	w := ecs.NewWorld()
	for i := range 100 {
		ecs.ComponentOf[Body](w).Set(w.Spawn(), Body{Height: float32(i + 1), Speed: 6})
	}
	q := ecs.NewQuery(w)
	bodies := ecs.Write[Body](q)
	var landed, total float32
	for c := range q.Chunks() {
		fallRows(bodies.Of(c), 0.5, func(int) { landed++ })
		for _, b := range bodies.Of(c) {
			total += b.Height
		}
	}
	fmt.Println(landed, "have landed, and the heights add up to", total)
}
