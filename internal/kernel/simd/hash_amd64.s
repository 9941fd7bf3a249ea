//go:build !purego

#include "go_asm.h"
#include "level_amd64.h"
#include "textflag.h"

// The hash takes 64 bytes a turn into four lanes, with two rounds of AES each, which spread
// any change over the whole lane. The last turn is masked, so strings below 64 bytes take no branch.

// The lanes' first states: the fraction of pi.
DATA seeds<>+0(SB)/8, $0x243f6a8885a308d3
DATA seeds<>+8(SB)/8, $0x13198a2e03707344
DATA seeds<>+16(SB)/8, $0xa4093822299f31d0
DATA seeds<>+24(SB)/8, $0x082efa98ec4e6c89
DATA seeds<>+32(SB)/8, $0x452821e638d01377
DATA seeds<>+40(SB)/8, $0xbe5466cf34e90c6c
DATA seeds<>+48(SB)/8, $0xc0ac29b7c97c50dd
DATA seeds<>+56(SB)/8, $0x3f84d5b5b5470917
GLOBL seeds<>(SB), RODATA|NOPTR, $64

// 64 bytes of ones and 64 of zeros. Those from 64-n on keep the first n bytes of a turn.
#define ONES(at) DATA keep<>+at(SB)/8, $-1
ONES(0); ONES(8); ONES(16); ONES(24); ONES(32); ONES(40); ONES(48); ONES(56)
GLOBL keep<>(SB), RODATA|NOPTR, $128

#define PREPARE \
	VMOVDQU seeds<>+0(SB), X8   \
	VMOVDQU seeds<>+16(SB), X9  \
	VMOVDQU seeds<>+32(SB), X10 \
	VMOVDQU seeds<>+48(SB), X11 \
	LEAQ    keep<>+64(SB), R8

#define WHOLE(at, x) VPXOR at(SI), x, x; VAESENC X8, x, x; VAESENC X9, x, x

#define MASKED(at, x) \
	VMOVDQU at(SI), X4           \
	VPAND   at(R8)(CX*1), X4, X4 \
	VPXOR   X4, x, x             \
	VAESENC X8, x, x             \
	VAESENC X9, x, x

// BODY takes the whole turns of the CX bytes at SI, and leaves SI and CX at the rest.
#define BODY \
	VMOVQ   CX, X5   \
	VMOVDQA X8, X0   \
	VMOVDQA X9, X1   \
	VMOVDQA X10, X2  \
	VMOVDQA X11, X3  \
	CMPQ    CX, $64  \
	JB      rest     \
turn:                \
	WHOLE(0, X0)     \
	WHOLE(16, X1)    \
	WHOLE(32, X2)    \
	WHOLE(48, X3)    \
	ADDQ    $64, SI  \
	SUBQ    $64, CX  \
	CMPQ    CX, $64  \
	JAE     turn     \
rest:

// FOLD folds the lanes and the length into X0.
#define FOLD \
	VAESENC X1, X0, X0  \
	VAESENC X3, X2, X2  \
	VAESENC X5, X0, X0  \
	VAESENC X2, X0, X0  \
	VAESENC X10, X0, X0 \
	VAESENC X11, X0, X0

// TAIL takes the rest.
#define TAIL NEGQ CX; MASKED(0, X0); MASKED(16, X1); MASKED(32, X2); MASKED(48, X3); FOLD

// STRING sets SI and CX to string AX, unless it ends too near the end of the data.
#define STRING \
	MOVQ (R10)(AX*8), SI  \
	MOVQ 8(R10)(AX*8), CX \
	CMPQ CX, R12          \
	JA   done             \
	SUBQ SI, CX           \
	JB   done             \
	ADDQ R11, SI

TEXT ·hashOne(SB), NOSPLIT, $0-40
	PREPARE
	MOVQ  s_base+0(FP), SI
	MOVQ  s_len+8(FP), CX
	BODY
	MOVQ  tail+24(FP), SI
	TAIL
	VMOVQ X0, AX
	MOVQ  AX, ret+32(FP)
	RET

TEXT ·hashAll(SB), NOSPLIT, $0-64
	PREPARE
	MOVQ hashes_base+0(FP), DI
	MOVQ hashes_len+8(FP), R9
	MOVQ offsets+24(FP), R10
	MOVQ data_base+32(FP), R11
	MOVQ data_cap+48(FP), R12
	XORL AX, AX
	SUBQ $const_Slack, R12
	JB   done
	IF_AVX512(wide)

loop:
	STRING
	BODY
	TAIL
	VMOVQ X0, (DI)(AX*8)
	INCQ  AX
	CMPQ  AX, R9
	JB    loop

done:
	MOVQ AX, ret+56(FP)
	VZEROUPPER
	RET

// The same hash, with the four lanes in one register.
wide:
	VMOVDQU64       seeds<>(SB), Z12
	VBROADCASTI32X4 seeds<>+0(SB), Z8
	VBROADCASTI32X4 seeds<>+16(SB), Z9

wideLoop:
	STRING
	VMOVQ     CX, X5
	VMOVDQA64 Z12, Z0
	CMPQ      CX, $64
	JB        wideRest

wideTurn:
	VPXORQ  (SI), Z0, Z0
	VAESENC Z8, Z0, Z0
	VAESENC Z9, Z0, Z0
	ADDQ    $64, SI
	SUBQ    $64, CX
	CMPQ    CX, $64
	JAE     wideTurn

wideRest:
	// 0x78 is a ^ b&c.
	NEGQ          CX
	VMOVDQU64     (SI), Z4
	VPTERNLOGQ    $0x78, (R8)(CX*1), Z4, Z0
	VAESENC       Z8, Z0, Z0
	VAESENC       Z9, Z0, Z0
	VEXTRACTI32X4 $1, Z0, X1
	VEXTRACTI32X4 $2, Z0, X2
	VEXTRACTI32X4 $3, Z0, X3
	FOLD
	VMOVQ         X0, (DI)(AX*8)
	INCQ          AX
	CMPQ          AX, R9
	JB            wideLoop
	JMP           done

// func crcWords(s []byte) uint32
TEXT ·crcWords(SB), NOSPLIT, $0-28
	MOVQ s_base+0(FP), SI
	MOVQ s_len+8(FP), CX
	LEAQ -8(SI)(CX*1), CX // the last word
	MOVL $0xffffffff, AX

word:
	CRC32Q (SI), AX
	ADDQ   $8, SI
	CMPQ   SI, CX
	JB     word
	CRC32Q (CX), AX
	MOVL   AX, ret+24(FP)
	RET
