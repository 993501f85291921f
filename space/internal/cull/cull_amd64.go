//go:build !purego && !race

package cull

import "github.com/colonnade-ecs/colonnade/kernel"

var hasAssembly = kernel.Supports("avx2")

// setBits has, for each byte, the numbers of the bits that are set in it, a byte each.
//
//nolint:unused // the assembly reads it
var setBits = func() (table [256][8]uint8) {
	for bits := range table {
		count := 0
		for bit := range uint8(8) {
			if bits>>bit&1 != 0 {
				table[bits][count] = bit
				count++
			}
		}
	}
	return table
}()

//go:noescape
func near(p *Points, places *int32, runs []int, first, end, limit int) int

//go:noescape
func all(places *int32, runs []int) int
