//go:build (!amd64 && !arm64) || purego

package column

// Prefetch asks the processor to bring each address into its cache. On this
// target it does nothing.
func Prefetch([]Pointer) {}
