//go:build !purego

#include "textflag.h"

DATA byteSet<>+0(SB)/8, $0x8040201008040201
DATA byteSet<>+8(SB)/8, $0x0f0f0f0f0f0f0f0f
DATA byteSet<>+16(SB)/8, $0x8080808080808080
GLOBL byteSet<>(SB), RODATA|NOPTR, $24

#define CONSTANTS \
	VPBROADCASTQ byteSet<>+0(SB), Y10  \
	VPBROADCASTQ byteSet<>+8(SB), Y11  \
	VPBROADCASTQ byteSet<>+16(SB), Y12

#define LOAD(set) \
	VBROADCASTI128 (set), Y8   \
	VBROADCASTI128 16(set), Y9

// MEMBERS sets the bytes of Y0 to all ones where the 32 at text are in the loaded set. A shuffle
// gives 0 for a byte from 128 on, so each half of the set answers for its own bytes.
#define MEMBERS(text) \
	VMOVDQU  text, Y0    \
	VPSRLW   $4, Y0, Y2  \
	VPXOR    Y12, Y0, Y1 \
	VPAND    Y11, Y2, Y2 \
	VPSHUFB  Y0, Y8, Y0  \
	VPSHUFB  Y1, Y9, Y1  \
	VPSHUFB  Y2, Y10, Y2 \
	VPOR     Y1, Y0, Y0  \
	VPAND    Y2, Y0, Y0  \
	VPCMPEQB Y2, Y0, Y0

// FIRST adds to AX the place of the first bit of DX, or 64, and goes on if there was none before the length in CX.
#define FIRST(result) \
	TZCNTQ  DX, DX     \
	ADDQ    DX, AX     \
	CMPQ    AX, CX     \
	CMOVQGE CX, AX     \
	MOVL    $0, BX     \
	CMOVLGE BX, DX     \
	CMPL    DX, $64    \
	JEQ     loop       \
	MOVQ    AX, result \
	VZEROUPPER         \
	RET

TEXT ·indexByteSet(SB), NOSPLIT, $0-40
	MOVQ s+0(FP), DX
	MOVQ text_base+8(FP), SI
	MOVQ text_len+16(FP), CX
	CONSTANTS
	LOAD(DX)
	XORL AX, AX

loop:
	MEMBERS((SI)(AX*1))
	VPMOVMSKB Y0, DX
	MEMBERS(32(SI)(AX*1))
	VPMOVMSKB Y0, BX
	SHLQ      $32, BX
	ORQ       BX, DX
	FIRST(ret+32(FP))

TEXT ·indexByteSets(SB), NOSPLIT, $0-56
	MOVQ starts_base+24(FP), SI
	MOVQ starts_len+32(FP), CX
	CONSTANTS
	XORL AX, AX

loop:
	MOVQ     sets_base+0(FP), R8
	MOVQ     sets_len+8(FP), R9
	LEAQ     (SI)(AX*1), DI
	VPCMPEQB Y3, Y3, Y3
	VPCMPEQB Y4, Y4, Y4

set:
	LOAD(R8)
	MEMBERS((DI))
	VPAND Y0, Y3, Y3
	MEMBERS(32(DI))
	VPAND Y0, Y4, Y4
	ADDQ  $32, R8
	INCQ  DI
	DECQ  R9
	JNZ   set
	VPMOVMSKB Y3, DX
	VPMOVMSKB Y4, BX
	SHLQ      $32, BX
	ORQ       BX, DX
	FIRST(ret+48(FP))

TEXT ·markByteSet(SB), NOSPLIT, $0-56
	MOVQ s+0(FP), DX
	MOVQ mask_base+8(FP), DI
	MOVQ text_base+32(FP), SI
	MOVQ text_len+40(FP), CX
	CONSTANTS
	LOAD(DX)
	XORL AX, AX

loop:
	MEMBERS((SI)(AX*1))
	VPABSB  Y0, Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JLT     loop
	VZEROUPPER
	RET
