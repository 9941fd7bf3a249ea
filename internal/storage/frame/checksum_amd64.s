//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// MIX32 hashes the 32 bytes at an offset with the seeds a and b, and leaves the result in them.
#define MIX32(at, a, b) \
	MOVQ (at+24)(SI), DX \
	ADDQ (at)(SI), a     \
	MOVQ a, AX           \
	ADDQ (at+8)(SI), a   \
	ADDQ (at+16)(SI), a  \
	ADDQ DX, b           \
	ADDQ AX, b           \
	RORQ $21, b          \
	ADDQ AX, b           \
	MOVQ a, AX           \
	RORQ $44, AX         \
	ADDQ AX, b           \
	ADDQ DX, a

// ROUND takes 64 bytes. Each pair is seeded in the other's register, so afterwards x and z,
// v0 and v1, and w0 and w1 have changed places.
#define ROUND(at, x, y, z, v0, v1, w0, w1) \
	PREFETCHT0 (at+2048)(SI) \
	ADDQ  (at+16)(SI), x \
	ADDQ  y, x           \
	ADDQ  v0, x          \
	RORQ  $37, x         \
	IMULQ R14, x         \
	XORQ  w1, x          \
	ADDQ  (at+48)(SI), y \
	ADDQ  v1, y          \
	RORQ  $42, y         \
	IMULQ R14, y         \
	XORQ  v0, y          \
	XORQ  w0, z          \
	RORQ  $33, z         \
	IMULQ R14, v1        \
	LEAQ  (x)(w0*1), v0  \
	MIX32(at, v1, v0)    \
	ADDQ  z, w1          \
	MOVQ  y, w0          \
	MIX32(at+32, w1, w0)

TEXT ·cityRounds(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ size+16(FP), CX
	ADDQ SI, CX
	MOVQ $const_cityK1, R14
	MOVQ cityState_x(DI), BX
	MOVQ cityState_y(DI), R8
	MOVQ cityState_z(DI), R9
	MOVQ cityState_v0(DI), R10
	MOVQ cityState_v1(DI), R11
	MOVQ cityState_w0(DI), R12
	MOVQ cityState_w1(DI), R13
	PCALIGN $64

loop:
	ROUND(0, BX, R8, R9, R10, R11, R12, R13)
	ROUND(64, R9, R8, BX, R11, R10, R13, R12)
	SUBQ $-128, SI
	CMPQ SI, CX
	JB   loop

	MOVQ BX, cityState_x(DI)
	MOVQ R8, cityState_y(DI)
	MOVQ R9, cityState_z(DI)
	MOVQ R10, cityState_v0(DI)
	MOVQ R11, cityState_v1(DI)
	MOVQ R12, cityState_w0(DI)
	MOVQ R13, cityState_w1(DI)
	RET
