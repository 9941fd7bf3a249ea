//go:build !purego

#include "textflag.h"

// SUM adds up the 64-bit partial sums into which WIDEN turns a vector.
#define SUM \
	MOVQ         values+0(FP), SI \
	MOVQ         size+8(FP), CX   \
	VPBROADCASTQ flip+16(FP), Y7  \
	VPXOR        Y6, Y6, Y6       \
	VPXOR        Y0, Y0, Y0       \
loop:                             \
	WIDEN(0, Y1)                  \
	WIDEN(32, Y2)                 \
	VPADDQ       Y1, Y2, Y1       \
	VPADDQ       Y1, Y0, Y0       \
	ADDQ         $64, SI          \
	SUBQ         $64, CX          \
	JNZ          loop             \
	VEXTRACTI128 $1, Y0, X1       \
	VPADDQ       X1, X0, X0       \
	VPSRLDQ      $8, X0, X1       \
	VPADDQ       X1, X0, X0       \
	VMOVQ        X0, AX           \
	MOVQ         AX, ret+24(FP)   \
	VZEROUPPER                    \
	RET

#define WIDEN(at, y) VPXOR at(SI), Y7, y; VPSADBW Y6, y, y
TEXT ·sum8(SB), NOSPLIT, $0-32
	SUM

#undef WIDEN
#define WIDEN(at, y) VPMINUB at(SI), Y7, y; VPSADBW Y6, y, y
TEXT ·sumTruths(SB), NOSPLIT, $0-32
	SUM

// HALVES adds the two 32-bit halves of each word.
#define HALVES(y) VPSRLQ $32, y, Y3; VPBLENDD $0xaa, Y6, y, y; VPADDQ Y3, y, y

#undef WIDEN
#define WIDEN(at, y) \
	VPXOR    at(SI), Y7, y   \
	VPSRLD   $16, y, Y3      \
	VPBLENDW $0xaa, Y6, y, y \
	VPADDD   Y3, y, y        \
	HALVES(y)
TEXT ·sum16(SB), NOSPLIT, $0-32
	SUM

#undef WIDEN
#define WIDEN(at, y) VPXOR at(SI), Y7, y; HALVES(y)
TEXT ·sum32(SB), NOSPLIT, $0-32
	SUM

#undef WIDEN
#define WIDEN(at, y) VPXOR at(SI), Y7, y
TEXT ·sum64(SB), NOSPLIT, $0-32
	SUM
