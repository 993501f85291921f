//go:build !purego

package fetch

import "github.com/colonnade-ecs/colonnade/column"

// Each fetches the first and the last of size bytes at each address. One that is nil is harmless.
//
//go:noescape
func Each(addresses []column.Pointer, size uintptr)

// Range fetches size bytes, which start so far past p. They need not exist.
//
//go:noescape
func Range(p column.Pointer, offset, size uintptr)
