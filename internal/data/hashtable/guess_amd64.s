//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA factors<>+0(SB)/8, $const_mixLeft
DATA factors<>+8(SB)/8, $const_mixRight
GLOBL factors<>(SB), RODATA|NOPTR, $16

// PREPARE loads the table in AX. R8 is its slots and R9 their mask, and BX the row.
#define PREPARE \
	MOVQ Table_slots(AX), R8      \
	MOVQ (Table_slots+8)(AX), R9  \
	DECQ R9                       \
	XORL BX, BX

// MIX is mix: it hashes from into AX.
#define MIX(from) \
	MOVQ  from, DX              \
	MOVQ  DX, AX                \
	XORQ  factors<>+0(SB), DX   \
	XORQ  factors<>+8(SB), AX   \
	MULXQ AX, AX, R14           \
	XORQ  R14, AX

// SLOT turns the hash in AX into its slot's content.
#define SLOT ANDQ R9, AX; MOVL (R8)(AX*4), AX

// JUDGE stores the number of the slot in AX, and flags the row at R13 if the slot is
// empty or R11 is not 0.
#define JUDGE \
	SUBL  $1, AX         \
	SBBQ  R14, R14       \
	MOVL  AX, (DI)(BX*4) \
	ORQ   R14, R11       \
	SETNE (R13)(BX*1)    \
	INCQ  BX

// LIST replaces the BX flags at R13 by the list of the flagged rows, and sets DI to its length.
// Appending to that list row by row would be slower: where speculative store bypass is
// off, as on many virtual machines, loads wait until earlier stores know their address.
#define LIST \
	XORL      DI, DI             \
	XORL      SI, SI             \
flags:                           \
	VMOVDQU   (R13)(SI*1), Y0    \
	VMOVDQU   32(R13)(SI*1), Y1  \
	VPSLLW    $7, Y0, Y0         \
	VPSLLW    $7, Y1, Y1         \
	VPMOVMSKB Y0, AX             \
	VPMOVMSKB Y1, DX             \
	SHLQ      $32, DX            \
	ORQ       DX, AX             \
	MOVL      $64, DX            \
	CMPQ      BX, DX             \
	CMOVQLT   BX, DX             \
	BZHIQ     DX, AX, AX         \
	JZ        listed             \
flag:                            \
	TZCNTQ    AX, DX             \
	ADDQ      SI, DX             \
	MOVB      DX, (R13)(DI*1)    \
	INCQ      DI                 \
	BLSRQ     AX, AX             \
	JNZ       flag               \
listed:                          \
	ADDQ      $64, SI            \
	SUBQ      $64, BX            \
	JG        flags              \
	VZEROUPPER

// func guessWord(t *Table, keys []uint64, out []uint32, wrong *[run]uint8) int
TEXT ·guessWord(SB), NOSPLIT, $0-72
	MOVQ t+0(FP), AX
	PREPARE
	MOVQ Table_words(AX), R10
	MOVQ keys_base+8(FP), SI
	MOVQ out_base+32(FP), DI
	MOVQ out_len+40(FP), CX
	MOVQ wrong+56(FP), R13
	PCALIGN $32

row:
	MOVQ (SI)(BX*8), R11
	MIX(R11)
	SLOT
	XORQ (R10)(AX*8), R11
	JUDGE
	CMPQ BX, CX
	JB   row
	LIST
	MOVQ DI, ret+64(FP)
	RET

// func guessPair(t *Table, keys []uint64, out []uint32, wrong *[run]uint8) int
TEXT ·guessPair(SB), NOSPLIT, $0-72
	MOVQ t+0(FP), AX
	PREPARE
	MOVQ Table_words(AX), R10
	MOVQ keys_base+8(FP), SI
	MOVQ out_base+32(FP), DI
	MOVQ out_len+40(FP), CX
	MOVQ wrong+56(FP), R13
	PCALIGN $32

row:
	MOVQ (SI), R11
	MOVQ 8(SI), R12
	ADDQ $16, SI
	MIX(R11)
	XORQ R12, AX
	MIX(AX)
	SLOT
	LEAQ (AX)(AX*1), R14
	XORQ (R10)(R14*8), R11
	XORQ 8(R10)(R14*8), R12
	ORQ  R12, R11
	JUDGE
	CMPQ BX, CX
	JB   row
	LIST
	MOVQ DI, ret+64(FP)
	RET

// DIFFER sets a bit of R14 for each of the 64 bytes at SI and DX that differ.
#define DIFFER \
	VMOVDQU   (SI), Y0       \
	VMOVDQU   32(SI), Y1     \
	VPCMPEQB  (DX), Y0, Y0   \
	VPCMPEQB  32(DX), Y1, Y1 \
	VPMOVMSKB Y0, R14        \
	VPMOVMSKB Y1, AX         \
	SHLQ      $32, AX        \
	ORQ       AX, R14        \
	NOTQ      R14

// func guessString(t *Table, keys *Packed, out []uint32, wrong *[run]uint8) int
TEXT ·guessString(SB), NOSPLIT, $24-56
	MOVQ t+0(FP), AX
	PREPARE
	MOVQ Table_ends(AX), R10
	MOVQ Table_data(AX), R12
	MOVQ keys+8(FP), AX
	MOVQ Packed_Words(AX), SI
	MOVQ out_base+16(FP), DI
	MOVQ out_len+24(FP), CX

	// Each pass fetches what the next will read: the slots, the ends, the strings.
slots:
	MIX((SI)(BX*8))
	SLOT
	PREFETCHT0 (R10)(AX*8)
	DECL       AX
	MOVL       AX, (DI)(BX*4)
	INCQ       BX
	CMPQ       BX, CX
	JB         slots
	XORL       BX, BX

ends:
	MOVL       (DI)(BX*4), AX
	CMPL       AX, $-1
	MOVL       $0, R14
	CMOVLEQ    R14, AX
	MOVQ       (R10)(AX*8), AX
	PREFETCHT0 (R12)(AX*1)
	PREFETCHT0 63(R12)(AX*1)
	INCQ       BX
	CMPQ       BX, CX
	JB         ends

	MOVQ keys+8(FP), AX
	MOVQ Packed_Starts(AX), R8
	MOVQ Packed_Ends(AX), R9
	MOVQ Packed_Data(AX), SI
	MOVQ SI, data-8(SP)
	MOVQ (Packed_Data+16)(AX), SI
	SUBQ $64, SI
	MOVQ SI, lastEnd-16(SP)
	MOVQ $0, zero-24(SP)
	MOVQ wrong+40(FP), R13
	XORL BX, BX

	// An empty slot is compared as key 0, over no bytes. So is a key of another length.
row:
	MOVQ    (R9)(BX*8), CX
	CMPQ    CX, lastEnd-16(SP)
	JG      differs
	MOVQ    (R8)(BX*8), SI
	SUBQ    SI, CX
	ADDQ    data-8(SP), SI
	MOVLQSX (DI)(BX*4), R11
	MOVQ    R11, AX
	SARQ    $63, R11
	ANDNQ   AX, R11, AX
	MOVQ    (R10)(AX*8), DX
	MOVQ    8(R10)(AX*8), AX
	SUBQ    DX, AX
	ADDQ    R12, DX
	XORQ    CX, AX
	ORQ     AX, R11
	CMOVQNE zero-24(SP), CX
	CMPQ    CX, $64
	JA      long

last:
	DIFFER
	BZHIQ CX, R14, R14
	ORQ   R14, R11
	SETNE (R13)(BX*1)

next:
	INCQ BX
	CMPQ BX, out_len+24(FP)
	JB   row
	LIST
	MOVQ DI, ret+48(FP)
	RET

long:
	DIFFER
	ORQ  R14, R11
	ADDQ $64, SI
	ADDQ $64, DX
	SUBQ $64, CX
	CMPQ CX, $64
	JA   long
	JMP  last

differs:
	MOVB $1, (R13)(BX*1)
	JMP  next
