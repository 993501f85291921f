package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

// A few rows take so many turns that the assembly returns to Go before it has done them all.
//
//ecs:rows
func longLoopsResume(x *uint32) bool {
	turns := uint32(3)
	if *x == 5 {
		turns = 40_000
	}
	for range turns {
		*x = *x*1664525 + *x>>7 + 1
	}
	return *x&1 == 0
}

func init() {
	driver.Register(driver.Kernel{
		Name: "longLoopsResume", Plain: longLoopsResume, Rows: longLoopsResumeRows,
		Portable: longLoopsResumePortable, SIMD: longLoopsResumeSIMD,
	})
}
