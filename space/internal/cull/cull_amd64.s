//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// SPLAT puts a 32-bit number in every lane.
#define SPLAT(value, x, y) \
	MOVL         value, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// MEMBER is the size of one of the group on the stack: each coordinate fills a register.
#define MEMBER 96

// CLOSER lowers each lane of Y3 to the square of the distance from a member to that lane's point
// in Y0, Y1 and Y2. Each square is divided by 2¹⁶ and rounded down, so the three cannot overflow.
#define CLOSER(member) \
	VPSUBW  (member)(AX), Y0, Y9     \
	VPSUBW  (member+32)(AX), Y1, Y10 \
	VPSUBW  (member+64)(AX), Y2, Y11 \
	VPMULHW Y9, Y9, Y9               \
	VPMULHW Y10, Y10, Y10            \
	VPMULHW Y11, Y11, Y11            \
	VPADDW  Y10, Y9, Y9              \
	VPADDW  Y11, Y9, Y9              \
	VPMINUW Y9, Y3, Y3

// LIST adds to the list those of the eight places from Y12 on that have a bit in the register
// bits. All eight are stored, with those that passed first. The next store covers the others.
#define LIST(bits) \
	VPMOVZXBD (R11)(bits*8), Y9 \
	VPADDD    Y12, Y9, Y9       \
	VMOVDQU   Y9, (DI)          \
	POPCNTL   bits, bits        \
	LEAQ      (DI)(bits*4), DI  \
	VPADDD    Y8, Y12, Y12

// func near(p *Points, places *int32, runs []int, first, end, limit int) int
TEXT ·near(SB), 0, $1568-72
	MOVQ p+0(FP), AX
	MOVQ Points_X(AX), R8
	MOVQ Points_Y(AX), R9
	MOVQ Points_Z(AX), R10

	// The members lie from R13 up to R14. The last is repeated, to make a multiple of four.
	MOVQ   first+40(FP), CX
	MOVQ   end+48(FP), DX
	LEAQ   31(SP), R13
	ANDQ   $-32, R13
	LEAQ   3(DX), R14
	SUBQ   CX, R14
	ANDQ   $-4, R14
	IMULQ  $MEMBER, R14
	ADDQ   R13, R14
	DECQ   DX
	MOVQ   R13, AX

member:
	VPBROADCASTW (R8)(CX*2), Y0
	VPBROADCASTW (R9)(CX*2), Y1
	VPBROADCASTW (R10)(CX*2), Y2
	VMOVDQA      Y0, (AX)
	VMOVDQA      Y1, 32(AX)
	VMOVDQA      Y2, 64(AX)
	CMPQ         CX, DX
	ADCQ         $0, CX
	ADDQ         $MEMBER, AX
	CMPQ         AX, R14
	JCS          member

	LEAQ         ·setBits(SB), R11
	VPMOVZXBW    (255*8)(R11), X7 // 0 to 7
	SPLAT($0x80008, X8, Y8)
	VPADDW       X8, X7, X8
	VINSERTI128  $1, X8, Y7, Y7   // 0 to 15
	SPLAT($8, X8, Y8)
	MOVQ         limit+56(FP), AX
	VMOVD        AX, X6
	VPBROADCASTW X6, Y6
	MOVQ         places+8(FP), DI
	MOVQ         runs_base+16(FP), SI
	MOVQ         runs_len+24(FP), R12
	LEAQ         (SI)(R12*8), R12
	JMP          next

run:
	MOVQ         (SI), CX
	VPBROADCASTD (SI), Y12

sixteen:
	VMOVDQU  (R8)(CX*2), Y0
	VMOVDQU  (R9)(CX*2), Y1
	VMOVDQU  (R10)(CX*2), Y2
	VPCMPEQW Y3, Y3, Y3
	MOVQ     R13, AX

four:
	CLOSER(0)
	CLOSER(MEMBER)
	CLOSER(2*MEMBER)
	CLOSER(3*MEMBER)
	ADDQ $(4*MEMBER), AX
	CMPQ AX, R14
	JCS  four

	// A lane passes if it is within the limit, and before the run's end.
	VPMINUW      Y6, Y3, Y4
	VPCMPEQW     Y4, Y3, Y3
	MOVQ         8(SI), DX
	SUBQ         CX, DX
	MOVL         $16, AX
	CMPQ         DX, AX
	CMOVQLT      DX, AX
	VMOVD        AX, X4
	VPBROADCASTW X4, Y4
	VPCMPGTW     Y7, Y4, Y4
	VPAND        Y4, Y3, Y3
	VPACKSSWB    Y3, Y3, Y3
	VPMOVMSKB    Y3, BX
	MOVBLZX      BX, AX
	SHRL         $24, BX
	LIST(AX)
	LIST(BX)
	ADDQ         $16, CX
	CMPQ         DX, $16
	JGT          sixteen
	ADDQ         $16, SI

next:
	CMPQ SI, R12
	JCS  run
	SUBQ places+8(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+64(FP)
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
twentyFour:
	VMOVDQU Y0, (DI)(CX*4)
	VPADDD  Y8, Y0, Y0
	VMOVDQU Y0, 32(DI)(CX*4)
	VPADDD  Y8, Y0, Y0
	VMOVDQU Y0, 64(DI)(CX*4)
	VPADDD  Y8, Y0, Y0
	ADDQ    $24, CX
	CMPQ    CX, BX
	JLT     twentyFour

next:
	CMPQ SI, R12
	JCS  run
	MOVQ BX, ret+32(FP)
	VZEROUPPER
	RET
