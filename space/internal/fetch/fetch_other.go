//go:build !amd64 || purego

package fetch

import "github.com/colonnade-ecs/colonnade/column"

// Each fetches the first byte at each address, where package column can.
func Each(addresses []column.Pointer, _ uintptr) { column.Prefetch(addresses) }

// Range does nothing on this target.
func Range(column.Pointer, uintptr, uintptr) {}
