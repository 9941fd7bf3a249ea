//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA places<>+16(SB)/8, $0x1716151413121110
DATA places<>+24(SB)/8, $0x1f1e1d1c1b1a1918
GLOBL places<>(SB), RODATA|NOPTR, $32

// HALF compares 32 bytes of the string at SI, whose length is in Y0, with those of the head at DX.
// It sets a bit in atLeast for each byte that is at least the head's, and likewise in atMost.
#define HALF(at, places, atLeast, atMost) \
	VPCMPGTB  places, Y0, Y1 \
	VPAND     at(SI), Y1, Y1 \
	VPXOR     Y7, Y1, Y1     \
	VPMAXUB   at(DX), Y1, Y2 \
	VPCMPEQB  Y1, Y2, Y1     \
	VPCMPEQB  at(DX), Y2, Y2 \
	VPMOVMSKB Y1, atLeast    \
	VPMOVMSKB Y2, atMost

TEXT ·reachHeads(SB), NOSPLIT, $0-104
	MOVQ         mask_base+0(FP), DI
	MOVQ         offsets+24(FP), R8
	MOVQ         data_cap+48(FP), R9
	MOVQ         heads_base+64(FP), R10
	MOVQ         which+88(FP), R11
	VPBROADCASTB flip+56(FP), Y7
	VMOVDQU      places<>(SB), Y5
	MOVL         $32, AX
	VMOVD        AX, X6
	VPBROADCASTB X6, Y6
	VPADDB       Y5, Y6, Y6
	MOVL         $64, R14
	SUBQ         $const_Slack, R9
	XORL         AX, AX

loop:
	MOVL         (4*const_headsAhead)(R11)(AX*4), DX
	SHLQ         $6, DX
	PREFETCHT0   (R10)(DX*1)
	MOVL         (R11)(AX*4), DX
	CMPQ         DX, heads_len+72(FP)
	JAE          done
	SHLQ         $6, DX
	ADDQ         R10, DX
	MOVQ         (R8)(AX*8), SI
	CMPQ         SI, R9
	JA           done
	MOVQ         8(R8)(AX*8), CX
	SUBQ         SI, CX
	CMPQ         CX, R14
	CMOVQHI      R14, CX
	VMOVD        CX, X0
	VPBROADCASTB X0, Y0
	ADDQ         data_base+32(FP), SI
	HALF(0, Y5, BX, CX)
	HALF(32, Y6, R12, R13)
	SHLQ         $32, R12
	SHLQ         $32, R13
	ORQ          R12, BX
	ORQ          R13, CX

	// The string falls short if it is less in the first byte that differs.
	ANDQ  BX, CX
	NOTQ  CX
	BLSIQ CX, CX
	ANDNQ CX, BX, CX
	SETEQ (DI)(AX*1)
	INCQ  AX
	CMPQ  AX, mask_len+8(FP)
	JB    loop

done:
	MOVQ AX, ret+96(FP)
	VZEROUPPER
	RET
