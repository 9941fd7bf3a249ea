//go:build !purego

#include "textflag.h"

// These leave in Z0 the bit numbers of 16 values. Z8 holds least and Z9 size, in lanes of the values' width.
#define PLACES32 \
	VMOVDQU32 (SI), Z0   \
	VPSUBD    Z8, Z0, Z0 \
	VPMINUD   Z9, Z0, Z0 \
	ADDQ      $64, SI

#define PLACES64 \
	VMOVDQU64    (SI), Z0       \
	VMOVDQU64    64(SI), Z1     \
	VPSUBQ       Z8, Z0, Z0     \
	VPSUBQ       Z8, Z1, Z1     \
	VPMINUQ      Z9, Z0, Z0     \
	VPMINUQ      Z9, Z1, Z1     \
	VPMOVQD      Z0, Y0         \
	VPMOVQD      Z1, Y1         \
	VINSERTI64X4 $1, Y1, Z0, Z0 \
	ADDQ         $128, SI

// These load into Z2 the words of the bitmap whose numbers are in Z1.
#define GATHER \
	KXNORW     K1, K1, K1 \
	VPXORD     Z2, Z2, Z2 \
	VPGATHERDD (BX)(Z1*4), K1, Z2

#define PERMUTE \
	VMOVDQU32 (BX), Z2 \
	VPERMT2D  64(BX), Z1, Z2

#define LOOKUP(BROADCAST, PLACES, WORDS) \
	MOVQ         mask+0(FP), DI    \
	MOVQ         values+8(FP), SI  \
	MOVQ         n+16(FP), CX      \
	MOVQ         least+24(FP), AX  \
	MOVL         size+32(FP), DX   \
	MOVQ         bitmap+40(FP), BX \
	BROADCAST    AX, Z8            \
	BROADCAST    DX, Z9            \
	MOVL         $1, AX            \
	VPBROADCASTD AX, Z10           \
loop:                              \
	PLACES                         \
	VPSRLD       $5, Z0, Z1        \
	WORDS                          \
	VPRORVD      Z0, Z2, Z2        \
	VPANDD       Z10, Z2, Z2       \
	VPMOVDB      Z2, X2            \
	VMOVDQU      X2, (DI)          \
	ADDQ         $16, DI           \
	SUBQ         $16, CX           \
	JNZ          loop              \
	VZEROUPPER                     \
	RET

TEXT ·lookUpBits32(SB), NOSPLIT, $0-48
	LOOKUP(VPBROADCASTD, PLACES32, GATHER)

TEXT ·lookUpBits64(SB), NOSPLIT, $0-48
	LOOKUP(VPBROADCASTQ, PLACES64, GATHER)

TEXT ·lookUpFewBits32(SB), NOSPLIT, $0-48
	LOOKUP(VPBROADCASTD, PLACES32, PERMUTE)

TEXT ·lookUpFewBits64(SB), NOSPLIT, $0-48
	LOOKUP(VPBROADCASTQ, PLACES64, PERMUTE)
