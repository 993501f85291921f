//go:build !purego && !race

package cull

import "github.com/colonnade-ecs/colonnade/kernel"

var hasAssembly, hasWide = kernel.Supports("avx2"), kernel.Supports("avx512")

//nolint:unused // the assembly reads it
var upTo32 = func() (numbers [32]uint8) {
	for i := range numbers {
		numbers[i] = uint8(i)
	}
	return numbers
}()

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
func nearWide(p *Points, places *int32, runs []int, first, end, limit int) int

//go:noescape
func all(places *int32, runs []int) int
