//go:build !purego

#include "textflag.h"

// func Each(addresses []column.Pointer, size uintptr)
TEXT ·Each(SB), NOSPLIT, $0-32
	MOVQ addresses_base+0(FP), SI
	MOVQ addresses_len+8(FP), CX
	MOVQ size+24(FP), DX
	JMP  test

next:
	MOVQ       (SI)(CX*8), AX
	PREFETCHT0 (AX)
	PREFETCHT0 -1(AX)(DX*1)

test:
	DECQ CX
	JGE  next
	RET

// func Range(p column.Pointer, offset, size uintptr)
TEXT ·Range(SB), NOSPLIT, $0-24
	MOVQ p+0(FP), SI
	ADDQ offset+8(FP), SI
	MOVQ size+16(FP), CX
	ADDQ SI, CX

next:
	PREFETCHT0 (SI)
	ADDQ       $64, SI
	CMPQ       SI, CX
	JCS        next
	RET
