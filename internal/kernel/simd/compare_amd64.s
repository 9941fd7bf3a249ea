//go:build !purego

#include "go_asm.h"
#include "level_amd64.h"
#include "textflag.h"

// Packing works within each half of a register. This order of 4-byte groups undoes two packs.
DATA unpacked<>(SB)/8, $0x0703060205010400
GLOBL unpacked<>(SB), RODATA|NOPTR, $8

// TEST(at, y), which each kernel defines, sets the lanes of y that pass to all ones.
// The ROWS macros narrow the tests of 32 values to the bytes of Y0.
#define ROWS8 TEST(0, Y0)

#define ROWS16 \
	TEST(0, Y0)          \
	TEST(32, Y1)         \
	VPACKSSWB Y1, Y0, Y0 \
	VPERMQ    $0xd8, Y0, Y0

#define NARROW32 \
	VPACKSSDW Y1, Y0, Y0 \
	VPACKSSDW Y3, Y2, Y2 \
	VPACKSSWB Y2, Y0, Y0 \
	VPERMD    Y0, Y11, Y0

#define ROWS32 TEST(0, Y0); TEST(32, Y1); TEST(64, Y2); TEST(96, Y3); NARROW32

#define PAIR64(at, next, y) \
	TEST(at, y)        \
	TEST(next, Y4)     \
	VPACKSSDW Y4, y, y \
	VPERMQ    $0xd8, y, y

#define ROWS64 PAIR64(0, 32, Y0); PAIR64(64, 96, Y1); PAIR64(128, 160, Y2); PAIR64(192, 224, Y3); NARROW32

// BITS(at, k) is the test for AVX-512, with a bit for each lane. The JOIN macros put those of 64 values in K1.
#define JOIN8 BITS(0, K1)

#define JOIN16 BITS(0, K1); BITS(64, K2); KUNPCKDQ K1, K2, K1

#define HALF32(at, k) BITS(at, k); BITS(at+64, K3); KUNPCKWD k, K3, k
#define JOIN32 HALF32(0, K1); HALF32(128, K2); KUNPCKDQ K1, K2, K1

#define QUARTER64(at, k) BITS(at, k); BITS(at+64, K4); KUNPCKBW k, K4, k
#define HALF64(at, k) QUARTER64(at, k); QUARTER64(at+128, K3); KUNPCKWD k, K3, k
#define JOIN64 HALF64(0, K1); HALF64(256, K2); KUNPCKDQ K1, K2, K1

#define MASK(ROWS, JOIN, width) \
	MOVQ         mask+0(FP), DI      \
	MOVQ         values+8(FP), SI    \
	MOVQ         n+16(FP), CX        \
	IF_AVX512(wide)                  \
	VPBROADCASTQ a+24(FP), Y8        \
	VPBROADCASTQ b+32(FP), Y9        \
	VPBROADCASTB flip+40(FP), Y10    \
	VPMOVZXBD    unpacked<>(SB), Y11 \
loop:                                \
	ROWS                             \
	VPABSB       Y0, Y0              \
	VPXOR        Y10, Y0, Y0         \
	VMOVDQU      Y0, (DI)            \
	ADDQ         $(32*width), SI     \
	ADDQ         $32, DI             \
	SUBQ         $32, CX             \
	JNZ          loop                \
	VZEROUPPER                       \
	RET                              \
wide:                                \
	VPBROADCASTQ a+24(FP), Z8        \
	VPBROADCASTQ b+32(FP), Z9        \
	MOVBLZX      flip+40(FP), AX     \
	VPBROADCASTB AX, Z10             \
	XORL         $1, AX              \
	VPBROADCASTB AX, Z11             \
wideLoop:                            \
	JOIN                             \
	VPBLENDMB    Z11, Z10, K1, Z0    \
	VMOVDQU64    Z0, (DI)            \
	ADDQ         $(64*width), SI     \
	ADDQ         $64, DI             \
	SUBQ         $64, CX             \
	JNZ          wideLoop            \
	VZEROUPPER                       \
	RET

#define TEST(at, y) VPADDB at(SI), Y8, y; VPCMPGTB Y9, y, y
#define BITS(at, k) VPADDB (at)(SI), Z8, Z0; VPCMPGTB Z9, Z0, k
TEXT ·above8(SB), NOSPLIT, $0-41
	MASK(ROWS8, JOIN8, 1)

#undef TEST
#undef BITS
#define TEST(at, y) VPADDW at(SI), Y8, y; VPCMPGTW Y9, y, y
#define BITS(at, k) VPADDW (at)(SI), Z8, Z0; VPCMPGTW Z9, Z0, k
TEXT ·above16(SB), NOSPLIT, $0-41
	MASK(ROWS16, JOIN16, 2)

#undef TEST
#undef BITS
#define TEST(at, y) VPADDD at(SI), Y8, y; VPCMPGTD Y9, y, y
#define BITS(at, k) VPADDD (at)(SI), Z8, Z0; VPCMPGTD Z9, Z0, k
TEXT ·above32(SB), NOSPLIT, $0-41
	MASK(ROWS32, JOIN32, 4)

#undef TEST
#undef BITS
#define TEST(at, y) VPADDQ at(SI), Y8, y; VPCMPGTQ Y9, y, y
#define BITS(at, k) VPADDQ (at)(SI), Z8, Z0; VPCMPGTQ Z9, Z0, k
TEXT ·above64(SB), NOSPLIT, $0-41
	MASK(ROWS64, JOIN64, 8)

// Both predicates are false for a NaN.
#define AT_MOST $0x12
#define AT_LEAST $0x1d

#undef TEST
#undef BITS
#define TEST(at, y) VCMPPS AT_MOST, at(SI), Y8, y; VCMPPS AT_LEAST, at(SI), Y9, Y5; VPAND Y5, y, y
#define BITS(at, k) VCMPPS AT_MOST, (at)(SI), Z8, K5; VCMPPS AT_LEAST, (at)(SI), Z9, K5, k
TEXT ·withinFloat32(SB), NOSPLIT, $0-41
	MASK(ROWS32, JOIN32, 4)

#undef TEST
#undef BITS
#define TEST(at, y) VCMPPD AT_MOST, at(SI), Y8, y; VCMPPD AT_LEAST, at(SI), Y9, Y5; VPAND Y5, y, y
#define BITS(at, k) VCMPPD AT_MOST, (at)(SI), Z8, K5; VCMPPD AT_LEAST, (at)(SI), Z9, K5, k
TEXT ·withinFloat64(SB), NOSPLIT, $0-41
	MASK(ROWS64, JOIN64, 8)

#undef TEST
#undef BITS
#define TEST(at, y) VMOVDQU at(SI), y; VPCMPEQQ (at+8)(SI), y, y
#define BITS(at, k) VMOVDQU64 (at)(SI), Z0; VPCMPEQQ (at+8)(SI), Z0, k
TEXT ·equalsNext(SB), NOSPLIT, $0-41
	MASK(ROWS64, JOIN64, 8)
