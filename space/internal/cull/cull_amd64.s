//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// BOUNDS puts the least and the greatest coordinate of the points from CX up to DX in
// every lane of low and high. Each is moved outwards by 2⁻²¹ of its size.
#define BOUNDS(axis, xlow, low, xhigh, high, again) \
	MOVQ   CX, AX                     \
	VMOVSS (axis)(AX*4), xlow         \
	VMOVSS (axis)(AX*4), xhigh        \
again:                                \
	VMINSS (axis)(AX*4), xlow, xlow   \
	VMAXSS (axis)(AX*4), xhigh, xhigh \
	INCQ   AX                         \
	CMPQ   AX, DX                     \
	JLT    again                      \
	VANDPS X7, xlow, X9               \
	VANDPS X7, xhigh, X10             \
	VMULSS X8, X9, X9                 \
	VMULSS X8, X10, X10               \
	VSUBSS X9, xlow, xlow             \
	VADDSS X10, xhigh, xhigh          \
	VBROADCASTSS xlow, low            \
	VBROADCASTSS xhigh, high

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
	MOVL $0x7fffffff, AX   // all but the sign
	VMOVD AX, X7
	MOVL $0x35000000, AX   // 2⁻²¹
	VMOVD AX, X8
	BOUNDS(R8, X0, Y0, X1, Y1, boundX)
	BOUNDS(R9, X2, Y2, X3, Y3, boundY)
	TESTQ R10, R10
	JEQ   start
	BOUNDS(R10, X4, Y4, X5, Y5, boundZ)

start:
	VBROADCASTSS limit+56(FP), Y6
	LEAQ      ·setBits(SB), R11
	VPMOVZXBD (255*8)(R11), Y7 // 0 to 7
	MOVL      $8, AX
	VMOVD     AX, X8
	VPBROADCASTD X8, Y8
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
	TESTQ  R10, R10
	JEQ    test
	GAP(R10, Y4, Y5, Y11)
	VADDPS Y11, Y10, Y10

test:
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
