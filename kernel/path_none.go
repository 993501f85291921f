//go:build !(amd64 || arm64) || purego || race

package kernel

func hasAssembly(string) bool { return false }
