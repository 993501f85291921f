package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
	"github.com/colonnade-ecs/colonnade/kernel"
)

func applyAll[F kernel.Float](to *[6]F, x, y F) {
	*to = [6]F{kernel.Exp(x), kernel.Log(x), kernel.Pow(x, y), kernel.Sin(x), kernel.Cos(x * 100), kernel.Atan2(y, x)}
}

//ecs:rows
func everyFunctionHasItsBitsInLanes(wide *[6]float64, narrow *[6]float32) {
	applyAll(wide, wide[0], wide[1])
	applyAll(narrow, narrow[0], narrow[1])
}

func init() {
	driver.Register(driver.Kernel{
		Name: "everyFunctionHasItsBitsInLanes", Plain: everyFunctionHasItsBitsInLanes, Rows: everyFunctionHasItsBitsInLanesRows,
		Portable: everyFunctionHasItsBitsInLanesPortable, SIMD: everyFunctionHasItsBitsInLanesSIMD,
		HasAngles: true,
	})
}
