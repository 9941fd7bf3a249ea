//go:build !purego

#include "textflag.h"

// WIDEN extends four times eight values a step. Eight of them take STEP bytes.
#define WIDEN(EXTEND, STEP) \
	MOVQ    dst+0(FP), DI    \
	MOVQ    src+8(FP), SI    \
	MOVQ    n+16(FP), CX     \
loop:                        \
	EXTEND  (SI), Y0         \
	EXTEND  STEP(SI), Y1     \
	EXTEND  (2*STEP)(SI), Y2 \
	EXTEND  (3*STEP)(SI), Y3 \
	VMOVDQU Y0, (DI)         \
	VMOVDQU Y1, 32(DI)       \
	VMOVDQU Y2, 64(DI)       \
	VMOVDQU Y3, 96(DI)       \
	ADDQ    $(4*STEP), SI    \
	ADDQ    $128, DI         \
	SUBQ    $32, CX          \
	JNZ     loop             \
	VZEROUPPER               \
	RET

TEXT ·widen8(SB), NOSPLIT, $0-24
	WIDEN(VPMOVZXBD, 8)

TEXT ·widen16(SB), NOSPLIT, $0-24
	WIDEN(VPMOVZXWD, 16)
