// Package wire is the container of a binary checkpoint: a header, then sections
// cut into checksummed frames. docs/checkpoint-format.md specifies it.
//
// A Writer and a Reader keep their first error and do nothing afterwards, so a
// caller checks once per loop and not once per number.
package wire

import (
	"errors"
	"hash/crc32"
)

const (
	// Version is the newest format that this build reads.
	Version = 3
	// FrameSize is the payload of every frame but the last of a section.
	FrameSize = 64 << 10

	// The magic number fails if a transfer strips the high bit or changes line ends.
	magic     = "\x89COLN\r\n\x1a"
	frameHead = 8 // tag and length
	sumSize   = 4
)

// The kinds of failure. Package ecs exports and documents them.
var (
	ErrForeign   = errors.New("not a checkpoint")
	ErrVersion   = errors.New("checkpoint of a newer format")
	ErrTruncated = errors.New("truncated checkpoint")
	ErrCorrupt   = errors.New("invalid checkpoint")
	ErrDataLoss  = errors.New("loading would lose data")
	ErrTooLarge  = errors.New("checkpoint too large")
	ErrUnsavable = errors.New("cannot be saved")
)

func checksum(sum uint32, p []byte) uint32 {
	// MakeTable returns one shared table for this polynomial, built on first use.
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), p)
}
