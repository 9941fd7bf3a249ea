//go:build !purego

#include "textflag.h"

// The shuffle that reverses the bytes of each word.
DATA reversed<>+0(SB)/8, $0x0001020304050607
DATA reversed<>+8(SB)/8, $0x08090a0b0c0d0e0f
GLOBL reversed<>(SB), RODATA|NOPTR, $16

TEXT ·prefixes(SB), NOSPLIT, $0-40
	MOVQ           words+0(FP), DI
	MOVQ           offsets+8(FP), SI
	MOVQ           data+16(FP), DX
	MOVQ           n+24(FP), CX
	VPBROADCASTQ   flip+32(FP), Y5
	VBROADCASTI128 reversed<>(SB), Y6
	VPCMPEQQ       Y7, Y7, Y7

loop:
	// Four plain loads are quicker than a gather.
	MOVQ        (SI), AX
	MOVQ        8(SI), BX
	MOVQ        16(SI), R8
	MOVQ        24(SI), R9
	VMOVQ       (DX)(AX*1), X0
	VPINSRQ     $1, (DX)(BX*1), X0, X0
	VMOVQ       (DX)(R8*1), X1
	VPINSRQ     $1, (DX)(R9*1), X1, X1
	VINSERTI128 $1, X1, Y0, Y0
	VPSHUFB     Y6, Y0, Y0

	// All ones, shifted right by a string's length in bits, cover what lies past its end.
	VMOVDQU 8(SI), Y1
	VPSUBQ  (SI), Y1, Y1
	VPSLLQ  $3, Y1, Y1
	VPSRLVQ Y1, Y7, Y1
	VPANDN  Y0, Y1, Y0
	VPXOR   Y5, Y0, Y0
	VMOVDQU Y0, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	SUBQ    $4, CX
	JNZ     loop
	VZEROUPPER
	RET
