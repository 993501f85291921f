package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

func operateOn[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64](all *[12]T) {
	x, y := all[0], all[1]
	*all = [12]T{x * y, x << uint8(y), x >> uint8(y), min(x, y), max(x, y), x / 7, x % 10, x / 8, x / ^T(2), x >> 3, x, y}
	if y != 0 {
		all[10], all[11] = x/y, x%y
	}
}

//ecs:rows
func everyIntegerOperationIsGos(a *[12]int8, b *[12]uint8, c *[12]int16, d *[12]uint16, e *[12]int32, f *[12]uint32, g *[12]int64, h *[12]uint64) {
	operateOn(a)
	operateOn(b)
	operateOn(c)
	operateOn(d)
	operateOn(e)
	operateOn(f)
	operateOn(g)
	operateOn(h)
}

func init() {
	driver.Register(driver.Kernel{
		Name: "everyIntegerOperationIsGos", Plain: everyIntegerOperationIsGos, Rows: everyIntegerOperationIsGosRows,
		Portable: everyIntegerOperationIsGosPortable, SIMD: everyIntegerOperationIsGosSIMD,
	})
}
