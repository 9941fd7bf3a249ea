//go:build !purego

#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-56
	MOVQ table+0(FP), DI
	MOVQ slotSize+8(FP), R8
	MOVQ hashes_base+16(FP), SI
	MOVQ hashes_len+24(FP), DX
	MOVQ shift+40(FP), CX
	MOVQ slotMask+48(FP), R9
	LEAQ (SI)(DX*8), DX
	JMP  test

loop:
	MOVQ       (SI), AX
	SHRQ       CX, AX
	ANDQ       R9, AX
	IMULQ      R8, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $8, SI

test:
	CMPQ SI, DX
	JB   loop
	RET
