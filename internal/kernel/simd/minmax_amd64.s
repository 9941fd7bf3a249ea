//go:build !purego

#include "textflag.h"

// MIN_MAX keeps each lane's least value in Y0 and its greatest in Y1.
#define MIN_MAX(MIN, MAX) \
	MOVQ         candidates+0(FP), DI \
	MOVQ         values+8(FP), SI     \
	MOVQ         size+16(FP), CX      \
	VPBROADCASTQ flip+24(FP), Y7      \
	VPXOR        (SI), Y7, Y0         \
	VMOVDQA      Y0, Y1               \
loop:                                 \
	VPXOR        (SI), Y7, Y2         \
	VPXOR        32(SI), Y7, Y3       \
	MIN(Y2, Y3, Y4)                   \
	MAX(Y2, Y3, Y5)                   \
	MIN(Y4, Y0, Y0)                   \
	MAX(Y5, Y1, Y1)                   \
	ADDQ         $64, SI              \
	SUBQ         $64, CX              \
	JNZ          loop                 \
	VPXOR        Y7, Y0, Y0           \
	VPXOR        Y7, Y1, Y1           \
	VMOVDQU      Y0, (DI)             \
	VMOVDQU      Y1, 32(DI)           \
	VZEROUPPER                        \
	RET

#define MIN8(a, b, to) VPMINSB a, b, to
#define MAX8(a, b, to) VPMAXSB a, b, to
#define MIN16(a, b, to) VPMINSW a, b, to
#define MAX16(a, b, to) VPMAXSW a, b, to
#define MIN32(a, b, to) VPMINSD a, b, to
#define MAX32(a, b, to) VPMAXSD a, b, to
#define MIN64(a, b, to) VPCMPGTQ a, b, Y6; VPBLENDVB Y6, a, b, to
#define MAX64(a, b, to) VPCMPGTQ a, b, Y6; VPBLENDVB Y6, b, a, to

TEXT ·minMax8(SB), NOSPLIT, $0-32
	MIN_MAX(MIN8, MAX8)

TEXT ·minMax16(SB), NOSPLIT, $0-32
	MIN_MAX(MIN16, MAX16)

TEXT ·minMax32(SB), NOSPLIT, $0-32
	MIN_MAX(MIN32, MAX32)

TEXT ·minMax64(SB), NOSPLIT, $0-32
	MIN_MAX(MIN64, MAX64)
