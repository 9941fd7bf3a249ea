//go:build !amd64 || purego

package simd

import "unsafe"

// Only amd64 has these kernels. Elsewhere they leave all of their rows to the portable code.

func sumVector([]byte, lane) (sum uint64, done int)              { return }
func minMaxVector(*[8]uint64, []byte, lane) (done int)           { return }
func findStringsVector([]int, []byte, int) (rows int)            { return }
func prefixSumVector([]int, []byte, int) (seen uint64, done int) { return }
func hashVector([]uint64, []int, []byte) (done int)              { return }
func hashOneVector([]byte) (hash uint64, ok bool)                { return }
func prefetch(unsafe.Pointer, uintptr, []uint64, uint, uint64)   {}
