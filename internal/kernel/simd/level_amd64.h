// IF_AVX512 jumps to a kernel's wider loop if the level allows. It needs go_asm.h.
#define IF_AVX512(label) CMPB ·level(SB), $const_AVX512; JEQ label
