//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The decoders of strings with inline lengths.
//
//	SI next length    R9 where the margin starts    R10 ends    AX row, of R11
//	DX the string's bytes    CX its length    DI where it goes    R8 start of data

// ANY_LENGTH reads a varint of one or two bytes without a branch. A longer one gives 2^14 or more.
#define ANY_LENGTH \
	MOVBLZX (SI), CX           \
	MOVBLZX 1(SI), BX          \
	SHLL    $7, BX             \
	LEAL    -128(CX)(BX*1), BX \
	LEAQ    2(SI), DX          \
	CMPL    CX, $128           \
	CMOVLCC BX, CX             \
	SBBQ    $0, DX

// SHORT_LENGTH is right only below 128. The next string waits for it, and it is quicker.
#define SHORT_LENGTH \
	MOVBLZX (SI), CX \
	LEAQ    1(SI), DX

// DECODE copies width bytes with FIRST whatever the length, and longer strings with REST.
#define DECODE(LENGTH, width, FIRST, REST, LEAVE) \
	MOVQ ends_base+0(FP), R10   \
	MOVQ ends_len+8(FP), R11    \
	MOVQ data_base+24(FP), R8   \
	MOVQ size+48(FP), DI        \
	ADDQ R8, DI                 \
	MOVQ src_base+56(FP), SI    \
	MOVQ src_len+64(FP), R9     \
	LEAQ -const_decodeMargin(SI)(R9*1), R9 \
	XORL AX, AX                 \
	XORL R12, R12               \
	PCALIGN $32                 \
loop:                           \
	CMPQ SI, R9                 \
	JA   done                   \
	LENGTH                      \
	FIRST                       \
	CMPL CX, $width             \
	JA   long                   \
next:                           \
	LEAQ (DX)(CX*1), SI         \
	ADDQ CX, DI                 \
	MOVQ DI, BX                 \
	SUBQ R8, BX                 \
	MOVQ BX, (R10)(AX*8)        \
	INCQ AX                     \
	CMPQ AX, R11                \
	JB   loop                   \
done:                           \
	SUBQ src_base+56(FP), SI    \
	MOVQ AX, rows+80(FP)        \
	MOVQ SI, used+88(FP)        \
	LEAVE                       \
long:                           \
	ANY_LENGTH                  \
	CMPL CX, $(1<<14)           \
	JAE  done                   \
	LEAQ (DX)(CX*1), BX         \
	CMPQ BX, R9                 \
	JA   done                   \
more:                           \
	REST                        \
	SUBQ $-128, R12             \
	CMPQ R12, CX                \
	JB   more                   \
	XORL R12, R12               \
	JMP  next

// R12 is the place in the string, and 0 outside the loop for long strings.
#define X(at) MOVOU at(DX)(R12*1), X0; MOVOU X0, at(DI)(R12*1)
#define VX(at) VMOVDQU at(DX)(R12*1), X0; VMOVDQU X0, at(DI)(R12*1)
#define VY(at) VMOVDQU at(DX)(R12*1), Y0; VMOVDQU Y0, at(DI)(R12*1)
#define VZ(at) VMOVDQU64 at(DX)(R12*1), Z0; VMOVDQU64 Z0, at(DI)(R12*1)

#define SSE2_128 X(0); X(16); X(32); X(48); X(64); X(80); X(96); X(112)
#define AVX2_128 VY(0); VY(32); VY(64); VY(96)
#define AVX512_128 VZ(0); VZ(64)
#define VRET VZEROUPPER; RET

TEXT ·decode16SSE2(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 16, X(0), SSE2_128, RET)

TEXT ·decode32SSE2(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 32, X(0); X(16), SSE2_128, RET)

TEXT ·decode48SSE2(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 48, X(0); X(16); X(32), SSE2_128, RET)

TEXT ·decode64SSE2(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 64, X(0); X(16); X(32); X(48), SSE2_128, RET)

TEXT ·decode128SSE2(SB), NOSPLIT, $0-96
	DECODE(ANY_LENGTH, 128, SSE2_128, SSE2_128, RET)

TEXT ·decode32AVX2(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 32, VY(0), AVX2_128, VRET)

TEXT ·decode48AVX2(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 48, VY(0); VX(32), AVX2_128, VRET)

TEXT ·decode64AVX2(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 64, VY(0); VY(32), AVX2_128, VRET)

TEXT ·decode128AVX2(SB), NOSPLIT, $0-96
	DECODE(ANY_LENGTH, 128, AVX2_128, AVX2_128, VRET)

TEXT ·decode64AVX512(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 64, VZ(0), AVX512_128, VRET)

TEXT ·decode128AVX512(SB), NOSPLIT, $0-96
	DECODE(ANY_LENGTH, 128, AVX512_128, AVX512_128, VRET)

// Each length is needed to find the next, so the loop would wait for every cache line that is not fetched early.
TEXT ·findStrings(SB), NOSPLIT, $0-56
	MOVQ bounds+0(FP), R10
	MOVQ rows+8(FP), R11
	MOVQ src_base+16(FP), R8
	MOVQ src_len+24(FP), R9
	LEAQ -2(R8)(R9*1), R9
	MOVQ at+40(FP), SI
	ADDQ R8, SI
	XORL AX, AX
	PCALIGN $32

loop:
	PREFETCHT0 1024(SI)
	PREFETCHT0 1088(SI)
	ANY_LENGTH
	LEAQ (DX)(CX*1), SI
	CMPL CX, $(1<<14)
	JAE  done
	CMPQ SI, R9
	JA   done
	SUBQ R8, DX
	ADDQ DX, CX
	MOVQ DX, (R10)
	MOVQ CX, 8(R10)
	ADDQ $16, R10
	INCQ AX
	CMPQ AX, R11
	JB   loop

done:
	MOVQ AX, ret+48(FP)
	RET
