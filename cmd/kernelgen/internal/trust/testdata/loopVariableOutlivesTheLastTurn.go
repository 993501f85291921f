package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

//ecs:rows
func loopVariableOutlivesTheLastTurn(list *[4]int32, sum *int32) {
	for _, x := range list {
		if x > *sum {
			chosen := &x
			if x&1 == 0 {
				chosen = sum
			}
			*chosen += 2
			*sum += x
			return
		}
	}
}

func init() {
	driver.Register(driver.Kernel{
		Name: "loopVariableOutlivesTheLastTurn", Plain: loopVariableOutlivesTheLastTurn, Rows: loopVariableOutlivesTheLastTurnRows,
		Portable: loopVariableOutlivesTheLastTurnPortable, SIMD: loopVariableOutlivesTheLastTurnSIMD,
	})
}
