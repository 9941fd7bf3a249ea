//go:build !purego

#include "go_asm.h"
#include "level_amd64.h"
#include "textflag.h"

// SUM adds up the 64-bit partial sums into which WIDEN, or WIDEN512, turns a vector.
#define SUM \
	MOVQ          values+0(FP), SI \
	MOVQ          size+8(FP), CX   \
	VPBROADCASTQ  flip+16(FP), Y7  \
	VPXOR         Y6, Y6, Y6       \
	VPXOR         Y0, Y0, Y0       \
	IF_AVX512(wide)                \
loop:                              \
	WIDEN(0, Y1)                   \
	WIDEN(32, Y2)                  \
	VPADDQ        Y1, Y2, Y1       \
	VPADDQ        Y1, Y0, Y0       \
	ADDQ          $64, SI          \
	SUBQ          $64, CX          \
	JNZ           loop             \
fold:                              \
	VEXTRACTI128  $1, Y0, X1       \
	VPADDQ        X1, X0, X0       \
	VPSRLDQ       $8, X0, X1       \
	VPADDQ        X1, X0, X0       \
	VMOVQ         X0, AX           \
	MOVQ          AX, ret+24(FP)   \
	VZEROUPPER                     \
	RET                            \
wide:                              \
	VPBROADCASTQ  X7, Z7           \
	MOVL          $0x55555555, AX  \
	KMOVD         AX, K1           \
wideLoop:                          \
	WIDEN512                       \
	VPADDQ        Z1, Z0, Z0       \
	ADDQ          $64, SI          \
	SUBQ          $64, CX          \
	JNZ           wideLoop         \
	VEXTRACTI64X4 $1, Z0, Y1       \
	VPADDQ        Y1, Y0, Y0       \
	JMP           fold

#define WIDEN(at, y) VPXOR at(SI), Y7, y; VPSADBW Y6, y, y
#define WIDEN512 VPXORQ (SI), Z7, Z1; VPSADBW Z6, Z1, Z1
TEXT ·sum8(SB), NOSPLIT, $0-32
	SUM

#undef WIDEN
#undef WIDEN512
#define WIDEN(at, y) VPMINUB at(SI), Y7, y; VPSADBW Y6, y, y
#define WIDEN512 VPMINUB (SI), Z7, Z1; VPSADBW Z6, Z1, Z1
TEXT ·sumTruths(SB), NOSPLIT, $0-32
	SUM

// HALVES adds the two 32-bit halves of each word. K1 selects the even lanes.
#define HALVES(y) VPSRLQ $32, y, Y3; VPBLENDD $0xaa, Y6, y, y; VPADDQ Y3, y, y
#define HALVES512 VPSRLQ $32, Z1, Z3; VMOVDQA32.Z Z1, K1, Z1; VPADDQ Z3, Z1, Z1

#undef WIDEN
#undef WIDEN512
#define WIDEN(at, y) \
	VPXOR    at(SI), Y7, y   \
	VPSRLD   $16, y, Y3      \
	VPBLENDW $0xaa, Y6, y, y \
	VPADDD   Y3, y, y        \
	HALVES(y)
#define WIDEN512 \
	VPXORQ      (SI), Z7, Z1 \
	VPSRLD      $16, Z1, Z3  \
	VMOVDQU16.Z Z1, K1, Z1   \
	VPADDD      Z3, Z1, Z1   \
	HALVES512
TEXT ·sum16(SB), NOSPLIT, $0-32
	SUM

#undef WIDEN
#undef WIDEN512
#define WIDEN(at, y) VPXOR at(SI), Y7, y; HALVES(y)
#define WIDEN512 VPXORQ (SI), Z7, Z1; HALVES512
TEXT ·sum32(SB), NOSPLIT, $0-32
	SUM

#undef WIDEN
#undef WIDEN512
#define WIDEN(at, y) VPXOR at(SI), Y7, y
#define WIDEN512 VPXORQ (SI), Z7, Z1
TEXT ·sum64(SB), NOSPLIT, $0-32
	SUM
