//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The kernel decodes one sequence from each of its streams in turn, until a stream reaches a
// margin or a sequence that would cross one or is malformed. It returns that stream's index,
// and leaves every stream at the start of a sequence.
//
//	R19 and R20, R21 and R22, R23 and R24: input and output of the three streams
//	R0 the streams    R13 how many are active    R14 the patterns    R15 the last pattern's offset
//
// Within a sequence:
//
//	R1 place in the input    R2 where the match goes    R3 where it comes from
//	R4 token, then match length less 4    R5 count of literals    R6 offset
//	R7 and R8 where the margins start    R9 start of the output

// A sequence's literals are copied a turn early, before their count is known. A load that
// overlaps a recent store waits for it, and this way the other streams fill the wait.
#define COPY_LITERALS(in, out) \
	FMOVQ 1(in), F0 \
	FMOVQ F0, (out)

// HEAD builds the first 32 bytes of a match in V2 and V3, and leaves its pattern in R10.
#define HEAD \
	CMP   R15, R6                          \
	CSEL  LO, R6, R15, R10                 \
	ADD   R10<<6, R14, R10                 \
	FLDPQ (R3), (F0, F1)                   \
	FLDPQ pattern_head(R10), (F2, F3)      \
	VTBL  V2.B16, [V0.B16, V1.B16], V2.B16 \
	VTBL  V3.B16, [V0.B16, V1.B16], V3.B16

// SOURCE goes on only with a match that starts within the output.
#define SOURCE(otherwise) \
	CBZ R6, otherwise \
	SUB R6, R2, R3    \
	CMP R9, R3        \
	BLT otherwise

// STEP decodes one sequence. It reads the first length byte of a match without a branch.
#define STEP(in, out, index, detour, resume, stop) \
	LDP   (index*stream__size+stream_inLimit)(R0), (R7, R8) \
	MOVD  (index*stream__size+stream_start)(R0), R9         \
	CMP   R7, in           \
	BHI   stop             \
	CMP   R8, out          \
	BHI   stop             \
	MOVBU (in), R4         \
	CMP   $0xf0, R4        \
	BHS   detour           \
	ADD   R4>>4, in, R1    \
	ADD   R4>>4, out, R2   \
	MOVHU 1(R1), R6        \
	MOVBU 3(R1), R10       \
	AND   $15, R4          \
	CMP   $15, R4          \
	CSEL  EQ, R10, ZR, R10 \
	CINC  EQ, R1, R1       \
	ADD   R10, R4          \
	CMP   $(32-const_minMatch), R4 \
	BHI   detour           \
	SOURCE(stop)           \
	HEAD                   \
	FSTPQ (F2, F3), (R2)   \
	ADD   $3, R1, in       \
	ADD   R4, R2           \
	ADD   $const_minMatch, R2, out \
resume:                    \
	COPY_LITERALS(in, out)

#define DETOUR(in, out, index, detour, resume, stop) \
detour:                    \
	MOVD in, R1            \
	MOVD out, R2           \
	CALL anySequence<>(SB) \
	CBZ  R1, stop          \
	MOVD R1, in            \
	MOVD R2, out           \
	B    resume            \
stop:                      \
	MOVD $index, R1        \
	B    leave

TEXT ·advanceRepeat32(SB), NOSPLIT, $0-32
	MOVD streams+0(FP), R0
	MOVD active+8(FP), R13
	MOVD table+16(FP), R14
	MOVD $32, R15
	LDP  (0*stream__size+stream_in)(R0), (R19, R20)
	LDP  (1*stream__size+stream_in)(R0), (R21, R22)
	LDP  (2*stream__size+stream_in)(R0), (R23, R24)
	COPY_LITERALS(R19, R20)
	TBZ  $1, R13, loop
	COPY_LITERALS(R21, R22)
	TBZ  $0, R13, loop
	COPY_LITERALS(R23, R24)

	// Bit 1 of the count is clear for one stream, and bit 0 for two.
loop:
	STEP(R19, R20, 0, detour0, resume0, stop0)
	TBZ $1, R13, loop
	STEP(R21, R22, 1, detour1, resume1, stop1)
	TBZ $0, R13, loop
	STEP(R23, R24, 2, detour2, resume2, stop2)
	B   loop

	DETOUR(R19, R20, 0, detour0, resume0, stop0)
	DETOUR(R21, R22, 1, detour1, resume1, stop1)
	DETOUR(R23, R24, 2, detour2, resume2, stop2)

leave:
	STP  (R19, R20), (0*stream__size+stream_in)(R0)
	STP  (R21, R22), (1*stream__size+stream_in)(R0)
	STP  (R23, R24), (2*stream__size+stream_in)(R0)
	MOVD R1, ret+24(FP)
	RET

// LENGTH completes a token's nibble with the length bytes at R1.
#define LENGTH(sum, more, done) \
	CMP     $15, sum   \
	BNE     done       \
more:                  \
	CMP     R7, R1     \
	BHI     refuse     \
	MOVBU.P 1(R1), R10 \
	ADD     R10, sum   \
	CMP     $255, R10  \
	BEQ     more       \
done:

// COPY copies from R3 to R11 until that reaches R2, and up to 64 bytes beyond.
// The two may be as little as 32 bytes apart.
#define COPY(more) \
more:                         \
	FLDPQ (R3), (F0, F1)      \
	FSTPQ (F0, F1), (R11)     \
	FLDPQ 32(R3), (F0, F1)    \
	FSTPQ (F0, F1), 32(R11)   \
	ADD   $64, R3             \
	ADD   $64, R11            \
	CMP   R2, R11             \
	BLO   more

// EXTEND moves R2 past some output, and leaves the start of that in R11.
#define EXTEND(size) \
	MOVD R2, R11  \
	ADD  size, R2 \
	CMP  R8, R2   \
	BHI  refuse

// anySequence decodes the sequence at R1 to R2 and moves both past it, or refuses it with R1 = 0.
TEXT anySequence<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVBU.P 1(R1), R4
	LSR     $4, R4, R5
	LENGTH(R5, moreLiterals, literals)
	MOVD    R1, R3
	ADD     R5, R1
	CMP     R7, R1
	BHI     refuse
	EXTEND(R5)
	CMP     $15, R5
	BLO     offset // so few are copied already
	COPY(copyLiterals)

offset:
	MOVHU.P 2(R1), R6
	AND     $15, R4
	LENGTH(R4, moreMatch, match)
	SOURCE(refuse)
	ADD     $const_minMatch, R4
	EXTEND(R4)
	CMP     R15, R6
	BLO     repeat
	COPY(copyMatch)
	RET

	// The same 32 bytes are stored again and again, a whole number of periods apart.
repeat:
	HEAD
	MOVD pattern_stride(R10), R10

fill:
	FSTPQ (F2, F3), (R11)
	ADD   R10, R11
	FSTPQ (F2, F3), (R11)
	ADD   R10, R11
	CMP   R2, R11
	BLO   fill
	RET

refuse:
	MOVD ZR, R1
	RET
