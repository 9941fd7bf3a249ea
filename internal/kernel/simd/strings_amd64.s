//go:build !purego

#include "go_asm.h"
#include "level_amd64.h"
#include "textflag.h"

// An end is the end four rows before plus four sizes, so loads at four offsets replace shuffles.
TEXT ·continueSum(SB), NOSPLIT, $0-32
	MOVQ    ends+0(FP), DI
	MOVQ    sizes+8(FP), SI
	MOVQ    n+16(FP), CX
	VMOVDQU (DI), Y0
	VPXOR   Y3, Y3, Y3
	MOVL    $4, AX

loop:
	VMOVDQU (SI)(AX*8), Y1
	VPOR    Y1, Y3, Y3
	VPADDQ  -8(SI)(AX*8), Y1, Y1
	VPADDQ  -16(SI)(AX*8), Y1, Y1
	VPADDQ  -24(SI)(AX*8), Y1, Y1
	VPADDQ  Y1, Y0, Y0
	VMOVDQU Y0, (DI)(AX*8)
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      loop

	VEXTRACTI128 $1, Y3, X1
	VPOR         X1, X3, X3
	VPSRLDQ      $8, X3, X1
	VPOR         X1, X3, X3
	VMOVQ        X3, AX
	MOVQ         AX, ret+24(FP)
	VZEROUPPER
	RET

TEXT ·gather(SB), NOSPLIT, $0-136
	MOVQ ends_base+0(FP), R8
	MOVQ data_base+24(FP), R9
	MOVQ data_len+32(FP), R10
	MOVQ size+48(FP), BX
	MOVQ offsets_base+56(FP), R11
	MOVQ offsets_len+64(FP), R12
	MOVQ src_cap+96(FP), R13
	MOVQ rows_base+104(FP), R14
	XORL AX, AX
	DECQ R12
	SUBQ $const_Slack, R10
	JB   done
	SUBQ $const_Slack, R13
	JB   done

loop:
	MOVL (R14)(AX*4), DX
	CMPQ DX, R12
	JAE  done
	MOVQ (R11)(DX*8), SI
	MOVQ 8(R11)(DX*8), CX
	CMPQ CX, R13
	JA   done
	SUBQ SI, CX
	JB   done
	LEAQ (R9)(BX*1), DI
	ADDQ CX, BX
	CMPQ BX, R10
	JA   done
	ADDQ src_base+80(FP), SI
	XORL DX, DX

copy:
	VMOVDQU (SI)(DX*1), Y0
	VMOVDQU 32(SI)(DX*1), Y1
	VMOVDQU Y0, (DI)(DX*1)
	VMOVDQU Y1, 32(DI)(DX*1)
	ADDQ    $64, DX
	CMPQ    DX, CX
	JB      copy
	MOVQ    BX, (R8)(AX*8)
	INCQ    AX
	CMPQ    AX, rows_len+112(FP)
	JB      loop

done:
	MOVQ AX, ret+128(FP)
	VZEROUPPER
	RET

// PROBE puts the needle's probed byte in y, and the haystack shifted by its place in r.
#define PROBE(i, r, y) \
	MOVQ         (Needle_probes+8*i)(DI), r \
	VPBROADCASTB (DX)(r*1), y               \
	ADDQ         SI, r

#define CANDIDATES(at, y) \
	VPCMPEQB at(R8)(AX*1), Y4, y   \
	VPCMPEQB at(R9)(AX*1), Y5, Y2  \
	VPCMPEQB at(R10)(AX*1), Y6, Y3 \
	VPAND    Y2, y, y              \
	VPAND    Y3, y, y

// VERIFY compares the prefix at each candidate in BX, and leaves a match in CX.
#define VERIFY(again) \
again:                           \
	TZCNTQ    BX, CX             \
	ADDQ      AX, CX             \
	VPCMPEQB  (SI)(CX*1), Y7, Y0 \
	VPMOVMSKB Y0, DX             \
	ANDNL     R12, DX, DX        \
	JZ        match              \
	BLSRQ     BX, BX             \
	JNZ       again

TEXT ·findPrefix(SB), NOSPLIT, $0-49
	MOVQ    haystack+0(FP), SI
	MOVQ    from+8(FP), AX
	MOVQ    last+16(FP), R11
	MOVQ    needle+24(FP), DI
	MOVL    prefixBits+32(FP), R12
	MOVQ    Needle_text(DI), DX
	VMOVDQU Needle_prefix(DI), Y7
	PROBE(0, R8, Y4)
	PROBE(1, R9, Y5)
	PROBE(2, R10, Y6)
	IF_AVX512(wide)

loop:
	CANDIDATES(0, Y0)
	CANDIDATES(32, Y1)
	VPOR      Y0, Y1, Y2
	VPMOVMSKB Y2, BX
	TESTL     BX, BX
	JNZ       candidates

next:
	ADDQ $64, AX
	CMPQ AX, R11
	JLE  loop

none:
	MOVQ AX, at+40(FP)
	MOVB $0, found+48(FP)
	VZEROUPPER
	RET

candidates:
	VPMOVMSKB Y0, BX
	VPMOVMSKB Y1, CX
	SHLQ      $32, CX
	ORQ       CX, BX
	VERIFY(verify)
	JMP       next

wide:
	VPBROADCASTB X4, Z4
	VPBROADCASTB X5, Z5
	VPBROADCASTB X6, Z6

wideLoop:
	// A byte of Z0 stays zero only if all three probes agree: 0xf6 is a | b^c.
	VPXORQ     (R8)(AX*1), Z4, Z0
	VPTERNLOGQ $0xf6, (R9)(AX*1), Z5, Z0
	VPTERNLOGQ $0xf6, (R10)(AX*1), Z6, Z0
	VPTESTNMB  Z0, Z0, K1
	KORTESTQ   K1, K1
	JNZ        wideCandidates

wideNext:
	ADDQ $64, AX
	CMPQ AX, R11
	JLE  wideLoop
	JMP  none

wideCandidates:
	KMOVQ K1, BX
	VERIFY(wideVerify)
	JMP   wideNext

match:
	MOVQ CX, at+40(FP)
	MOVB $1, found+48(FP)
	VZEROUPPER
	RET
