package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

// The offsets in these rows, and in the stack frame, are too large for the short forms of instructions.
type farRow struct {
	Near int8
	Gap  [600]uint64 `trust:"ignored"`
	Far  [3]float32
	Last int16
}

//ecs:rows
func farFieldsAreReached(p *farRow) {
	var counts [700]int16
	counts[uint16(p.Last)%700] = p.Last
	counts[uint8(p.Near)]++
	p.Far[uint8(p.Near)%3] += float32(counts[699-uint16(p.Near)%700])
	p.Last += counts[3]
	p.Near = int8(p.Far[2])
}

func init() {
	driver.Register(driver.Kernel{
		Name: "farFieldsAreReached", Plain: farFieldsAreReached, Rows: farFieldsAreReachedRows,
		Portable: farFieldsAreReachedPortable, SIMD: farFieldsAreReachedSIMD,
	})
}
