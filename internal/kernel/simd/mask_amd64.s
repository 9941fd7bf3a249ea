//go:build !purego

#include "go_asm.h"
#include "level_amd64.h"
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

// SIXTEEN does the same for sixteen rows from Z4 on. Compressing straight to memory is slow on some CPUs.
#define SIXTEEN \
	KMOVW         AX, K1         \
	MOVWLZX       AX, DX         \
	SHRQ          $16, AX        \
	VPCOMPRESSD.Z Z4, K1, Z0     \
	VPADDD        Z5, Z4, Z4     \
	VMOVDQU32     Z0, (DI)(BX*4) \
	POPCNTL       DX, DX         \
	ADDQ          DX, BX

DATA firstRows<>+0(SB)/8, $0x0706050403020100
DATA firstRows<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL firstRows<>(SB), RODATA|NOPTR, $16

TEXT ·trueRows(SB), NOSPLIT, $0-40
	MOVQ         dst+0(FP), DI
	MOVQ         mask+8(FP), SI
	MOVQ         n+16(FP), CX
	XORL         BX, BX
	IF_AVX512(wide)
	MOVQ         setBits+24(FP), R8
	MOVL         $8, AX
	VMOVD        AX, X5
	VPBROADCASTD X5, Y5
	VPSLLD       $2, Y5, Y6
	VPXOR        Y4, Y4, Y4
	VPXOR        Y7, Y7, Y7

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

done:
	MOVQ BX, ret+32(FP)
	VZEROUPPER
	RET

none:
	VPADDD Y6, Y4, Y4
	JMP    next

wide:
	MOVL         $16, AX
	VPBROADCASTD AX, Z5
	VPSLLD       $2, Z5, Z6
	VPMOVZXBD    firstRows<>(SB), Z4

wideLoop:
	VMOVDQU8 (SI), Z0
	VPTESTMB Z0, Z0, K1
	KMOVQ    K1, AX
	TESTQ    AX, AX
	JZ       wideNone
	SIXTEEN
	SIXTEEN
	SIXTEEN
	SIXTEEN

wideNext:
	ADDQ $64, SI
	SUBQ $64, CX
	JNZ  wideLoop
	JMP  done

wideNone:
	VPADDD Z6, Z4, Z4
	JMP    wideNext
