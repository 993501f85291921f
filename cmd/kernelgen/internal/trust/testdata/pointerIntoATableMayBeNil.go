package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

//ecs:rows
func pointerIntoATableMayBeNil(x *int32, table []int32) {
	var found *int32
	for i := range table {
		if table[i] > *x {
			found = &table[i]
		}
	}
	if found != nil {
		*x = *found
	}
}

func init() {
	driver.Register(driver.Kernel{
		Name: "pointerIntoATableMayBeNil", Plain: pointerIntoATableMayBeNil, Rows: pointerIntoATableMayBeNilRows,
		Portable: pointerIntoATableMayBeNilPortable, SIMD: pointerIntoATableMayBeNilSIMD,
	})
}
