//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func detect() Level {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT || !x.HasAES:
		return SSE2
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasAVX512VAES:
		return AVX2
	}
	return AVX512
}
