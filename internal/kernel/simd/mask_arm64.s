//go:build !purego

#include "textflag.h"

// The kernels that make, combine and apply masks.

// Go's assembler lacks these comparisons. They take the numbers of registers, and set a lane of d
// to all ones if n >= m there. A lane has 1<<size bytes.
#define CMHS(size, m, n, d) WORD $(0x6e203c00 | (size)<<22 | (m)<<16 | (n)<<5 | (d))
#define FCMGE(size, m, n, d) WORD $(0x6e20e400 | ((size)-2)<<22 | (m)<<16 | (n)<<5 | (d))

// A test reads 32 bytes at R1, and leaves all ones in the lanes of V0 and V1 that pass.
// V16 is a and V17 is b.
#define INTEGERS(size, x, y, a) \
	FLDPQ.P 32(R1), (F0, F1) \
	VSUB    a, x, x          \
	VSUB    a, y, y          \
	CMHS(size, 0, 17, 0)     \
	CMHS(size, 1, 17, 1)

#define FLOATS(size) \
	FLDPQ.P 32(R1), (F0, F1)       \
	FCMGE(size, 16, 0, 20)         \
	FCMGE(size, 16, 1, 21)         \
	FCMGE(size, 0, 17, 0)          \
	FCMGE(size, 1, 17, 1)          \
	VAND    V20.B16, V0.B16, V0.B16 \
	VAND    V21.B16, V1.B16, V1.B16

#define EQUALS_NEXT \
	FMOVQ   8(R1), F20           \
	FMOVQ   24(R1), F21          \
	FLDPQ.P 32(R1), (F0, F1)     \
	VCMEQ   V20.D2, V0.D2, V0.D2 \
	VCMEQ   V21.D2, V1.D2, V1.D2

// TWICE runs a test twice, and leaves both results in V0 and V1 in lanes of half the width.
#define TWICE(RUN, spare) \
	RUN                         \
	VUZP1 V1.B16, V0.B16, spare \
	RUN                         \
	VUZP1 V1.B16, V0.B16, V1.B16 \
	VMOV  spare, V0.B16

// These run TEST on 32 values of so many bits, and leave a byte for each.
#define ROWS8 TEST
#define ROWS16 TWICE(ROWS8, V2.B16)
#define ROWS32 TWICE(ROWS16, V3.B16)
#define ROWS64 TWICE(ROWS32, V4.B16)

#define COMPARE(ROWS, lanesA, lanesB) \
	MOVD    mask+0(FP), R0          \
	MOVD    values+8(FP), R1        \
	MOVD    n+16(FP), R2            \
	MOVD    a+24(FP), R3            \
	MOVD    b+32(FP), R4            \
	MOVBU   flip+40(FP), R5         \
	VDUP    R3, lanesA              \
	VDUP    R4, lanesB              \
	VDUP    R5, V18.B16             \
	VMOVI   $1, V19.B16             \
loop:                               \
	ROWS                            \
	VAND    V19.B16, V0.B16, V0.B16 \
	VAND    V19.B16, V1.B16, V1.B16 \
	VEOR    V18.B16, V0.B16, V0.B16 \
	VEOR    V18.B16, V1.B16, V1.B16 \
	FSTPQ.P (F0, F1), 32(R0)        \
	SUBS    $32, R2                 \
	BNE     loop                    \
	RET

#define TEST INTEGERS(0, V0.B16, V1.B16, V16.B16)
TEXT ·within8(SB), NOSPLIT, $0-41
	COMPARE(ROWS8, V16.B16, V17.B16)

#undef TEST
#define TEST INTEGERS(1, V0.H8, V1.H8, V16.H8)
TEXT ·within16(SB), NOSPLIT, $0-41
	COMPARE(ROWS16, V16.H8, V17.H8)

#undef TEST
#define TEST INTEGERS(2, V0.S4, V1.S4, V16.S4)
TEXT ·within32(SB), NOSPLIT, $0-41
	COMPARE(ROWS32, V16.S4, V17.S4)

#undef TEST
#define TEST INTEGERS(3, V0.D2, V1.D2, V16.D2)
TEXT ·within64(SB), NOSPLIT, $0-41
	COMPARE(ROWS64, V16.D2, V17.D2)

#undef TEST
#define TEST FLOATS(2)
TEXT ·withinFloat32(SB), NOSPLIT, $0-41
	COMPARE(ROWS32, V16.S4, V17.S4)

#undef TEST
#define TEST FLOATS(3)
TEXT ·withinFloat64(SB), NOSPLIT, $0-41
	COMPARE(ROWS64, V16.D2, V17.D2)

#undef TEST
#define TEST EQUALS_NEXT
TEXT ·equalsNext(SB), NOSPLIT, $0-41
	COMPARE(ROWS64, V16.D2, V17.D2)

// The lesser of a mask's byte and 1 is its truth.
#define COMBINE(x, y) \
	VUMIN V19.B16, x, x \
	VUMIN V19.B16, y, y \
	VEOR  V16.B16, x, x \
	VEOR  V17.B16, y, y \
	VAND  y, x, x       \
	VEOR  V18.B16, x, x

TEXT ·combineMasks(SB), NOSPLIT, $0-35
	MOVD  dst+0(FP), R0
	MOVD  a+8(FP), R1
	MOVD  b+16(FP), R2
	MOVD  n+24(FP), R3
	MOVBU notA+32(FP), R4
	MOVBU notB+33(FP), R5
	MOVBU notDst+34(FP), R6
	VDUP  R4, V16.B16
	VDUP  R5, V17.B16
	VDUP  R6, V18.B16
	VMOVI $1, V19.B16

loop:
	FLDPQ.P 32(R1), (F0, F1)
	FLDPQ.P 32(R2), (F2, F3)
	COMBINE(V0.B16, V2.B16)
	COMBINE(V1.B16, V3.B16)
	FSTPQ.P (F0, F1), 32(R0)
	SUBS    $32, R3
	BNE     loop
	RET

TEXT ·countTruths(SB), NOSPLIT, $0-24
	MOVD  mask+0(FP), R0
	MOVD  n+8(FP), R1
	VMOVI $0, V4.B16
	VMOVI $1, V5.B16

loop:
	VLD1.P  64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	VUMIN   V5.B16, V0.B16, V0.B16
	VUMIN   V5.B16, V1.B16, V1.B16
	VUMIN   V5.B16, V2.B16, V2.B16
	VUMIN   V5.B16, V3.B16, V3.B16
	VADD    V1.B16, V0.B16, V0.B16
	VADD    V3.B16, V2.B16, V2.B16
	VADD    V2.B16, V0.B16, V0.B16
	VUADDLV V0.B16, V0
	VADD    V0.D2, V4.D2, V4.D2
	SUBS    $64, R1
	BNE     loop
	VMOV    V4.D[0], R0
	MOVD    R0, ret+16(FP)
	RET

// In the next two kernels R1 is the mask, R3 is setBits, and V16 has bit i%8 set in byte i.
#define WEIGHTS \
	MOVD $0x8040201008040201, R4 \
	VDUP R4, V16.D2

#define WEIGH(x) \
	VCMTST x, x, x \
	VAND   V16.B16, x, x

// BITS reads 64 rows. It leaves a bit for each in R4, and in each byte of R5 the count of that byte of R4.
#define BITS \
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16] \
	WEIGH(V0.B16)                 \
	WEIGH(V1.B16)                 \
	WEIGH(V2.B16)                 \
	WEIGH(V3.B16)                 \
	VADDP  V1.B16, V0.B16, V0.B16 \
	VADDP  V3.B16, V2.B16, V2.B16 \
	VADDP  V2.B16, V0.B16, V0.B16 \
	VADDP  V0.B16, V0.B16, V0.B16 \
	VCNT   V0.B8, V1.B8           \
	VMOV   V0.D[0], R4            \
	VMOV   V1.D[0], R5

// PLACES puts the places of the true rows among eight in V0, and their count in R7.
#define PLACES(first) \
	UBFX  $first, R4, $8, R6 \
	UBFX  $first, R5, $8, R7 \
	FMOVD (R3)(R6<<3), F0

#define EACH_EIGHT(DO) DO(0); DO(8); DO(16); DO(24); DO(32); DO(40); DO(48); DO(56)

// NUMBER stores eight row numbers from V17 on, and keeps those that are true.
#define NUMBER(first) \
	PLACES(first)                  \
	VUXTL   V0.B8, V0.H8           \
	VUADDW  V0.H4, V17.S4, V1.S4   \
	VUADDW2 V0.H8, V17.S4, V2.S4   \
	VADD    V18.S4, V17.S4, V17.S4 \
	FSTPQ   (F1, F2), (R0)         \
	ADD     R7<<2, R0

TEXT ·trueRows(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD mask+8(FP), R1
	MOVD n+16(FP), R2
	MOVD setBits+24(FP), R3
	WEIGHTS
	MOVD $8, R4
	VDUP R4, V18.S4
	MOVD ZR, R8

loop:
	BITS
	CBZ  R4, next
	VDUP R8, V17.S4
	EACH_EIGHT(NUMBER)

next:
	ADD  $64, R8
	CMP  R2, R8
	BLO  loop
	MOVD dst+0(FP), R1
	SUB  R1, R0
	LSR  $2, R0
	MOVD R0, ret+32(FP)
	RET

// KEEP stores eight bytes, and keeps those that are true.
#define KEEP(first) \
	PLACES(first)                  \
	FMOVD first(R8), F1            \
	VTBL  V0.B8, [V1.B16], V1.B8   \
	FMOVD F1, (R0)(R10)            \
	ADD   R7, R10

TEXT ·compress8(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), R0
	MOVD values+8(FP), R8
	MOVD mask+16(FP), R1
	MOVD n+24(FP), R2
	MOVD limit+32(FP), R9
	MOVD setBits+40(FP), R3
	WEIGHTS
	MOVD ZR, R10

loop:
	CMP  R9, R10
	BGT  done
	BITS
	EACH_EIGHT(KEEP)
	ADD  $64, R8
	SUBS $64, R2
	BNE  loop

done:
	MOVD R10, ret+48(FP)
	RET
