//go:build (amd64 || arm64) && !purego

package column

// Prefetch asks the processor to bring each address into its cache, and does not
// wait. It reads nothing, so nil is harmless.
//
//go:noescape
func Prefetch(addresses []Pointer)
