//go:build !purego

#include "textflag.h"

TEXT ·streamBytes(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX

loop:
	PREFETCHT0 512(SI)
	MOVOU      (SI), X0
	MOVOU      16(SI), X1
	MOVOU      32(SI), X2
	MOVOU      48(SI), X3
	MOVNTO     X0, (DI)
	MOVNTO     X1, 16(DI)
	MOVNTO     X2, 32(DI)
	MOVNTO     X3, 48(DI)
	ADDQ       $64, SI
	ADDQ       $64, DI
	SUBQ       $64, CX
	JNZ        loop
	SFENCE
	RET

TEXT ·streamPairs(SB), NOSPLIT, $0-32
	MOVQ       headers+0(FP), DI
	MOVQ       offsets+8(FP), SI
	MOVQ       n+16(FP), CX
	MOVQ       base+24(FP), X3
	PUNPCKLQDQ X3, X3

loop:
	MOVOU      (SI), X0
	MOVOU      8(SI), X1
	PSUBQ      X0, X1
	PADDQ      X3, X0
	MOVO       X0, X2
	PUNPCKLQDQ X1, X0
	PUNPCKHQDQ X1, X2
	MOVNTO     X0, (DI)
	MOVNTO     X2, 16(DI)
	ADDQ       $16, SI
	ADDQ       $32, DI
	SUBQ       $2, CX
	JNZ        loop
	SFENCE
	RET

TEXT ·streamChosen(SB), NOSPLIT, $0-72
	MOVQ headers_base+0(FP), DI
	MOVQ headers_len+8(FP), CX
	MOVQ offsets_base+24(FP), SI
	MOVQ offsets_len+32(FP), R8
	DECQ R8
	MOVQ rows+48(FP), R9
	MOVQ base+56(FP), X3
	XORL AX, AX

loop:
	MOVL   (R9)(AX*4), DX
	CMPQ   DX, R8
	JGE    done
	MOVOU  (SI)(DX*8), X0
	MOVO   X0, X1
	PSLLDQ $8, X1
	PSUBQ  X1, X0
	PADDQ  X3, X0
	MOVNTO X0, (DI)
	ADDQ   $16, DI
	INCQ   AX
	CMPQ   AX, CX
	JB     loop

done:
	SFENCE
	MOVQ AX, ret+64(FP)
	RET
