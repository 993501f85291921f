//go:build !purego

package stream

// copyLines copies src to dst, which is as long, and is one or more whole cache lines.
//
//go:noescape
func copyLines(dst, src []byte)
