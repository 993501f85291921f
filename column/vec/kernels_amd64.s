//go:build !purego && !race

#include "textflag.h"

// Each kernel is written once, as a macro over instructions that are defined
// first for float32 and then for float64.
//
// DI is dst or x, SI is src or y, and CX is the size in bytes. Y8 and Y9 hold
// the scalar arguments in every lane.

// CANONICAL sets every bit of the lanes of d that hold a NaN.
#define CANONICAL(d, t) VCMP $3, d, d, t; VORPS t, d, d

// An operation updates d, from dst, given s, from src. It may overwrite s.
#define OP_ADD(d, s)        VADD s, d, d; CANONICAL(d, s)
#define OP_ADD_SCALED(d, s) VMUL Y8, s, s; OP_ADD(d, s)
#define OP_MUL(d, s)        VMUL s, d, d; CANONICAL(d, s)
#define OP_SCALE(d, s)      VMUL Y8, d, d; CANONICAL(d, s)
#define OP_FILL(d, s)       VMOVAPS Y8, d

// Given a NaN or two zeros, VMAX and VMIN return the operand written first.
#define OP_CLAMP(d, s) VMAX d, Y8, d; VMIN d, Y9, d

#define LOAD(move, from, to) move from, to
#define SKIP(move, from, to)

// STEP updates the bytes at offset off, as many as move carries in d and s,
// which are Y0 and Y1 or their lower halves.
#define STEP(op, src, dst, move, off, d, s) \
	src(move, off(SI), s); \
	dst(move, off(DI), d); \
	op(Y0, Y1);            \
	move d, off(DI)

// UPDATE applies op to 128 bytes at a time, then 32, then 16, then to single
// elements. src and dst are LOAD or SKIP, as op needs that input or not.
#define UPDATE(op, src, dst) \
	SUBQ $128, CX;                           \
	JB   rest;                               \
	PCALIGN $32;                             \
by128:                                       \
	STEP(op, src, dst, VMOVUPS, 0, Y0, Y1);  \
	STEP(op, src, dst, VMOVUPS, 32, Y0, Y1); \
	STEP(op, src, dst, VMOVUPS, 64, Y0, Y1); \
	STEP(op, src, dst, VMOVUPS, 96, Y0, Y1); \
	SUBQ $-128, SI;                          \
	SUBQ $-128, DI;                          \
	SUBQ $128, CX;                           \
	JAE  by128;                              \
rest:                                        \
	ANDL $127, CX;                           \
	JZ   done;                               \
	CMPL CX, $32;                            \
	JB   by16;                               \
	STEP(op, src, dst, VMOVUPS, 0, Y0, Y1);  \
	ADVANCE(32);                             \
	JMP  rest;                               \
by16:                                        \
	CMPL CX, $16;                            \
	JB   single;                             \
	STEP(op, src, dst, VMOVUPS, 0, X0, X1);  \
	ADVANCE(16);                             \
	JZ   done;                               \
single:                                      \
	STEP(op, src, dst, VMOV1, 0, X0, X1);    \
	ADVANCE(WIDTH);                          \
	JNZ  single;                             \
done:                                        \
	VZEROUPPER

#define ADVANCE(n) ADDQ $n, SI; ADDQ $n, DI; SUBQ $n, CX

// REDUCE feeds each group to the partial results in Y0 to Y3 with take, and
// folds their halves together with merge, leaving the result in X0's low lane.
#define REDUCE(take, merge) \
	PCALIGN $32;             \
group:                       \
	take(0, Y0);             \
	take(32, Y1);            \
	take(64, Y2);            \
	take(96, Y3);            \
	ADVANCE(128);            \
	JNZ group;               \
	merge(Y2, Y0, Y5);       \
	merge(Y3, Y1, Y5);       \
	merge(Y1, Y0, Y5);       \
	VEXTRACTF128 $1, Y0, X1; \
	merge(X1, X0, X5);       \
	VMOVHLPS X0, X0, X1;     \
	merge(X1, X0, X5);       \
	FOLD_PAIR(merge);        \
	VZEROUPPER

#define START VMOVAPS Y0, Y1; VMOVAPS Y0, Y2; VMOVAPS Y0, Y3

#define PLUS(s, d, t)    VADD s, d, d
#define TAKE_SUM(off, d) VADD off(DI), d, d
#define TAKE_DOT(off, d) VMOVUPS off(DI), Y4; VMUL off(SI), Y4, Y4; VADD Y4, d, d
#define SUM              VXORPS X0, X0, X0; START; REDUCE(TAKE_SUM, PLUS)
#define DOT              VXORPS X0, X0, X0; START; REDUCE(TAKE_DOT, PLUS)

// LEAST takes VMIN both ways round and joins the bits, so that a NaN or a -0
// survives from either side. The maximum is minus the minimum of the negations.
#define LEAST(s, d, t)   VMIN s, d, t; VMIN d, s, d; VORPS t, d, d
#define TAKE_MIN(off, d) VMOVUPS off(DI), Y4; LEAST(Y4, d, Y5)
#define TAKE_MAX(off, d) VXORPS off(DI), Y8, Y4; LEAST(Y4, d, Y5)
#define MINIMUM          VMOVUPS (DI), Y0; START; REDUCE(TAKE_MIN, LEAST)
#define MAXIMUM \
	VPCMPEQD Y8, Y8, Y8;         \
	VSHIFT $(8*WIDTH-1), Y8, Y8; \
	VXORPS (DI), Y8, Y0;         \
	START;                       \
	REDUCE(TAKE_MAX, LEAST);     \
	VXORPS X8, X0, X0

#define WIDTH  4
#define VMOV1  VMOVSS
#define VADD   VADDPS
#define VMUL   VMULPS
#define VMIN   VMINPS
#define VMAX   VMAXPS
#define VCMP   VCMPPS
#define VSHIFT VPSLLD
#define FOLD_PAIR(merge) VMOVSHDUP X0, X1; merge(X1, X0, X5)

TEXT ·add32(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	UPDATE(OP_ADD, LOAD, LOAD)
	RET

TEXT ·addScaled32(SB), NOSPLIT, $0-28
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VBROADCASTSS k+24(FP), Y8
	UPDATE(OP_ADD_SCALED, LOAD, LOAD)
	RET

TEXT ·mul32(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	UPDATE(OP_MUL, LOAD, LOAD)
	RET

TEXT ·scale32(SB), NOSPLIT, $0-20
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSS k+16(FP), Y8
	UPDATE(OP_SCALE, SKIP, LOAD)
	RET

TEXT ·clamp32(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSS lo+16(FP), Y8
	VBROADCASTSS hi+20(FP), Y9
	UPDATE(OP_CLAMP, SKIP, LOAD)
	RET

TEXT ·fill32(SB), NOSPLIT, $0-20
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSS k+16(FP), Y8
	UPDATE(OP_FILL, SKIP, SKIP)
	RET

TEXT ·sum32(SB), NOSPLIT, $0-20
	MOVQ x+0(FP), DI
	MOVQ n+8(FP), CX
	SUM
	VMOVSS X0, ret+16(FP)
	RET

TEXT ·dot32(SB), NOSPLIT, $0-28
	MOVQ x+0(FP), DI
	MOVQ y+8(FP), SI
	MOVQ n+16(FP), CX
	DOT
	VMOVSS X0, ret+24(FP)
	RET

TEXT ·min32(SB), NOSPLIT, $0-20
	MOVQ x+0(FP), DI
	MOVQ n+8(FP), CX
	MINIMUM
	VMOVSS X0, ret+16(FP)
	RET

TEXT ·max32(SB), NOSPLIT, $0-20
	MOVQ x+0(FP), DI
	MOVQ n+8(FP), CX
	MAXIMUM
	VMOVSS X0, ret+16(FP)
	RET

#undef WIDTH
#undef VMOV1
#undef VADD
#undef VMUL
#undef VMIN
#undef VMAX
#undef VCMP
#undef VSHIFT
#undef FOLD_PAIR

#define WIDTH  8
#define VMOV1  VMOVSD
#define VADD   VADDPD
#define VMUL   VMULPD
#define VMIN   VMINPD
#define VMAX   VMAXPD
#define VCMP   VCMPPD
#define VSHIFT VPSLLQ
#define FOLD_PAIR(merge)

TEXT ·add64(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	UPDATE(OP_ADD, LOAD, LOAD)
	RET

TEXT ·addScaled64(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VBROADCASTSD k+24(FP), Y8
	UPDATE(OP_ADD_SCALED, LOAD, LOAD)
	RET

TEXT ·mul64(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	UPDATE(OP_MUL, LOAD, LOAD)
	RET

TEXT ·scale64(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSD k+16(FP), Y8
	UPDATE(OP_SCALE, SKIP, LOAD)
	RET

TEXT ·clamp64(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSD lo+16(FP), Y8
	VBROADCASTSD hi+24(FP), Y9
	UPDATE(OP_CLAMP, SKIP, LOAD)
	RET

TEXT ·fill64(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSD k+16(FP), Y8
	UPDATE(OP_FILL, SKIP, SKIP)
	RET

TEXT ·sum64(SB), NOSPLIT, $0-24
	MOVQ x+0(FP), DI
	MOVQ n+8(FP), CX
	SUM
	VMOVSD X0, ret+16(FP)
	RET

TEXT ·dot64(SB), NOSPLIT, $0-32
	MOVQ x+0(FP), DI
	MOVQ y+8(FP), SI
	MOVQ n+16(FP), CX
	DOT
	VMOVSD X0, ret+24(FP)
	RET

TEXT ·min64(SB), NOSPLIT, $0-24
	MOVQ x+0(FP), DI
	MOVQ n+8(FP), CX
	MINIMUM
	VMOVSD X0, ret+16(FP)
	RET

TEXT ·max64(SB), NOSPLIT, $0-24
	MOVQ x+0(FP), DI
	MOVQ n+8(FP), CX
	MAXIMUM
	VMOVSD X0, ret+16(FP)
	RET
