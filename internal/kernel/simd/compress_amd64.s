//go:build !purego

#include "textflag.h"

// COMPRESS takes ROWS values of WIDTH bytes a step. MASK sets K1 from as many bytes at BX, and MOVE
// stores at (DI)(AX*1) those of the values at SI that K1 chooses. Compressing straight to memory is far slower.
#define COMPRESS(ROWS, WIDTH, MASK, MOVE) \
	MOVQ    dst+0(FP), DI       \
	MOVQ    values+8(FP), SI    \
	MOVQ    mask+16(FP), BX     \
	MOVQ    n+24(FP), CX        \
	MOVQ    limit+32(FP), R8    \
	XORQ    AX, AX              \
loop:                           \
	CMPQ    AX, R8              \
	JGT     done                \
	MASK                        \
	VPTESTMB X0, X0, K1         \
	MOVE                        \
	KMOVW   K1, DX              \
	POPCNTL DX, DX              \
	LEAQ    (AX)(DX*WIDTH), AX  \
	ADDQ    $(ROWS*WIDTH), SI   \
	ADDQ    $ROWS, BX           \
	SUBQ    $ROWS, CX           \
	JNZ     loop                \
done:                           \
	MOVQ    AX, ret+40(FP)      \
	VZEROUPPER                  \
	RET

#define MASK16 VMOVDQU (BX), X0
#define MASK8 VMOVQ (BX), X0

#define MOVE8 \
	VPMOVZXBD     (SI), Z1   \
	VPCOMPRESSD   Z1, K1, Z1 \
	VPMOVDB       Z1, X1     \
	VMOVDQU       X1, (DI)(AX*1)

#define MOVE16 \
	VPMOVZXWD     (SI), Z1   \
	VPCOMPRESSD   Z1, K1, Z1 \
	VPMOVDW       Z1, Y1     \
	VMOVDQU       Y1, (DI)(AX*1)

#define MOVE32 \
	VMOVDQU32     (SI), Z1   \
	VPCOMPRESSD   Z1, K1, Z1 \
	VMOVDQU32     Z1, (DI)(AX*1)

#define MOVE64 \
	VMOVDQU64     (SI), Z1   \
	VPCOMPRESSQ   Z1, K1, Z1 \
	VMOVDQU64     Z1, (DI)(AX*1)

TEXT ·compress8(SB), NOSPLIT, $0-48
	COMPRESS(16, 1, MASK16, MOVE8)

TEXT ·compress16(SB), NOSPLIT, $0-48
	COMPRESS(16, 2, MASK16, MOVE16)

TEXT ·compress32(SB), NOSPLIT, $0-48
	COMPRESS(16, 4, MASK16, MOVE32)

TEXT ·compress64(SB), NOSPLIT, $0-48
	COMPRESS(8, 8, MASK8, MOVE64)
