//go:build !purego && !race

#include "textflag.h"

// Each kernel is written once, as a macro over instructions that are defined
// first for float32 and then for float64.
//
// R0 is dst or x, R1 is src or y, and R2 is the size in bytes. V30 and V31 hold
// the scalar arguments in every lane.

// The assembler lacks the vector float instructions, so they are encoded here.
// They take register numbers, and compute d = n op m on all 128 bits.
#define ENCODE(code, m, n, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))
#define FADDV(m, n, d)  ENCODE(0x4E20D400|DOUBLE, m, n, d)
#define FMULV(m, n, d)  ENCODE(0x6E20DC00|DOUBLE, m, n, d)
#define FMINV(m, n, d)  ENCODE(0x4EA0F400|DOUBLE, m, n, d)
#define FMAXV(m, n, d)  ENCODE(0x4E20F400|DOUBLE, m, n, d)
#define FCMEQV(m, n, d) ENCODE(0x4E20E400|DOUBLE, m, n, d)
#define FCMGTV(m, n, d) ENCODE(0x6EA0E400|DOUBLE, m, n, d)
#define ORRV(m, n, d)   ENCODE(0x4EA01C00, m, n, d)
#define ORNV(m, n, d)   ENCODE(0x4EE01C00, m, n, d)

// BITV copies to d the bits of n that are set in m.
#define BITV(m, n, d) ENCODE(0x6EA01C00, m, n, d)

// CANONICAL sets every bit of the lanes of d that hold a NaN.
#define CANONICAL(d, t) FCMEQV(d, d, t); ORNV(t, d, d)

// An operation updates d, from dst, given s, from src. It may overwrite s.
#define OP_ADD(d, s)        FADDV(s, d, d); CANONICAL(d, s)
#define OP_ADD_SCALED(d, s) FMULV(30, s, s); OP_ADD(d, s)
#define OP_MUL(d, s)        FMULV(s, d, d); CANONICAL(d, s)
#define OP_SCALE(d, s)      FMULV(30, d, d); CANONICAL(d, s)
#define OP_FILL(d, s)       ORRV(30, 30, d)
#define OP_CLAMP(d, s)      FCMGTV(d, 30, s); BITV(s, 30, d); FCMGTV(31, d, s); BITV(s, 31, d)

#define LOAD(move, from, to) move from, to
#define SKIP(move, from, to)

#define V0_3   [V0.B16, V1.B16, V2.B16, V3.B16]
#define V4_7   [V4.B16, V5.B16, V6.B16, V7.B16]
#define V16_19 [V16.B16, V17.B16, V18.B16, V19.B16]
#define V20_23 [V20.B16, V21.B16, V22.B16, V23.B16]

// UPDATE applies op to 64 bytes at a time, then 16, then to single elements.
// src and dst are LOAD or SKIP, as op needs that input or not.
#define UPDATE(op, src, dst) \
	SUBS $64, R2;                 \
	BLO  rest;                    \
by64:                             \
	src(VLD1.P, 64(R1), V16_19);  \
	dst(VLD1, (R0), V0_3);        \
	op(0, 16);                    \
	op(1, 17);                    \
	op(2, 18);                    \
	op(3, 19);                    \
	VST1.P V0_3, 64(R0);          \
	SUBS $64, R2;                 \
	BHS  by64;                    \
rest:                             \
	ANDS $63, R2;                 \
	BEQ  done;                    \
	CMP  $16, R2;                 \
	BLO  single;                  \
	src(FMOVQ.P, 16(R1), F16);    \
	dst(FMOVQ, (R0), F0);         \
	op(0, 16);                    \
	FMOVQ.P F0, 16(R0);           \
	SUB  $16, R2;                 \
	B    rest;                    \
single:                           \
	src(FMOV1.P, WIDTH(R1), F16); \
	dst(FMOV1, (R0), F0);         \
	op(0, 16);                    \
	FMOV1.P F0, WIDTH(R0);        \
	SUBS $WIDTH, R2;              \
	BNE  single;                  \
done:

// EACH4 combines four registers from s on into four from d on.
#define EACH4(op, s, d) op(s, d, d); op(s+1, d+1, d+1); op(s+2, d+2, d+2); op(s+3, d+3, d+3)

// GROUPS merges each group into the partial results in V0 to V7, 64 bytes at a
// time as take leaves them in V16 to V19.
#define GROUPS(take, merge) \
group:                   \
	take;                \
	EACH4(merge, 16, 0); \
	take;                \
	EACH4(merge, 16, 4); \
	SUBS $128, R2;       \
	BNE  group

// RESUME is GROUPS for partial sums that are kept at R3.
#define RESUME(take) \
	ADD  $64, R3, R4;    \
	VLD1 (R3), V0_3;     \
	VLD1 (R4), V4_7;     \
	GROUPS(take, FADDV); \
	VST1 V0_3, (R3);     \
	VST1 V4_7, (R4)

// REDUCE is GROUPS, and then folds the halves of the partial results together,
// leaving the result in V0's low lane.
#define REDUCE(take, merge) \
	GROUPS(take, merge);             \
	EACH4(merge, 4, 0);              \
	merge(2, 0, 0);                  \
	merge(3, 1, 1);                  \
	merge(1, 0, 0);                  \
	VEXT $8, V0.B16, V0.B16, V1.B16; \
	merge(1, 0, 0);                  \
	FOLD_PAIR(merge)

#define START ORRV(0, 0, 1); ORRV(0, 0, 2); ORRV(0, 0, 3); ORRV(0, 0, 4); ORRV(0, 0, 5); ORRV(0, 0, 6); ORRV(0, 0, 7)

#define TAKE     VLD1.P 64(R0), V16_19
#define TAKE_DOT TAKE; VLD1.P 64(R1), V20_23; EACH4(FMULV, 20, 16)
#define SUM      VEOR V0.B16, V0.B16, V0.B16; START; REDUCE(TAKE, FADDV)
#define DOT      VEOR V0.B16, V0.B16, V0.B16; START; REDUCE(TAKE_DOT, FADDV)

// FMINV and FMAXV treat NaNs and signed zeros as Go's min and max do.
#define EXTREME(merge) FMOVQ (R0), F0; START; REDUCE(TAKE, merge)

#define WIDTH  4
#define DOUBLE 0
#define FMOV1  FMOVS
#define FOLD_PAIR(merge) VEXT $4, V0.B16, V0.B16, V1.B16; merge(1, 0, 0)

TEXT ·add32(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2
	UPDATE(OP_ADD, LOAD, LOAD)
	RET

TEXT ·addScaled32(SB), NOSPLIT, $0-28
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2
	FMOVS k+24(FP), F30
	VDUP V30.S[0], V30.S4
	UPDATE(OP_ADD_SCALED, LOAD, LOAD)
	RET

TEXT ·mul32(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2
	UPDATE(OP_MUL, LOAD, LOAD)
	RET

TEXT ·scale32(SB), NOSPLIT, $0-20
	MOVD dst+0(FP), R0
	MOVD n+8(FP), R2
	FMOVS k+16(FP), F30
	VDUP V30.S[0], V30.S4
	UPDATE(OP_SCALE, SKIP, LOAD)
	RET

TEXT ·clamp32(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD n+8(FP), R2
	FMOVS lo+16(FP), F30
	FMOVS hi+20(FP), F31
	VDUP V30.S[0], V30.S4
	VDUP V31.S[0], V31.S4
	UPDATE(OP_CLAMP, SKIP, LOAD)
	RET

TEXT ·fill32(SB), NOSPLIT, $0-20
	MOVD dst+0(FP), R0
	MOVD n+8(FP), R2
	FMOVS k+16(FP), F30
	VDUP V30.S[0], V30.S4
	UPDATE(OP_FILL, SKIP, SKIP)
	RET

TEXT ·sum32(SB), NOSPLIT, $0-20
	MOVD x+0(FP), R0
	MOVD n+8(FP), R2
	SUM
	FMOVS F0, ret+16(FP)
	RET

TEXT ·dot32(SB), NOSPLIT, $0-28
	MOVD x+0(FP), R0
	MOVD y+8(FP), R1
	MOVD n+16(FP), R2
	DOT
	FMOVS F0, ret+24(FP)
	RET

TEXT ·sumInto32(SB), NOSPLIT, $0-24
	MOVD sums+0(FP), R3
	MOVD x+8(FP), R0
	MOVD n+16(FP), R2
	RESUME(TAKE)
	RET

TEXT ·dotInto32(SB), NOSPLIT, $0-32
	MOVD sums+0(FP), R3
	MOVD x+8(FP), R0
	MOVD y+16(FP), R1
	MOVD n+24(FP), R2
	RESUME(TAKE_DOT)
	RET

TEXT ·min32(SB), NOSPLIT, $0-20
	MOVD x+0(FP), R0
	MOVD n+8(FP), R2
	EXTREME(FMINV)
	FMOVS F0, ret+16(FP)
	RET

TEXT ·max32(SB), NOSPLIT, $0-20
	MOVD x+0(FP), R0
	MOVD n+8(FP), R2
	EXTREME(FMAXV)
	FMOVS F0, ret+16(FP)
	RET

#undef WIDTH
#undef DOUBLE
#undef FMOV1
#undef FOLD_PAIR

#define WIDTH  8
#define DOUBLE (1<<22)
#define FMOV1  FMOVD
#define FOLD_PAIR(merge)

TEXT ·add64(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2
	UPDATE(OP_ADD, LOAD, LOAD)
	RET

TEXT ·addScaled64(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2
	FMOVD k+24(FP), F30
	VDUP V30.D[0], V30.D2
	UPDATE(OP_ADD_SCALED, LOAD, LOAD)
	RET

TEXT ·mul64(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2
	UPDATE(OP_MUL, LOAD, LOAD)
	RET

TEXT ·scale64(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD n+8(FP), R2
	FMOVD k+16(FP), F30
	VDUP V30.D[0], V30.D2
	UPDATE(OP_SCALE, SKIP, LOAD)
	RET

TEXT ·clamp64(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD n+8(FP), R2
	FMOVD lo+16(FP), F30
	FMOVD hi+24(FP), F31
	VDUP V30.D[0], V30.D2
	VDUP V31.D[0], V31.D2
	UPDATE(OP_CLAMP, SKIP, LOAD)
	RET

TEXT ·fill64(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD n+8(FP), R2
	FMOVD k+16(FP), F30
	VDUP V30.D[0], V30.D2
	UPDATE(OP_FILL, SKIP, SKIP)
	RET

TEXT ·sum64(SB), NOSPLIT, $0-24
	MOVD x+0(FP), R0
	MOVD n+8(FP), R2
	SUM
	FMOVD F0, ret+16(FP)
	RET

TEXT ·dot64(SB), NOSPLIT, $0-32
	MOVD x+0(FP), R0
	MOVD y+8(FP), R1
	MOVD n+16(FP), R2
	DOT
	FMOVD F0, ret+24(FP)
	RET

TEXT ·sumInto64(SB), NOSPLIT, $0-24
	MOVD sums+0(FP), R3
	MOVD x+8(FP), R0
	MOVD n+16(FP), R2
	RESUME(TAKE)
	RET

TEXT ·dotInto64(SB), NOSPLIT, $0-32
	MOVD sums+0(FP), R3
	MOVD x+8(FP), R0
	MOVD y+16(FP), R1
	MOVD n+24(FP), R2
	RESUME(TAKE_DOT)
	RET

TEXT ·min64(SB), NOSPLIT, $0-24
	MOVD x+0(FP), R0
	MOVD n+8(FP), R2
	EXTREME(FMINV)
	FMOVD F0, ret+16(FP)
	RET

TEXT ·max64(SB), NOSPLIT, $0-24
	MOVD x+0(FP), R0
	MOVD n+8(FP), R2
	EXTREME(FMAXV)
	FMOVD F0, ret+16(FP)
	RET
