//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The kernels that decode, gather and search strings.

// These copy from R6 to R7.
#define COPY32(at) FLDPQ at(R6), (F0, F1); FSTPQ (F0, F1), at(R7)
#define COPY64 COPY32(0); COPY32(32)
#define COPY128 COPY64; COPY32(64); COPY32(96)

// The decoders of strings with inline lengths.
//
//	R0 next end    R1 end of the ends    R2 data    R3 its size
//	R4 next length    R5 where the margin starts    R6 the string's bytes    R8 its length

// ANY_LENGTH reads a varint of one or two bytes without a branch. A longer one gives 2^14 or more.
#define ANY_LENGTH \
	MOVBU (R4), R8       \
	MOVBU 1(R4), R9      \
	ADD   $1, R4, R6     \
	SUBS  $128, R8, R10  \
	ADD   R9<<7, R10     \
	CSEL  HS, R10, R8, R8 \
	CINC  HS, R6, R6

// SHORT_LENGTH is right only below 128. The next string waits for it, and it is quicker.
#define SHORT_LENGTH \
	MOVBU (R4), R8 \
	ADD   $1, R4, R6

// DECODE copies width bytes with COPY whatever the length, and longer strings in a loop.
#define DECODE(LENGTH, width, COPY) \
	MOVD   ends_base+0(FP), R0   \
	MOVD   ends_len+8(FP), R1    \
	MOVD   data_base+24(FP), R2  \
	MOVD   size+48(FP), R3       \
	MOVD   src_base+56(FP), R4   \
	MOVD   src_len+64(FP), R5    \
	ADD    R1<<3, R0, R1         \
	ADD    R4, R5                \
	SUB    $const_decodeMargin, R5 \
loop:                            \
	CMP    R5, R4                \
	BHI    done                  \
	LENGTH                       \
	ADD    R3, R2, R7            \
	CMP    $width, R8            \
	BHI    long                  \
	COPY                         \
	ADD    R8, R6, R4            \
next:                            \
	ADD    R8, R3                \
	MOVD.P R3, 8(R0)             \
	CMP    R1, R0                \
	BLO    loop                  \
done:                            \
	MOVD   ends_base+0(FP), R1   \
	MOVD   src_base+56(FP), R5   \
	SUB    R1, R0                \
	LSR    $3, R0                \
	SUB    R5, R4                \
	MOVD   R0, rows+80(FP)       \
	MOVD   R4, used+88(FP)       \
	RET                          \
long:                            \
	ANY_LENGTH                   \
	CMP    $(1<<14), R8          \
	BHS    done                  \
	ADD    R8, R6, R9            \
	CMP    R5, R9                \
	BHI    done                  \
	MOVD   R9, R4                \
more:                            \
	COPY128                      \
	ADD    $128, R6              \
	ADD    $128, R7              \
	CMP    R4, R6                \
	BLO    more                  \
	B      next

TEXT ·decode32(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 32, COPY32(0))

TEXT ·decode64(SB), NOSPLIT, $0-96
	DECODE(SHORT_LENGTH, 64, COPY64)

TEXT ·decode128(SB), NOSPLIT, $0-96
	DECODE(ANY_LENGTH, 128, COPY128)

TEXT ·gather(SB), NOSPLIT, $0-136
	MOVD ends_base+0(FP), R1
	MOVD data_base+24(FP), R2
	MOVD data_len+32(FP), R4
	MOVD size+48(FP), R3
	MOVD offsets_base+56(FP), R10
	MOVD offsets_len+64(FP), R11
	MOVD src_base+80(FP), R12
	MOVD src_cap+96(FP), R13
	MOVD rows_base+104(FP), R14
	MOVD rows_len+112(FP), R15
	MOVD ZR, R0
	SUB  $1, R11
	SUBS $const_Slack, R4
	BLO  done
	SUBS $const_Slack, R13
	BLO  done

loop:
	MOVWU (R14)(R0<<2), R5
	CMP   R11, R5
	BHS   done
	ADD   R5<<3, R10, R5
	LDP   (R5), (R6, R8)
	CMP   R13, R8
	BHI   done
	SUBS  R6, R8
	BLO   done
	ADD   R3, R2, R7
	ADD   R8, R3
	CMP   R4, R3
	BHI   done
	ADD   R12, R6

copy:
	COPY64
	ADD  $64, R6
	ADD  $64, R7
	SUBS $64, R8
	BGT  copy
	MOVD R3, (R1)(R0<<3)
	ADD  $1, R0
	CMP  R15, R0
	BLO  loop

done:
	MOVD R0, ret+128(FP)
	RET

// PROBE puts the needle's probed byte in lanes, and its place in r.
#define PROBE(i, r, lanes) \
	MOVD  (Needle_probes+8*i)(R3), r \
	MOVBU (R5)(r), R6                \
	VDUP  R6, lanes

// EQUAL compares the 32 bytes at R5+r with a and b, into x and y.
#define EQUAL(r, a, b, x, y) \
	ADD   r, R5, R6      \
	FLDPQ (R6), (F0, F1) \
	VCMEQ a, V0.B16, x   \
	VCMEQ b, V1.B16, y

// BITS puts a bit for each byte of x and y in r. V21 has bit i%8 set in byte i.
#define BITS(x, y, r) \
	VAND  V21.B16, x, x          \
	VAND  V21.B16, y, y          \
	VADDP y, x, V0.B16           \
	VADDP V0.B16, V0.B16, V0.B16 \
	VADDP V0.B16, V0.B16, V0.B16 \
	VMOV  V0.S[0], r

TEXT ·findPrefix(SB), NOSPLIT, $0-49
	MOVD  haystack+0(FP), R0
	MOVD  from+8(FP), R1
	MOVD  last+16(FP), R2
	MOVD  needle+24(FP), R3
	MOVWU prefixBits+32(FP), R4
	MOVD  Needle_text(R3), R5
	PROBE(0, R10, V16.B16)
	PROBE(1, R11, V17.B16)
	PROBE(2, R12, V18.B16)
	ADD   $Needle_prefix, R3
	FLDPQ (R3), (F19, F20)
	MOVD  $0x8040201008040201, R6
	VDUP  R6, V21.D2

loop:
	ADD   R1, R0, R5
	EQUAL(R10, V16.B16, V16.B16, V2.B16, V3.B16)
	EQUAL(R11, V17.B16, V17.B16, V0.B16, V1.B16)
	VAND  V0.B16, V2.B16, V2.B16
	VAND  V1.B16, V3.B16, V3.B16
	EQUAL(R12, V18.B16, V18.B16, V0.B16, V1.B16)
	VAND  V0.B16, V2.B16, V2.B16
	VAND  V1.B16, V3.B16, V3.B16

	// Two bytes of 0 or 0xff add up to zero only if both are 0.
	VORR  V2.B16, V3.B16, V0.B16
	VADDP V0.B16, V0.B16, V0.B16
	VMOV  V0.D[0], R7
	CBNZ  R7, candidates

next:
	ADD  $32, R1
	CMP  R2, R1
	BLE  loop
	MOVD R1, at+40(FP)
	MOVB ZR, found+48(FP)
	RET

candidates:
	BITS(V2.B16, V3.B16, R7)

verify:
	RBIT R7, R8
	CLZ  R8, R8
	EQUAL(R8, V19.B16, V20.B16, V0.B16, V1.B16)
	BITS(V0.B16, V1.B16, R9)
	BIC  R9, R4, R9
	CBZ  R9, match
	SUB  $1, R7, R8
	ANDS R8, R7
	BNE  verify
	B    next

match:
	ADD  R8, R1
	MOVD $1, R2
	MOVD R1, at+40(FP)
	MOVB R2, found+48(FP)
	RET
