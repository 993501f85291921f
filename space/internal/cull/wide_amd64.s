//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// nearWide lists the same places as near, with AVX-512, which can pack the lanes that pass a
// test. So it first tests each point once, against the group's bounding box, and packs those
// that pass into a queue. Only the queue meets every member, and in whole registers.
// It needs the extensions F, VL and BW, and VBMI2 for VPCOMPRESSW.

// The frame holds the members as near's does, and then the queue's coordinates by axis.
// The queue is emptied once it has FULL points, and until then may gain 32 at a time.
#define MEMBER 192
#define QUEUE  (16*MEMBER)
#define FULL   512
#define AXIS   (2*(FULL+32))

// BOX puts the group's least coordinate in each lane of low, and its extent in each of size.
// Units wrap around, so they are counted from 2¹⁵ before the first member. K1 has the members.
#define BOX(axis, low, size) \
	VPBROADCASTW (axis)(CX*2), Y0     \
	VPSUBW       Y15, Y0, Y1          \
	VMOVDQU16    (axis)(CX*2), K1, Y0 \
	VPSUBW       Y1, Y0, Y0           \
	VEXTRACTI128 $1, Y0, X2           \
	VPMINUW      X2, X0, X3           \
	VPMAXUW      X2, X0, X4           \
	VPXOR        X14, X4, X4          \
	VPHMINPOSUW  X3, X3               \
	VPHMINPOSUW  X4, X4               \
	VPXOR        X14, X4, X4          \
	VPSUBW       X3, X4, X4           \
	VPADDW       X1, X3, X3           \
	VPBROADCASTW X3, low              \
	VPBROADCASTW X4, size

// GAP loads 32 coordinates, and squares how far each lies outside the box, the shorter way round.
#define GAP(axis, low, size, at, square) \
	VMOVDQU64 (axis)(CX*2), at     \
	VPSUBW    low, at, square      \
	VPSUBUSW  size, square, square \
	VPSUBW    at, low, Z4          \
	VPMINUW   Z4, square, square   \
	VPMULHUW  square, square, square

// ENQUEUE adds the coordinates that have a bit in K1 to the queue, which holds BX points.
#define ENQUEUE(n, at) \
	VPCOMPRESSW at, K1, at \
	VMOVDQU64   at, (QUEUE+n*AXIS)(R13)(BX*2)

// CLOSER is as in near.
#define CLOSER(member) \
	VPSUBW  (member)(AX), Z0, Z9      \
	VPSUBW  (member+64)(AX), Z1, Z10  \
	VPSUBW  (member+128)(AX), Z2, Z11 \
	VPMULHW Z9, Z9, Z9                \
	VPMULHW Z10, Z10, Z10             \
	VPMULHW Z11, Z11, Z11             \
	VPADDW  Z10, Z9, Z9               \
	VPADDW  Z11, Z9, Z9               \
	VPMINUW Z9, Z3, Z3

// WITHIN sets K1 for the lanes of Z3 that are within the limit, among the first AX.
#define WITHIN \
	MOVL    $32, DX        \
	CMPQ    AX, DX         \
	CMOVQLT AX, DX         \
	XORL    AX, AX         \
	BTSQ    DX, AX         \
	DECQ    AX             \
	KMOVD   AX, K1         \
	VPCMPUW $2, Z6, Z3, K1, K1

// LIST stores the places in Z9 and Z10 that have a bit in K1, from DI + 4 × at on, and adds
// their number to at. It may write 32 places.
#define LIST(at) \
	KSHIFTRD    $16, K1, K2     \
	VPCOMPRESSD Z9, K1, Z9      \
	VPCOMPRESSD Z10, K2, Z10    \
	KMOVD       K1, AX          \
	MOVWLZX     AX, DX          \
	POPCNTL     DX, DX          \
	POPCNTL     AX, AX          \
	ADDQ        at, DX          \
	VMOVDQU64   Z9, (DI)(at*4)  \
	VMOVDQU64   Z10, (DI)(DX*4) \
	ADDQ        AX, at

// func nearWide(p *Points, places *int32, runs []int, first, end, limit int) int
TEXT ·nearWide(SB), 0, $6400-72
	MOVQ p+0(FP), AX
	MOVQ Points_X(AX), R8
	MOVQ Points_Y(AX), R9
	MOVQ Points_Z(AX), R10

	MOVQ         first+40(FP), CX
	MOVQ         end+48(FP), R14
	SUBQ         CX, R14
	XORL         AX, AX
	BTSL         R14, AX
	DECL         AX
	KMOVD        AX, K1
	VPCMPEQW     Y14, Y14, Y14
	VPSLLW       $15, Y14, Y15
	BOX(R8, Z16, Z17)
	BOX(R9, Z18, Z19)
	BOX(R10, Z20, Z21)

	// The members lie from R13 up to R14. The last is repeated, to make a multiple of four.
	LEAQ  63(SP), R13
	ANDQ  $-64, R13
	LEAQ  -1(CX)(R14*1), DX
	ADDQ  $3, R14
	ANDQ  $-4, R14
	IMULQ $MEMBER, R14
	ADDQ  R13, R14
	MOVQ  R13, AX

member:
	VPBROADCASTW (R8)(CX*2), Z0
	VPBROADCASTW (R9)(CX*2), Z1
	VPBROADCASTW (R10)(CX*2), Z2
	VMOVDQA64    Z0, (AX)
	VMOVDQA64    Z1, 64(AX)
	VMOVDQA64    Z2, 128(AX)
	CMPQ         CX, DX
	ADCQ         $0, CX
	ADDQ         $MEMBER, AX
	CMPQ         AX, R14
	JCS          member

	MOVQ         limit+56(FP), DI
	VPBROADCASTW DI, Z6
	VPMOVZXBD    ·upTo32(SB), Z7
	VPMOVZXBD    ·upTo32+16(SB), Z8
	MOVQ         places+8(FP), DI // the end of those that have passed both tests; the queue's places follow
	MOVQ         runs_base+16(FP), SI
	MOVQ         runs_len+24(FP), R12
	LEAQ         (SI)(R12*8), R12
	XORL         BX, BX
	CMPQ         SI, R12
	JCC          done

run:
	MOVQ (SI), CX

box:
	GAP(R8, Z16, Z17, Z0, Z3)
	GAP(R9, Z18, Z19, Z1, Z5)
	VPADDW       Z5, Z3, Z3
	GAP(R10, Z20, Z21, Z2, Z5)
	VPADDW       Z5, Z3, Z3
	MOVQ         8(SI), AX
	SUBQ         CX, AX
	WITHIN
	ENQUEUE(0, Z0)
	ENQUEUE(1, Z1)
	ENQUEUE(2, Z2)
	VPBROADCASTD CX, Z10
	VPADDD       Z7, Z10, Z9
	VPADDD       Z8, Z10, Z10
	LIST(BX)
	ADDQ         $32, CX
	CMPQ         BX, $FULL
	JGE          empty

onward:
	CMPQ CX, 8(SI)
	JLT  box
	ADDQ $16, SI
	CMPQ SI, R12
	JCS  run

	// R11 of the queue have been tested, and R15 of those have passed.
empty:
	XORL R11, R11
	XORL R15, R15
	JMP  more

exact:
	VMOVDQU64  QUEUE(R13)(R11*2), Z0
	VMOVDQU64  (QUEUE+AXIS)(R13)(R11*2), Z1
	VMOVDQU64  (QUEUE+2*AXIS)(R13)(R11*2), Z2
	VPTERNLOGD $0xff, Z0, Z0, Z3
	MOVQ       R13, AX

four:
	CLOSER(0)
	CLOSER(MEMBER)
	CLOSER(2*MEMBER)
	CLOSER(3*MEMBER)
	ADDQ      $(4*MEMBER), AX
	CMPQ      AX, R14
	JCS       four
	MOVQ      BX, AX
	SUBQ      R11, AX
	WITHIN
	VMOVDQU64 (DI)(R11*4), Z9
	VMOVDQU64 64(DI)(R11*4), Z10
	LIST(R15)
	ADDQ      $32, R11

more:
	CMPQ R11, BX
	JLT  exact
	LEAQ (DI)(R15*4), DI
	XORL BX, BX
	CMPQ SI, R12
	JCS  onward

done:
	SUBQ places+8(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+64(FP)
	VZEROUPPER
	RET
