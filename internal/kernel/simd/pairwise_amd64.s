//go:build !purego

#include "textflag.h"

// OPERAND points a register at its values. A single one is first written four times to the stack.
#define OPERAND(values, step, copies, register) \
	MOVQ         values, register \
	VPBROADCASTQ (register), Y0   \
	LEAQ         copies, AX       \
	VMOVDQU      Y0, (AX)         \
	TESTQ        step, step       \
	CMOVQEQ      AX, register

#define PAIRWISE(OP) \
	MOVQ    dst+0(FP), DI            \
	MOVQ    n+24(FP), CX             \
	MOVQ    xStep+32(FP), R8         \
	MOVQ    yStep+40(FP), R9         \
	OPERAND(x+8(FP), R8, 0(SP), SI)   \
	OPERAND(y+16(FP), R9, 32(SP), DX) \
loop:                                \
	VMOVDQU (SI), Y0                 \
	OP      (DX), Y0, Y0             \
	VMOVDQU Y0, (DI)                 \
	ADDQ    R8, SI                   \
	ADDQ    R9, DX                   \
	ADDQ    $32, DI                  \
	SUBQ    $4, CX                   \
	JNZ     loop                     \
	VZEROUPPER                       \
	RET

TEXT ·addWords(SB), NOSPLIT, $64-48
	PAIRWISE(VPADDQ)

TEXT ·subtractWords(SB), NOSPLIT, $64-48
	PAIRWISE(VPSUBQ)

TEXT ·multiplyWords(SB), NOSPLIT, $64-48
	PAIRWISE(VPMULLQ)

TEXT ·andWords(SB), NOSPLIT, $64-48
	PAIRWISE(VPAND)

TEXT ·orWords(SB), NOSPLIT, $64-48
	PAIRWISE(VPOR)

TEXT ·xorWords(SB), NOSPLIT, $64-48
	PAIRWISE(VPXOR)

TEXT ·addFloats(SB), NOSPLIT, $64-48
	PAIRWISE(VADDPD)

TEXT ·subtractFloats(SB), NOSPLIT, $64-48
	PAIRWISE(VSUBPD)

TEXT ·multiplyFloats(SB), NOSPLIT, $64-48
	PAIRWISE(VMULPD)

TEXT ·divideFloats(SB), NOSPLIT, $64-48
	PAIRWISE(VDIVPD)
