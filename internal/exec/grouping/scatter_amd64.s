//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The offsets of the fields of hashtable.Packed, which scatter_test.go checks.
#define WORDS 8
#define STARTS 32
#define ENDS 56
#define BYTES 80
#define KEYS scatterer_keys
#define VALUES scatterer_values

// PREPARE takes the scatterer in R8 and the row in BX. It points R10 and R11 at the row's
// words of key and arguments.
#define PREPARE \
	MOVQ  (scatterer_format+format_keyWords)(R8), R10 \
	IMULQ BX, R10                                     \
	SHLQ  $3, R10                                     \
	ADDQ  (KEYS+WORDS)(R8), R10                       \
	MOVQ  (scatterer_format+format_argWords)(R8), R11 \
	IMULQ BX, R11                                     \
	SHLQ  $3, R11                                     \
	ADDQ  (VALUES+WORDS)(R8), R11

// CLAIM points DI at size bytes in the row's page, among those at R9, or leaves if the page
// lacks them and slack more.
#define CLAIM(owners, size, slack) \
	MOVBLZX    (owners)(BX*1), AX \
	LEAQ       (AX)(AX*2), AX     \
	MOVQ       8(R9)(AX*8), DI    \
	LEAQ       slack(DI)(size*1), DX \
	CMPQ       DX, 16(R9)(AX*8)   \
	JA         done               \
	SUBQ       $slack, DX         \
	MOVQ       DX, 8(R9)(AX*8)    \
	ADDQ       (R9)(AX*8), DI     \
	PREFETCHT0 const_prefetchAhead(DI)

// MOVE copies CX words, at least one, from a source to DI, and advances both.
#define MOVE(source, label) \
label:                \
	MOVQ (source), AX \
	MOVQ AX, (DI)     \
	ADDQ $8, source   \
	ADDQ $8, DI       \
	DECQ CX           \
	JNZ  label

#define HEAD \
	MOVQ  (scatterer_format+format_keyWords)(R8), CX \
	MOVE(R10, keyWord)                               \
	MOVQ  (scatterer_format+format_argWords)(R8), CX \
	TESTQ CX, CX                                     \
	JZ    headDone                                   \
	MOVE(R11, argWord)                               \
headDone:

// func scatterWords(s *scatterer, pages *[partitions][]byte, row int) int
TEXT ·scatterWords(SB), NOSPLIT, $0-32
	MOVQ s+0(FP), R8
	MOVQ pages+8(FP), R9
	MOVQ row+16(FP), BX
	PREPARE
	MOVQ scatterer_owners(R8), SI
	MOVQ (scatterer_owners+8)(R8), R13
	MOVQ (scatterer_format+format_keyWords)(R8), R12
	ADDQ (scatterer_format+format_argWords)(R8), R12
	SHLQ $3, R12
	CMPQ R12, $8
	JEQ  word

record:
	CLAIM(SI, R12, 0)
	HEAD
	INCQ BX
	CMPQ BX, R13
	JB   record

done:
	MOVQ BX, ret+24(FP)
	RET

word:
	CLAIM(SI, R12, 0)
	MOVQ (R10), AX
	MOVQ AX, (DI)
	ADDQ $8, R10
	INCQ BX
	CMPQ BX, R13
	JB   word
	JMP  done

// MEASURE sets length to that of the row's bytes in a Packed, or leaves if they lack spare capacity.
#define MEASURE(packed, length, label) \
	XORL  length, length            \
	MOVQ  (packed+STARTS)(R8), AX   \
	TESTQ AX, AX                    \
	JZ    label                     \
	MOVQ  (packed+ENDS)(R8), DX     \
	MOVQ  (DX)(BX*8), length        \
	LEAQ  64(length), DX            \
	CMPQ  DX, (packed+BYTES+16)(R8)  \
	JA    done                      \
	SUBQ  (AX)(BX*8), length        \
label:

// COPY appends those bytes at DI.
#define COPY(packed, length, loop, label) \
	MOVQ       (packed+STARTS)(R8), SI \
	TESTQ      SI, SI                  \
	JZ         label                   \
	MOVQ       (SI)(BX*8), SI          \
	ADDQ       (packed+BYTES)(R8), SI   \
	XORL       CX, CX                  \
loop:                                  \
	PREFETCHT0 (const_prefetchAhead+64)(DI)(CX*1) \
	VMOVDQU    (SI)(CX*1), Y0          \
	VMOVDQU    32(SI)(CX*1), Y1        \
	VMOVDQU    Y0, (DI)(CX*1)          \
	VMOVDQU    Y1, 32(DI)(CX*1)        \
	ADDQ       $64, CX                 \
	CMPQ       CX, length              \
	JB         loop                    \
	ADDQ       length, DI              \
label:

// func scatterBytes(s *scatterer, pages *[partitions][]byte, row int) (next, written int)
TEXT ·scatterBytes(SB), NOSPLIT, $8-40
	MOVQ s+0(FP), R8
	MOVQ pages+8(FP), R9
	MOVQ row+16(FP), BX
	PREPARE
	MOVQ (scatterer_format+format_keyWords)(R8), AX
	ADDQ (scatterer_format+format_argWords)(R8), AX
	LEAQ 8(AX*8), AX
	MOVQ AX, head-8(SP)
	XORL R14, R14

record:
	MEASURE(KEYS, R12, keyMeasured)
	MEASURE(VALUES, R13, valueMeasured)
	LEAQ (R12)(R13*1), CX
	ADDQ head-8(SP), CX
	MOVQ scatterer_owners(R8), SI
	CLAIM(SI, CX, 64)
	ADDQ CX, R14
	HEAD
	MOVL R12, (DI)
	MOVL R13, 4(DI)
	ADDQ $8, DI
	COPY(KEYS, R12, keyLoop, keyCopied)
	COPY(VALUES, R13, valueLoop, valueCopied)
	INCQ BX
	CMPQ BX, (scatterer_owners+8)(R8)
	JB   record

done:
	VZEROUPPER
	MOVQ BX, next+24(FP)
	MOVQ R14, written+32(FP)
	RET
