//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Positions in streams are addresses in bits here.

// REFILL loads the bits below a position, highest first. The lowest is set, and so tells later how many were used.
#define REFILL(pos, bits) \
	MOVQ  pos, AX       \
	MOVL  AX, CX        \
	SHRQ  $3, AX        \
	ANDL  $7, CX        \
	XORL  $7, CX        \
	SHLXQ CX, -7(AX), bits \
	ORQ   $1, bits

#define LOOK_UP(bits, out) \
	SHRXQ R14, bits, AX  \
	MOVL  (DX)(AX*4), AX \
	SHLXQ AX, bits, bits \
	SHRL  $8, AX         \
	MOVW  AX, (out)      \
	SHRL  $16, AX        \
	ADDQ  AX, out

#define LOOK_UP_ALL \
	LOOK_UP(R8, R12)  \
	LOOK_UP(R9, R13)  \
	LOOK_UP(R10, SI)  \
	LOOK_UP(R11, DI)

#define ADVANCE(pos, bits) \
	TZCNTQ bits, AX \
	SUBQ   AX, pos

// ENTER and LEAVE convert lane i at AX, with dst in BX and the position of the bit before src in CX.
#define ENTER(i, pos, out) \
	MOVQ (i*lane__size+lane_in+backward_pos)(AX), out \
	ADDQ CX, out                                      \
	MOVQ out, pos                                     \
	MOVQ (i*lane__size+lane_out)(AX), out             \
	ADDQ BX, out

#define LEAVE(i, pos, out) \
	SUBQ BX, out                          \
	MOVQ out, (i*lane__size+lane_out)(AX) \
	MOVQ pos, out                         \
	SUBQ CX, out                          \
	MOVQ out, (i*lane__size+lane_in+backward_pos)(AX)

#define BASES \
	MOVQ lanes+56(FP), AX    \
	MOVQ dst_base+8(FP), BX  \
	MOVQ src_base+32(FP), CX \
	LEAQ -1(CX*8), CX

// func decodeRounds(pairs *[2048]uint32, dst, src []byte, lanes *[4]lane, rounds int)
TEXT ·decodeRounds(SB), NOSPLIT, $32-72
	BASES
	ENTER(0, 0(SP), R12)
	ENTER(1, 8(SP), R13)
	ENTER(2, 16(SP), SI)
	ENTER(3, 24(SP), DI)
	MOVQ pairs+0(FP), DX
	MOVQ rounds+64(FP), BX
	MOVL $(64-const_codeBits), R14

round:
	REFILL(0(SP), R8)
	REFILL(8(SP), R9)
	REFILL(16(SP), R10)
	REFILL(24(SP), R11)
	LOOK_UP_ALL
	LOOK_UP_ALL
	LOOK_UP_ALL
	LOOK_UP_ALL
	LOOK_UP_ALL
	ADVANCE(0(SP), R8)
	ADVANCE(8(SP), R9)
	ADVANCE(16(SP), R10)
	ADVANCE(24(SP), R11)
	DECQ BX
	JNZ  round

	BASES
	LEAVE(0, 0(SP), R12)
	LEAVE(1, 8(SP), R13)
	LEAVE(2, 16(SP), SI)
	LEAVE(3, 24(SP), DI)
	RET

// The bytes of the present state of each field.
#define LITERAL_STATE(at) (const_literalLength*fseTable__size+at)(R14)(R8*8)
#define MATCH_STATE(at) (const_matchLength*fseTable__size+at)(R14)(R9*8)
#define OFFSET_STATE(at) (const_offset*fseTable__size+at)(R14)(R10*8)

// NEXT moves a state on with the low bits of AX, and leaves the old one's upper half in a register.
#define NEXT(STATE, index, upper) \
	MOVBLZX STATE(1), CX    \
	BZHIQ   CX, AX, DX      \
	SHRXQ   CX, AX, AX      \
	MOVL    STATE(4), upper \
	MOVWLZX STATE(2), index \
	ADDL    DX, index

// VALUE turns that upper half into the field's value, with the low bits of AX.
#define VALUE(upper) \
	BZHIQ upper, AX, DX \
	SHRXQ upper, AX, AX \
	SHRL  $8, upper     \
	ADDL  DX, upper

#define FIRST_BIT 0(SP)
#define LITERALS_END 8(SP)
#define DST_END 16(SP)
#define THIRD_RECENT (sequences_recent+16)(R14)

// func runCommon(s *sequences, dst, literals, src []byte) bool
//
// SI is the position, BX the next literal and DI the output. R11 and R12 are the two most recent offsets.
TEXT ·runCommon(SB), NOSPLIT, $24-81
	MOVQ s+0(FP), R14
	MOVQ src_base+56(FP), SI
	SHLQ $3, SI
	MOVQ (sequences_in+backward_first)(R14), AX
	ADDQ SI, AX
	MOVQ AX, FIRST_BIT
	ADDQ (sequences_in+backward_pos)(R14), SI
	MOVQ literals_base+32(FP), BX
	MOVQ literals_len+40(FP), AX
	ADDQ BX, AX
	MOVQ AX, LITERALS_END
	ADDQ sequences_literal(R14), BX
	MOVQ dst_base+8(FP), DI
	MOVQ dst_len+16(FP), AX
	ADDQ DI, AX
	MOVQ AX, DST_END
	ADDQ sequences_out(R14), DI
	MOVQ (sequences_states+8*const_literalLength)(R14), R8
	MOVQ (sequences_states+8*const_matchLength)(R14), R9
	MOVQ (sequences_states+8*const_offset)(R14), R10
	MOVQ sequences_recent(R14), R11
	MOVQ (sequences_recent+8)(R14), R12
	PCALIGN $32

next:
	DECQ sequences_count(R14)
	JZ   stop
	CMPQ SI, FIRST_BIT
	JCS  malformed

	// One load has all six fields, which are taken from the lowest up.
	MOVQ    SI, AX
	SHRQ    $3, AX
	MOVL    SI, CX
	ANDL    $7, CX
	ADDL    $56, CX
	MOVL    OFFSET_STATE(0), DX
	ADDL    MATCH_STATE(0), DX
	ADDL    LITERAL_STATE(0), DX
	SUBB    DL, CL
	JCS     stop
	SHRXQ   CX, -7(AX), AX
	MOVBLZX DL, DX
	SUBQ    DX, SI
	NEXT(OFFSET_STATE, R10, R15)
	NEXT(MATCH_STATE, R9, R13)
	NEXT(LITERAL_STATE, R8, CX)
	VALUE(CX)
	VALUE(R13)
	VALUE(R15)

	// As useOffset does, with the choice in R15.
	LEAQ    -const_lastRecent(R15), AX
	CMPL    CX, $1
	ADCL    $0, R15
	LEAQ    -1(R11), DX
	CMPL    R15, $const_lastRecent
	CMOVQEQ DX, AX
	MOVQ    THIRD_RECENT, DX
	CMPL    R15, $3
	CMOVQEQ DX, AX
	CMOVQCC R12, DX
	MOVQ    DX, THIRD_RECENT
	CMPL    R15, $2
	CMOVQEQ R12, AX
	CMOVQCC R11, R12
	CMOVQCC AX, R11

	// CX literals go from BX to DI, then R13 bytes from AX to DX, up to R15.
	LEAQ    (DI)(CX*1), DX
	LEAQ    (DX)(R13*1), R15
	CMPQ    R15, DST_END
	JHI     malformed
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (DI)
	ADDQ    CX, BX
	CMPQ    BX, LITERALS_END
	JHI     malformed
	CMPL    CX, $32
	JHI     manyLiterals

match:
	MOVQ    DX, AX
	SUBQ    R11, AX
	CMPQ    AX, dst_base+8(FP)
	JLT     malformed
	MOVQ    R15, DI
	CMPQ    R13, R11
	JHI     overlap
	VMOVDQU (AX), Y0
	VMOVDQU 32(AX), Y1
	VMOVDQU Y0, (DX)
	VMOVDQU Y1, 32(DX)
	CMPL    R13, $64
	JLS     next

longMatch:
	ADDQ    $64, AX
	ADDQ    $64, DX
	VMOVDQU (AX), Y0
	VMOVDQU 32(AX), Y1
	VMOVDQU Y0, (DX)
	VMOVDQU Y1, 32(DX)
	SUBL    $64, R13
	CMPL    R13, $64
	JHI     longMatch
	JMP     next

manyLiterals:
	NEGQ CX
	ADDQ $32, CX

moreLiterals:
	VMOVDQU (BX)(CX*1), Y0
	VMOVDQU Y0, (DX)(CX*1)
	ADDQ    $32, CX
	JLT     moreLiterals
	JMP     match

overlap:
	CMPQ           R11, $16
	JHI            double
	TESTQ          R11, R11
	JZ             malformed
	IMUL3Q         $pattern__size, R11, CX
	LEAQ           ·patterns(SB), R13
	VBROADCASTI128 (AX), Y0
	VPSHUFB        pattern_shuffle(R13)(CX*1), Y0, Y0
	MOVQ           pattern_reach(R13)(CX*1), CX

repeat:
	VMOVDQU Y0, (DX)
	ADDQ    CX, DX
	CMPQ    DX, DI
	JCS     repeat
	JMP     next

// All from AX to the output is copied, so that each pass is twice as long as the last.
double:
	MOVQ    DX, R13
	SUBQ    AX, R13
	MOVQ    DI, R15
	SUBQ    DX, R15
	CMPQ    R15, R13
	CMOVQCS R15, R13
	XORL    CX, CX

pass:
	VMOVDQU (AX)(CX*1), Y0
	VMOVDQU Y0, (DX)(CX*1)
	ADDQ    $32, CX
	CMPQ    CX, R13
	JCS     pass
	ADDQ    R13, DX
	CMPQ    DX, DI
	JCS     double
	JMP     next

stop:
	INCQ sequences_count(R14)
	MOVQ src_base+56(FP), AX
	SHLQ $3, AX
	SUBQ AX, SI
	MOVQ SI, (sequences_in+backward_pos)(R14)
	SUBQ literals_base+32(FP), BX
	MOVQ BX, sequences_literal(R14)
	SUBQ dst_base+8(FP), DI
	MOVQ DI, sequences_out(R14)
	MOVQ R8, (sequences_states+8*const_literalLength)(R14)
	MOVQ R9, (sequences_states+8*const_matchLength)(R14)
	MOVQ R10, (sequences_states+8*const_offset)(R14)
	MOVQ R11, sequences_recent(R14)
	MOVQ R12, (sequences_recent+8)(R14)
	MOVB $1, ret+80(FP)
	VZEROUPPER
	RET

malformed:
	MOVB $0, ret+80(FP)
	VZEROUPPER
	RET
