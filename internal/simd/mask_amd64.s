//go:build !purego

#include "textflag.h"

TEXT ·combineMasks(SB), NOSPLIT, $0-35
	MOVQ         dst+0(FP), DI
	MOVQ         a+8(FP), SI
	MOVQ         b+16(FP), DX
	MOVQ         n+24(FP), CX
	LEAQ         flipA+32(FP), AX
	VPBROADCASTB (AX), Y4
	LEAQ         flipB+33(FP), AX
	VPBROADCASTB (AX), Y5
	LEAQ         flipDst+34(FP), AX
	VPBROADCASTB (AX), Y6
	VPXOR        Y7, Y7, Y7
	XORL         AX, AX

loop:
	VPCMPEQB (SI)(AX*1), Y7, Y0
	VPCMPEQB (DX)(AX*1), Y7, Y1
	VPABSB   Y0, Y0
	VPABSB   Y1, Y1
	VPXOR    Y4, Y0, Y0
	VPXOR    Y5, Y1, Y1
	VPAND    Y1, Y0, Y0
	VPXOR    Y6, Y0, Y0
	VMOVDQU  Y0, (DI)(AX*1)
	ADDQ     $32, AX
	CMPQ     AX, CX
	JB       loop
	VZEROUPPER
	RET

// EIGHT stores eight row numbers from Y4 on, and keeps those of the low eight bits of AX.
#define EIGHT \
	MOVBLZX   AX, DX         \
	SHRL      $8, AX         \
	VPMOVZXBD (R8)(DX*8), Y0 \
	VPADDD    Y4, Y0, Y0     \
	VPADDD    Y5, Y4, Y4     \
	VMOVDQU   Y0, (DI)(BX*4) \
	POPCNTL   DX, DX         \
	ADDQ      DX, BX

TEXT ·trueRows(SB), NOSPLIT, $0-40
	MOVQ         dst+0(FP), DI
	MOVQ         mask+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         setBits+24(FP), R8
	MOVL         $8, AX
	VMOVD        AX, X5
	VPBROADCASTD X5, Y5
	VPSLLD       $2, Y5, Y6
	VPXOR        Y4, Y4, Y4
	VPXOR        Y7, Y7, Y7
	XORL         BX, BX

loop:
	VPCMPEQB  (SI), Y7, Y0
	VPMOVMSKB Y0, AX
	XORL      $-1, AX
	JZ        none
	EIGHT
	EIGHT
	EIGHT
	EIGHT

next:
	ADDQ $32, SI
	SUBQ $32, CX
	JNZ  loop
	MOVQ BX, ret+32(FP)
	VZEROUPPER
	RET

none:
	VPADDD Y6, Y4, Y4
	JMP    next
