//go:build !amd64 || purego

package stream

func copyLines(dst, src []byte) { copy(dst, src) }
