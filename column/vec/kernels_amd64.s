//go:build !purego && !race

#include "textflag.h"

// Each kernel is written once, as a macro over instructions that are defined
// first for float32 and then for float64.
//
// DI is dst or x, SI is src or y, and CX is the size in bytes. Y8 and Y9 hold
// the scalar arguments in every lane.

// An operation finds src's elements in r, and dst's in d, which may be memory.
// It leaves its result in r.
#define OP_ADD(d, r)        VADD d, r, r
#define OP_ADD_SCALED(d, r) VMUL Y8, r, r; VADD d, r, r
#define OP_MUL(d, r)        VMUL d, r, r
#define OP_SCALE(d, r)      VMUL d, Y8, r
#define OP_FILL(d, r)       VMOVAPS Y8, r

// Given a NaN or two zeros, VMAX and VMIN return the operand written first.
#define OP_CLAMP(d, r) VMAX d, Y8, r; VMIN r, Y9, r

#define LOAD(move, from, to) move from, to
#define SKIP(move, from, to)
#define MEND(code) code
#define KEEP(code)

// CANONICAL sets every bit of the lanes of Y0 that hold a NaN.
#define CANONICAL VCMP $3, Y0, Y0, Y4; VORPS Y4, Y0, Y0

// Doing that to every vector slows the main loop on data outside L1. So the
// loop only notes in Y7 whether it stored a NaN, with one comparison for two
// vectors. If it did, REVISIT goes over its output, from DX to DI.
#define NOTE_START MOVQ DI, DX; VXORPS X7, X7, X7
#define NOTE       VCMP $3, Y0, Y1, Y4; VCMP $3, Y2, Y3, Y5; VORPS Y4, Y5, Y4; VORPS Y4, Y7, Y7
#define NOTE_END   VEXTRACTF128 $1, Y7, X4; VORPS X4, X7, X7; VMOVMSKPS X7, AX; TESTL AX, AX; JNZ revisit
#define REVISIT \
revisit:              \
	VMOVUPS (DX), Y0; \
	CANONICAL;        \
	VMOVUPS Y0, (DX); \
	ADDQ    $32, DX;  \
	CMPQ    DX, DI;   \
	JB      revisit;  \
	JMP     rest

// STEP updates the 32 bytes at offset off, and leaves them in r.
#define STEP(op, src, off, r) src(VMOVUPS, off(SI), r); op(off(DI), r); VMOVUPS r, off(DI)

// TAIL updates and passes the n bytes that move carries in d and r, which are
// Y4 and Y0 or their lower halves.
#define TAIL(op, src, nans, n, move, d, r) \
	src(move, (SI), r); \
	move (DI), d;       \
	op(Y4, Y0);         \
	nans(CANONICAL);    \
	move r, (DI);       \
	ADVANCE(n)

// UPDATE applies op to 128 bytes at a time, then 32, then 16, then to single
// elements, and returns. src is LOAD, or SKIP if there is no src. nans is MEND
// to make NaNs canonical, or KEEP.
#define UPDATE(op, src, nans) \
	SUBQ $128, CX;                             \
	JB   rest;                                 \
	nans(NOTE_START);                          \
	PCALIGN $32;                               \
by128:                                         \
	STEP(op, src, 0, Y0);                      \
	STEP(op, src, 32, Y1);                     \
	STEP(op, src, 64, Y2);                     \
	STEP(op, src, 96, Y3);                     \
	nans(NOTE);                                \
	SUBQ $-128, SI;                            \
	SUBQ $-128, DI;                            \
	SUBQ $128, CX;                             \
	JAE  by128;                                \
	nans(NOTE_END);                            \
rest:                                          \
	ANDL $127, CX;                             \
	JNZ  by32;                                 \
done:                                          \
	VZEROUPPER;                                \
	RET;                                       \
	nans(REVISIT);                             \
by32:                                          \
	CMPL CX, $32;                              \
	JB   by16;                                 \
	TAIL(op, src, nans, 32, VMOVUPS, Y4, Y0);  \
	JNZ  by32;                                 \
	JMP  done;                                 \
by16:                                          \
	CMPL CX, $16;                              \
	JB   single;                               \
	TAIL(op, src, nans, 16, VMOVUPS, X4, X0);  \
	JZ   done;                                 \
single:                                        \
	TAIL(op, src, nans, WIDTH, VMOV1, X4, X0); \
	JNZ  single;                               \
	JMP  done

#define ADVANCE(n) ADDQ $n, SI; ADDQ $n, DI; SUBQ $n, CX

// GROUPS feeds each group to the partial results in Y0 to Y3 with take.
#define GROUPS(take) \
	PCALIGN $32;  \
group:            \
	take(0, Y0);  \
	take(32, Y1); \
	take(64, Y2); \
	take(96, Y3); \
	ADVANCE(128); \
	JNZ group

// RESUME is GROUPS for partial results that are kept at DX, and returns.
#define RESUME(take) \
	VMOVUPS 0(DX), Y0; VMOVUPS 32(DX), Y1; VMOVUPS 64(DX), Y2; VMOVUPS 96(DX), Y3; \
	GROUPS(take);                                                                  \
	VMOVUPS Y0, 0(DX); VMOVUPS Y1, 32(DX); VMOVUPS Y2, 64(DX); VMOVUPS Y3, 96(DX); \
	VZEROUPPER;                                                                    \
	RET

// REDUCE is GROUPS, and then folds the halves of the partial results together
// with merge, leaving the result in X0's low lane.
#define REDUCE(take, merge) \
	GROUPS(take);            \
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
	UPDATE(OP_ADD, LOAD, MEND)

TEXT ·addScaled32(SB), NOSPLIT, $0-28
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VBROADCASTSS k+24(FP), Y8
	UPDATE(OP_ADD_SCALED, LOAD, MEND)

TEXT ·mul32(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	UPDATE(OP_MUL, LOAD, MEND)

TEXT ·scale32(SB), NOSPLIT, $0-20
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSS k+16(FP), Y8
	UPDATE(OP_SCALE, SKIP, MEND)

TEXT ·clamp32(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSS lo+16(FP), Y8
	VBROADCASTSS hi+20(FP), Y9
	UPDATE(OP_CLAMP, SKIP, KEEP)

TEXT ·fill32(SB), NOSPLIT, $0-20
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSS k+16(FP), Y8
	UPDATE(OP_FILL, SKIP, KEEP)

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

TEXT ·sumInto32(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DX
	MOVQ x+8(FP), DI
	MOVQ n+16(FP), CX
	RESUME(TAKE_SUM)

TEXT ·dotInto32(SB), NOSPLIT, $0-32
	MOVQ sums+0(FP), DX
	MOVQ x+8(FP), DI
	MOVQ y+16(FP), SI
	MOVQ n+24(FP), CX
	RESUME(TAKE_DOT)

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
	UPDATE(OP_ADD, LOAD, MEND)

TEXT ·addScaled64(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	VBROADCASTSD k+24(FP), Y8
	UPDATE(OP_ADD_SCALED, LOAD, MEND)

TEXT ·mul64(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	UPDATE(OP_MUL, LOAD, MEND)

TEXT ·scale64(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSD k+16(FP), Y8
	UPDATE(OP_SCALE, SKIP, MEND)

TEXT ·clamp64(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSD lo+16(FP), Y8
	VBROADCASTSD hi+24(FP), Y9
	UPDATE(OP_CLAMP, SKIP, KEEP)

TEXT ·fill64(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	VBROADCASTSD k+16(FP), Y8
	UPDATE(OP_FILL, SKIP, KEEP)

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

TEXT ·sumInto64(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DX
	MOVQ x+8(FP), DI
	MOVQ n+16(FP), CX
	RESUME(TAKE_SUM)

TEXT ·dotInto64(SB), NOSPLIT, $0-32
	MOVQ sums+0(FP), DX
	MOVQ x+8(FP), DI
	MOVQ y+16(FP), SI
	MOVQ n+24(FP), CX
	RESUME(TAKE_DOT)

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
