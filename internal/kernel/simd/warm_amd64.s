//go:build !purego

#include "textflag.h"

// func prefetchAll(start unsafe.Pointer, size uintptr)
TEXT ·prefetchAll(SB), NOSPLIT, $0-16
	MOVQ start+0(FP), SI
	MOVQ size+8(FP), CX

line:
	PREFETCHT1 (SI)
	ADDQ       $64, SI
	SUBQ       $64, CX
	JG         line
	RET
