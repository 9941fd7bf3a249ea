//go:build !purego

#include "textflag.h"

// UNEQUAL compares 64 bytes of values with their successors, and writes a 1 for each that differs.
#define UNEQUAL(COMPARE, WIDTH, ONES) \
	MOVQ         mask+0(FP), DI       \
	MOVQ         data+8(FP), SI       \
	MOVQ         n+16(FP), CX         \
	ADDQ         DI, CX               \
	MOVL         $1, AX               \
	VPBROADCASTB AX, Z1               \
loop:                                 \
	VMOVDQU64    (SI), Z0             \
	COMPARE      $4, WIDTH(SI), Z0, K1 \
	VMOVDQU8     ONES, K1, (DI)       \
	ADDQ         $64, SI              \
	ADDQ         $(64/WIDTH), DI      \
	CMPQ         DI, CX               \
	JB           loop                 \
	VZEROUPPER                        \
	RET

TEXT ·unequal8(SB), NOSPLIT, $0-24
	UNEQUAL(VPCMPB, 1, Z1)

TEXT ·unequal16(SB), NOSPLIT, $0-24
	UNEQUAL(VPCMPW, 2, Y1)

TEXT ·unequal32(SB), NOSPLIT, $0-24
	UNEQUAL(VPCMPD, 4, X1)

TEXT ·unequal64(SB), NOSPLIT, $0-24
	UNEQUAL(VPCMPQ, 8, X1)
