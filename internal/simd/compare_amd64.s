//go:build !purego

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

#define MASK(ROWS, width) \
	MOVQ         mask+0(FP), DI      \
	MOVQ         values+8(FP), SI    \
	MOVQ         n+16(FP), CX        \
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
	RET

#define TEST(at, y) VPADDB at(SI), Y8, y; VPCMPGTB Y9, y, y
TEXT ·above8(SB), NOSPLIT, $0-41
	MASK(ROWS8, 1)

#undef TEST
#define TEST(at, y) VPADDW at(SI), Y8, y; VPCMPGTW Y9, y, y
TEXT ·above16(SB), NOSPLIT, $0-41
	MASK(ROWS16, 2)

#undef TEST
#define TEST(at, y) VPADDD at(SI), Y8, y; VPCMPGTD Y9, y, y
TEXT ·above32(SB), NOSPLIT, $0-41
	MASK(ROWS32, 4)

#undef TEST
#define TEST(at, y) VPADDQ at(SI), Y8, y; VPCMPGTQ Y9, y, y
TEXT ·above64(SB), NOSPLIT, $0-41
	MASK(ROWS64, 8)

// Both predicates are false for a NaN.
#define AT_MOST $0x12
#define AT_LEAST $0x1d

#undef TEST
#define TEST(at, y) VCMPPS AT_MOST, at(SI), Y8, y; VCMPPS AT_LEAST, at(SI), Y9, Y5; VPAND Y5, y, y
TEXT ·withinFloat32(SB), NOSPLIT, $0-41
	MASK(ROWS32, 4)

#undef TEST
#define TEST(at, y) VCMPPD AT_MOST, at(SI), Y8, y; VCMPPD AT_LEAST, at(SI), Y9, Y5; VPAND Y5, y, y
TEXT ·withinFloat64(SB), NOSPLIT, $0-41
	MASK(ROWS64, 8)

#undef TEST
#define TEST(at, y) VMOVDQU at(SI), y; VPCMPEQQ (at+8)(SI), y, y
TEXT ·equalsNext(SB), NOSPLIT, $0-41
	MASK(ROWS64, 8)
