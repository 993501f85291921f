package kernel

// Path names the widest instructions that kernels use here: "avx512", "avx2", "neon"
// or "go". All give the same bits. It is "go" under the purego build tag, and under
// the race detector, which cannot see what assembly touches. On amd64,
// GODEBUG=cpu.avx512f=off or cpu.avx2=off narrows it.
func Path() string {
	for _, path := range []string{"avx512", "avx2", "neon"} {
		if Supports(path) {
			return path
		}
	}
	return "go"
}

// Supports reports whether generated code may use the instructions with a name
// that [Path] knows.
func Supports(path string) bool { return path == "go" || hasAssembly(path) }
