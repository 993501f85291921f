package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

type everyNumber struct {
	I8  int8
	U8  uint8
	I16 int16
	U16 uint16
	I32 int32
	U32 uint32
	F32 float32
	I64 int64
	U64 uint64
	F64 float64
}

func convertAll[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](x T) everyNumber {
	return everyNumber{int8(x), uint8(x), int16(x), uint16(x), int32(x), uint32(x), float32(x), int64(x), uint64(x), float64(x)}
}

//ecs:rows
func everyConversionIsGos(to *[10]everyNumber, x *everyNumber) {
	*to = [10]everyNumber{
		convertAll(x.I8), convertAll(x.U8), convertAll(x.I16), convertAll(x.U16), convertAll(x.I32),
		convertAll(x.U32), convertAll(x.F32), convertAll(x.I64), convertAll(x.U64), convertAll(x.F64),
	}
}

func init() {
	driver.Register(driver.Kernel{
		Name: "everyConversionIsGos", Plain: everyConversionIsGos, Rows: everyConversionIsGosRows,
		Portable: everyConversionIsGosPortable, SIMD: everyConversionIsGosSIMD,
	})
}
