//go:build !purego

#include "textflag.h"

#define CURSORS \
	MOVQ at_base+0(FP), DI    \
	MOVQ at_len+8(FP), CX     \
	MOVQ ends+24(FP), R8      \
	MOVQ data_base+32(FP), SI \
	MOVQ failed+56(FP), R9     \
	XORL AX, AX

TEXT ·skipWord(SB), NOSPLIT, $0-81
	CURSORS
	MOVQ    word+64(FP), R10
	MOVQ    size+72(FP), R11
	MOVBLZX missing+80(FP), R12
	LEAQ    (R11*8), R13

loop:
	MOVQ    (DI)(AX*8), BX
	LEAQ    (BX)(R11*1), R14
	BZHIQ   R13, (SI)(BX*1), DX
	XORQ    R10, DX
	CMPQ    (R8)(AX*8), R14
	SBBQ    R15, R15
	ORQ     R15, DX
	CMOVQEQ R14, BX
	CMOVLNE R12, DX
	MOVQ    BX, (DI)(AX*8)
	ORB     DX, (R9)(AX*1)
	INCQ    AX
	CMPQ    AX, CX
	JB      loop
	RET

TEXT ·skipUntil(SB), NOSPLIT, $0-73
	CURSORS
	MOVQ         least+64(FP), R10
	VPBROADCASTB stop+72(FP), Y1

loop:
	MOVQ (DI)(AX*8), R11
	MOVQ (R8)(AX*8), R12
	MOVQ R11, BX

search:
	VPCMPEQB  (SI)(BX*1), Y1, Y0
	VPMOVMSKB Y0, DX
	TZCNTL    DX, DX
	JCS       further
	ADDQ      DX, BX

found:
	CMPQ    BX, R12
	CMOVQGT R12, BX
	MOVQ    BX, (DI)(AX*8)
	SUBQ    R11, BX
	CMPQ    BX, R10
	SETLT   DX
	ORB     DX, (R9)(AX*1)
	INCQ    AX
	CMPQ    AX, CX
	JB      loop
	VZEROUPPER
	RET

further:
	ADDQ $32, BX
	CMPQ BX, R12
	JLT  search
	JMP  found

// Only strings that agree in 64 bytes take a branch.
TEXT ·markChanges(SB), NOSPLIT, $0-64
	MOVQ mask+0(FP), DI
	MOVQ rows_base+8(FP), R12
	MOVQ rows_len+16(FP), CX
	MOVQ offsets+32(FP), R8
	MOVQ data_base+40(FP), SI

loop:
	MOVL (R12), AX
	MOVQ (R8)(AX*8), R9
	MOVQ 8(R8)(AX*8), R10
	MOVQ R10, R11
	SUBQ R9, R11

compare:
	VMOVDQU   (SI)(R9*1), Y0
	VMOVDQU   32(SI)(R9*1), Y1
	VPCMPEQB  (SI)(R10*1), Y0, Y0
	VPCMPEQB  32(SI)(R10*1), Y1, Y1
	VPMOVMSKB Y0, BX
	VPMOVMSKB Y1, DX
	SHLQ      $32, DX
	ORQ       DX, BX
	NOTQ      BX
	TZCNTQ    BX, BX // the bytes that agree, of the R11 that are left
	CMPQ      BX, $64
	JEQ       further

judge:
	CMPQ  BX, R11
	SETLT (DI)(AX*1)
	ADDQ  $4, R12
	DECQ  CX
	JNZ   loop
	VZEROUPPER
	RET

further:
	CMPQ R11, $64
	JLE  judge
	ADDQ $64, R9
	ADDQ $64, R10
	SUBQ $64, R11
	JMP  compare
