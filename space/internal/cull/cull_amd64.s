//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// ACROSS applies op to all lanes of v, and leaves the result in each.
#define ACROSS(op, v) \
	VPERM2F128 $1, v, v, Y9 \
	op         Y9, v, v     \
	VPERMILPS  $0x4e, v, Y9 \
	op         Y9, v, v     \
	VPERMILPS  $0xb1, v, Y9 \
	op         Y9, v, v

// BOUNDS puts the least and the greatest coordinate of the group in every lane of low and high.
// It takes eight points from CX on and eight from DX on, with Y11 to repeat the last of a
// smaller group. Each bound is moved outwards by 2⁻²¹ of its size.
#define BOUNDS(axis, low, high) \
	VPERMPS (axis)(CX*4), Y11, Y9  \
	VPERMPS (axis)(DX*4), Y11, Y10 \
	VMINPS  Y9, Y10, low           \
	VMAXPS  Y9, Y10, high          \
	ACROSS(VMINPS, low)            \
	ACROSS(VMAXPS, high)           \
	VANDPS  Y12, low, Y9           \
	VANDPS  Y12, high, Y10         \
	VMULPS  Y13, Y9, Y9            \
	VMULPS  Y13, Y10, Y10          \
	VSUBPS  Y9, low, low           \
	VADDPS  Y10, high, high

// SPLAT puts a constant in every lane.
#define SPLAT(value, x, y) \
	MOVL         value, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// GAP puts in square the square of how far the 8 points from CX on lie outside the bounds.
// A bound that is NaN, as that of an infinite point is, counts as no bound.
#define GAP(axis, low, high, square) \
	VMOVUPS (axis)(CX*4), Y9  \
	VMAXPS  Y9, low, square      \
	VMINPS  square, high, square \
	VSUBPS  square, Y9, square   \
	VMULPS  square, square, square

// func near(p *Points, places *int32, runs []int, first, end int, limit float32) int
TEXT ·near(SB), NOSPLIT, $0-72
	MOVQ p+0(FP), AX
	MOVQ Points_X(AX), R8
	MOVQ Points_Y(AX), R9
	MOVQ Points_Z(AX), R10
	MOVQ first+40(FP), CX
	MOVQ end+48(FP), DX
	LEAQ ·setBits(SB), R11
	VPMOVZXBD (255*8)(R11), Y7 // 0 to 7
	SPLAT($8, X8, Y8)
	SPLAT($0x7fffffff, X12, Y12) // all but the sign
	SPLAT($0x35000000, X13, Y13) // 2⁻²¹
	LEAQ    -1(DX), BX
	SUBQ    CX, BX
	SPLAT(BX, X11, Y11)
	VPMINSD Y7, Y11, Y11
	SUBQ    $8, DX
	CMPQ    DX, CX
	CMOVQLT CX, DX
	BOUNDS(R8, Y0, Y1)
	BOUNDS(R9, Y2, Y3)
	BOUNDS(R10, Y4, Y5)

	VBROADCASTSS limit+56(FP), Y6
	MOVQ      places+8(FP), DI
	MOVQ      runs_base+16(FP), SI
	MOVQ      runs_len+24(FP), R12
	LEAQ      (SI)(R12*8), R12
	XORL      BX, BX // how many have passed
	JMP       next

run:
	MOVQ (SI), CX
	MOVQ 8(SI), DX
	VPBROADCASTD (SI), Y12  // CX
	VPBROADCASTD 8(SI), Y13
	VPSUBD Y7, Y13, Y13     // a lane is in the run while this exceeds CX
	ADDQ $16, SI

eight:
	GAP(R8, Y0, Y1, Y10)
	GAP(R9, Y2, Y3, Y11)
	VADDPS Y11, Y10, Y10
	GAP(R10, Y4, Y5, Y11)
	VADDPS Y11, Y10, Y10
	VCMPPS    $0x1a, Y6, Y10, Y10 // not greater, which NaN passes
	VPCMPGTD  Y12, Y13, Y11
	VANDPS    Y11, Y10, Y10
	VMOVMSKPS Y10, AX

	// All eight are stored, with those that passed first. The next store covers the others.
	VPMOVZXBD (R11)(AX*8), Y10
	VPADDD    Y12, Y10, Y10
	VMOVDQU   Y10, (DI)(BX*4)
	POPCNTL   AX, AX
	ADDQ      AX, BX
	VPADDD    Y8, Y12, Y12
	ADDQ      $8, CX
	CMPQ      CX, DX
	JLT       eight

next:
	CMPQ SI, R12
	JCS  run
	MOVQ BX, ret+64(FP)
	VZEROUPPER
	RET

// func all(places *int32, runs []int) int
TEXT ·all(SB), NOSPLIT, $0-40
	VPMOVZXBD ·setBits+(255*8)(SB), Y7 // 0 to 7
	SPLAT($8, X8, Y8)
	MOVQ places+0(FP), DI
	MOVQ runs_base+8(FP), SI
	MOVQ runs_len+16(FP), R12
	LEAQ (SI)(R12*8), R12
	XORL BX, BX // how many are listed
	JMP  next

run:
	VPBROADCASTD (SI), Y0
	VPADDD Y7, Y0, Y0
	MOVQ   BX, CX
	ADDQ   8(SI), BX
	SUBQ   (SI), BX
	ADDQ   $16, SI

	// Most runs take one turn, so the branch can be foreseen. The next run covers any excess.
thirtyTwo:
	VMOVDQU Y0, (DI)(CX*4)
	VPADDD  Y8, Y0, Y0
	VMOVDQU Y0, 32(DI)(CX*4)
	VPADDD  Y8, Y0, Y0
	VMOVDQU Y0, 64(DI)(CX*4)
	VPADDD  Y8, Y0, Y0
	VMOVDQU Y0, 96(DI)(CX*4)
	VPADDD  Y8, Y0, Y0
	ADDQ    $32, CX
	CMPQ    CX, BX
	JLT     thirtyTwo

next:
	CMPQ SI, R12
	JCS  run
	MOVQ BX, ret+32(FP)
	VZEROUPPER
	RET
