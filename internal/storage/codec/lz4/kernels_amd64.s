//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A kernel decodes one sequence from each of its streams in turn, until a stream reaches a
// margin or a sequence that would cross one or is malformed. It returns that stream's index,
// and leaves every stream at the start of a sequence.
//
//	R8 and R9, R10 and R11, R12 and R13: input and output of the three streams
//	DI the streams    R15 the patterns    R14 zero
//
// Within a sequence:
//
//	AX token, then match length    BX where the match goes    CX offset
//	SI the next token              DX where the match comes from

// A sequence's literals are copied a turn early, before their count is known. A load that
// overlaps a recent store waits until it retires, and this way the other streams fill the wait.
#define COPY_LITERALS_14(in, out) \
	VMOVDQU 1(in), X0 \
	VMOVDQU X0, (out)

#define COPY_LITERALS_32(in, out) \
	LEAQ    2(in), DX   \
	CMPB    (in), $0xf0 \
	SBBQ    $0, DX      \
	VMOVDQU (DX), Y0    \
	VMOVDQU Y0, (out)

// These read the token, and point SI at the end of the offset plus extra.
#define LITERALS_14(in, out, extra, detour) \
	MOVBLZX (in), AX                \
	MOVL    AX, BX                  \
	SHRL    $4, BX                  \
	CMPL    AX, $0xf0               \
	JAE     detour                  \
	LEAQ    (3+extra)(in)(BX*1), SI \
	ADDQ    out, BX

#define LITERALS_32(in, out, extra, detour) \
	MOVBLZX (in), AX                \
	MOVBLZX 1(in), DX               \
	MOVL    AX, BX                  \
	SHRL    $4, BX                  \
	LEAQ    (4+extra)(in)(BX*1), SI \
	CMPL    AX, $0xf0               \
	CMOVLCS R14, DX                 \
	SBBQ    $0, SI                  \
	ADDQ    DX, SI                  \
	ADDL    DX, BX                  \
	CMPL    BX, $32                 \
	JA      detour                  \
	ADDQ    out, BX

// LENGTH reads the offset and, without a branch, the first length byte if there is one.
// It needs extra = 1.
#define LENGTH(zero) \
	MOVWLZX -3(SI), CX \
	MOVBLZX -1(SI), DX \
	ANDL    $15, AX    \
	CMPL    AX, $15    \
	CMOVLCS zero, DX   \
	SBBQ    $0, SI     \
	LEAL    4(AX)(DX*1), AX

// These go on only with a match of at most width bytes that starts within the output.
#define MATCH(at, width, detour) \
	LENGTH(R14)     \
	CMPL AX, $width \
	JA   detour     \
	SOURCE(at, detour)

#define SHORT_MATCH(at, width, unread, detour) \
	ANDL    $15, AX          \
	CMPL    AX, $(width-4)   \
	JA      unread           \
	MOVWLZX -2(SI), CX       \
	ADDL    $4, AX           \
	SOURCE(at, detour)

#define SOURCE(at, detour) \
	MOVQ BX, DX                    \
	SUBQ CX, DX                    \
	CMPQ DX, (at+stream_start)(DI) \
	JLT  detour

// A plain copy cannot make a match that overlaps itself, which includes offset 0.
#define NO_OVERLAP(detour) \
	CMPL CX, AX \
	JB   detour

// PATTERN turns the offset into the place of its pattern.
#define PATTERN(detour) \
	TESTL   CX, CX              \
	JZ      detour              \
	CMPL    CX, $64             \
	CMOVLHI lastPattern<>(SB), CX \
	SHLL    $7, CX

// HEAD builds the first 32 bytes of a match in Y0, and leaves its first 16 twice in Y1.
#define HEAD \
	VBROADCASTI128 (DX), Y1                    \
	VMOVDQU        pattern_head(R15)(CX*1), Y2 \
	VPSHUFB        Y2, Y1, Y0                  \
	VPBLENDVB      Y2, (DX), Y0, Y0

DATA lastPattern<>(SB)/4, $64
GLOBL lastPattern<>(SB), RODATA|NOPTR, $4
GLOBL zero<>(SB), RODATA|NOPTR, $4

// STEP decodes one sequence in the style that SEQUENCE and COPY_LITERALS define.
#define STEP(in, out, index, literals, unread, match, resume, stop) \
	CMPQ in, (index*stream__size+stream_inLimit)(DI)   \
	JA   stop                                          \
	CMPQ out, (index*stream__size+stream_outLimit)(DI) \
	JA   stop                                          \
	SEQUENCE(in, out, index*stream__size, literals, unread, match) \
resume:                  \
	MOVQ SI, in          \
	LEAQ (BX)(AX*1), out \
	COPY_LITERALS(in, out)

// DETOURS holds a stream's ways off the common path. The usual one in text, a plain match of up
// to 128 bytes, needs no call.
#define DETOURS(in, out, index, literals, unread, match, other, resume, stop) \
literals:                               \
	MOVQ  in, SI                        \
	MOVQ  out, BX                       \
	LEAQ  (index*stream__size)(DI), R14 \
	CALL  longLiterals<>(SB)            \
	XORL  R14, R14                      \
	TESTQ AX, AX                        \
	JNZ   resume                        \
	JMP   stop                          \
unread:                                 \
	INCQ  SI                            \
	LENGTH(R14)                         \
match:                                  \
	CMPL  AX, $128                      \
	JA    other                         \
	SOURCE(index*stream__size, other)   \
	NO_OVERLAP(other)                   \
	VMOVDQU (DX), Y0                    \
	VMOVDQU 32(DX), Y1                  \
	VMOVDQU 64(DX), Y2                  \
	VMOVDQU 96(DX), Y3                  \
	VMOVDQU Y0, (BX)                    \
	VMOVDQU Y1, 32(BX)                  \
	VMOVDQU Y2, 64(BX)                  \
	VMOVDQU Y3, 96(BX)                  \
	JMP   resume                        \
other:                                  \
	LEAQ  (index*stream__size)(DI), R14 \
	CALL  anyMatch<>(SB)                \
	XORL  R14, R14                      \
	TESTQ AX, AX                        \
	JNZ   resume                        \
stop:                                   \
	MOVQ  $index, ret+24(FP)            \
	JMP   leave

#define LOAD(in, out, index) \
	MOVQ (index*stream__size+stream_in)(DI), in   \
	MOVQ (index*stream__size+stream_out)(DI), out

#define SAVE(in, out, index) \
	MOVQ in, (index*stream__size+stream_in)(DI) \
	MOVQ out, (index*stream__size+stream_out)(DI)

// KERNEL is a loop for each number of streams. Labels end in the loop's letter and the stream.
#define KERNEL \
	MOVQ streams+0(FP), DI  \
	MOVQ table+16(FP), R15  \
	XORL R14, R14           \
	LOAD(R8, R9, 0)         \
	LOAD(R10, R11, 1)       \
	LOAD(R12, R13, 2)       \
	COPY_LITERALS(R8, R9)   \
	CMPQ active+8(FP), $1   \
	JEQ  one                \
	COPY_LITERALS(R10, R11) \
	CMPQ active+8(FP), $2   \
	JEQ  two                \
	COPY_LITERALS(R12, R13) \
	PCALIGN $64             \
three:                      \
	STEP(R8, R9, 0, literalsC0, unreadC0, matchC0, resumeC0, stopC0)      \
	STEP(R10, R11, 1, literalsC1, unreadC1, matchC1, resumeC1, stopC1)    \
	STEP(R12, R13, 2, literalsC2, unreadC2, matchC2, resumeC2, stopC2)    \
	JMP three                                                             \
	DETOURS(R8, R9, 0, literalsC0, unreadC0, matchC0, otherC0, resumeC0, stopC0)   \
	DETOURS(R10, R11, 1, literalsC1, unreadC1, matchC1, otherC1, resumeC1, stopC1) \
	DETOURS(R12, R13, 2, literalsC2, unreadC2, matchC2, otherC2, resumeC2, stopC2) \
	PCALIGN $64                                                           \
two:                                                                      \
	STEP(R8, R9, 0, literalsB0, unreadB0, matchB0, resumeB0, stopB0)      \
	STEP(R10, R11, 1, literalsB1, unreadB1, matchB1, resumeB1, stopB1)    \
	JMP two                                                               \
	DETOURS(R8, R9, 0, literalsB0, unreadB0, matchB0, otherB0, resumeB0, stopB0)   \
	DETOURS(R10, R11, 1, literalsB1, unreadB1, matchB1, otherB1, resumeB1, stopB1) \
	PCALIGN $64                                                           \
one:                                                                      \
	STEP(R8, R9, 0, literalsA0, unreadA0, matchA0, resumeA0, stopA0)      \
	JMP one                                                               \
	DETOURS(R8, R9, 0, literalsA0, unreadA0, matchA0, otherA0, resumeA0, stopA0)   \
leave:                      \
	SAVE(R8, R9, 0)         \
	SAVE(R10, R11, 1)       \
	SAVE(R12, R13, 2)       \
	VZEROUPPER              \
	RET

#define COPY_LITERALS(in, out) COPY_LITERALS_14(in, out)

#define SEQUENCE(in, out, at, literals, unread, match) \
	LITERALS_14(in, out, 0, literals)  \
	SHORT_MATCH(at, 18, unread, match) \
	NO_OVERLAP(match)                  \
	VMOVDQU (DX), Y0                   \
	VMOVDQU Y0, (BX)

TEXT ·advancePlain18(SB), NOSPLIT, $0-32
	KERNEL

#undef SEQUENCE
#define SEQUENCE(in, out, at, literals, unread, match) \
	LITERALS_14(in, out, 1, literals) \
	MATCH(at, 32, match)              \
	NO_OVERLAP(match)                 \
	VMOVDQU (DX), Y0                  \
	VMOVDQU Y0, (BX)

TEXT ·advancePlain32(SB), NOSPLIT, $0-32
	KERNEL

#undef SEQUENCE
#define SEQUENCE(in, out, at, literals, unread, match) \
	LITERALS_14(in, out, 1, literals) \
	MATCH(at, 64, match)              \
	NO_OVERLAP(match)                 \
	VMOVDQU (DX), Y0                  \
	VMOVDQU 32(DX), Y1                \
	VMOVDQU Y0, (BX)                  \
	VMOVDQU Y1, 32(BX)

TEXT ·advancePlain64(SB), NOSPLIT, $0-32
	KERNEL

#undef SEQUENCE
#define SEQUENCE(in, out, at, literals, unread, match) \
	LITERALS_14(in, out, 0, literals)          \
	SHORT_MATCH(at, 16, unread, match)         \
	PATTERN(match)                             \
	VMOVDQU (DX), X0                           \
	VPSHUFB pattern_short(R15)(CX*1), X0, X0   \
	VMOVDQU X0, (BX)

TEXT ·advanceRepeat16(SB), NOSPLIT, $0-32
	KERNEL

#undef SEQUENCE
#define SEQUENCE(in, out, at, literals, unread, match) \
	LITERALS_14(in, out, 1, literals) \
	MATCH(at, 32, match)              \
	PATTERN(match)                    \
	HEAD                              \
	VMOVDQU Y0, (BX)

TEXT ·advanceRepeat32(SB), NOSPLIT, $0-32
	KERNEL

#undef SEQUENCE
#define SEQUENCE(in, out, at, literals, unread, match) \
	LITERALS_14(in, out, 1, literals)                \
	MATCH(at, 64, match)                             \
	PATTERN(match)                                   \
	HEAD                                             \
	VBROADCASTI128 16(DX), Y3                        \
	VMOVDQU        pattern_fromFirst(R15)(CX*1), Y2  \
	VMOVDQU        pattern_fromSecond(R15)(CX*1), Y4 \
	VPSHUFB        Y2, Y1, Y1                        \
	VPSHUFB        Y4, Y3, Y3                        \
	VPOR           Y3, Y1, Y1                        \
	VPAND          Y4, Y2, Y2                        \
	VPBLENDVB      Y2, 32(DX), Y1, Y1                \
	VMOVDQU        Y0, (BX)                          \
	VMOVDQU        Y1, 32(BX)

TEXT ·advanceRepeat64(SB), NOSPLIT, $0-32
	KERNEL

#undef COPY_LITERALS
#define COPY_LITERALS(in, out) COPY_LITERALS_32(in, out)
#undef SEQUENCE
#define SEQUENCE(in, out, at, literals, unread, match) \
	LITERALS_32(in, out, 1, literals) \
	MATCH(at, 32, match)              \
	NO_OVERLAP(match)                 \
	VMOVDQU (DX), Y0                  \
	VMOVDQU Y0, (BX)

TEXT ·advanceLiteral32(SB), NOSPLIT, $0-32
	KERNEL

// ADD_LENGTH adds length bytes at SI to a register.
#define ADD_LENGTH(sum) \
length:                             \
	CMPQ    SI, stream_inLimit(R14) \
	JA      refuse                  \
	MOVBLZX (SI), DX                \
	INCQ    SI                      \
	ADDQ    DX, sum                 \
	CMPL    DX, $255                \
	JEQ     length

// longLiterals decodes the sequence at SI, which has 15 literals or more, to BX. It takes the
// token in AX and the stream in R14, and returns like anyMatch.
TEXT longLiterals<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $15, CX
	INCQ SI
	ADD_LENGTH(CX)
	LEAQ (SI)(CX*1), DX
	CMPQ DX, stream_inLimit(R14)
	JA   refuse
	LEAQ (BX)(CX*1), DX
	CMPQ DX, stream_outLimit(R14)
	JA   refuse
	XORL DX, DX

copy:
	VMOVDQU (SI)(DX*1), Y0
	VMOVDQU 32(SI)(DX*1), Y1
	VMOVDQU Y0, (BX)(DX*1)
	VMOVDQU Y1, 32(BX)(DX*1)
	ADDQ    $64, DX
	CMPQ    DX, CX
	JB      copy
	LEAQ    3(SI)(CX*1), SI
	ADDQ    CX, BX
	LENGTH(zero<>(SB))
	JMP     anyMatch<>(SB)

refuse:
	XORL AX, AX
	RET

// anyMatch copies the match that LENGTH began to read, for the stream in R14. It returns the
// whole length in AX and the next token in SI, or AX = 0 to refuse the sequence.
TEXT anyMatch<>(SB), NOSPLIT|NOFRAME, $0-0
	CMPL AX, $(4+15+255)
	JEQ  length

check:
	LEAQ (BX)(AX*1), DX
	CMPQ DX, stream_outLimit(R14)
	JA   refuse
	MOVQ BX, DX
	SUBQ CX, DX
	CMPQ DX, stream_start(R14)
	JLT  refuse
	CMPL CX, $32
	JB   repeat
	XORL CX, CX

	// Four copies a turn, since a mispredicted exit costs more than those that are wasted.
copy:
	VMOVDQU (DX)(CX*1), Y0
	VMOVDQU Y0, (BX)(CX*1)
	VMOVDQU 32(DX)(CX*1), Y0
	VMOVDQU Y0, 32(BX)(CX*1)
	VMOVDQU 64(DX)(CX*1), Y0
	VMOVDQU Y0, 64(BX)(CX*1)
	VMOVDQU 96(DX)(CX*1), Y0
	VMOVDQU Y0, 96(BX)(CX*1)
	SUBQ    $-128, CX
	CMPQ    CX, AX
	JB      copy
	RET

	// The same 32 bytes are stored again and again, a whole number of periods apart.
repeat:
	SHLL $7, CX
	JZ   refuse
	HEAD
	MOVQ pattern_stride(R15)(CX*1), CX
	MOVQ BX, DX
	LEAQ (BX)(AX*1), R14

fill:
	VMOVDQU Y0, (DX)
	VMOVDQU Y0, (DX)(CX*1)
	LEAQ    (DX)(CX*2), DX
	VMOVDQU Y0, (DX)
	VMOVDQU Y0, (DX)(CX*1)
	LEAQ    (DX)(CX*2), DX
	CMPQ    DX, R14
	JB      fill
	RET

	ADD_LENGTH(AX)
	JMP check

refuse:
	XORL AX, AX
	RET
