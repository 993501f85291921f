//go:build !amd64 || purego || race

package cull

const hasAssembly, hasWide = false, false

func near(*Points, *int32, []int, int, int, int) int { panic("cull: no assembly in this build") }

func nearWide(*Points, *int32, []int, int, int, int) int { panic("cull: no assembly in this build") }

func all(*int32, []int) int { panic("cull: no assembly in this build") }
