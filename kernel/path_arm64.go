//go:build !purego && !race

package kernel

// Every arm64 processor that Go runs on has NEON.
func hasAssembly(path string) bool { return path == "neon" }
