package main

import "github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"

//ecs:rows
func tableIsReadUpToItsCapacity(sum *int32, table []int32) {
	for _, x := range table[:cap(table)] {
		*sum += x
	}
}

func init() {
	driver.Register(driver.Kernel{
		Name: "tableIsReadUpToItsCapacity", Plain: tableIsReadUpToItsCapacity, Rows: tableIsReadUpToItsCapacityRows,
		Portable: tableIsReadUpToItsCapacityPortable, SIMD: tableIsReadUpToItsCapacitySIMD,
	})
}
