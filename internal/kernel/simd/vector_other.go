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

func lookUpBitsVector([]uint8, []byte, int, uint64, uint32, []uint32) (done int) { return }

func hasByteSets([]byte) bool               { return false }
func indexByteSet(*ByteSet, []byte) int     { return 0 }
func indexByteSets([]ByteSet, []byte) int   { return 0 }
func markByteSet(*ByteSet, []uint8, []byte) {}

func resizeVector([]byte, []byte, int, lane) (done int) { return }
func toFloatsVector([]byte, []byte, lane) (done int)    { return }

func skipWordVector([]int, []int, []byte, uint64, int, []uint8, uint8) (done int) { return 0 }
func skipUntilVector([]int, []int, []byte, byte, []uint8, int) (done int)         { return 0 }
func markChangesVector([]uint8, []uint32, []int, []byte) (done bool)              { return }

func reachHeadsVector([]uint8, []int, []byte, uint8, []Head, []uint32) (done int) { return 0 }

func pairwiseVector[T uint64 | float64](_, _, _ []T, _ Operation) (done int) { return }

func prefixesVector([]uint64, []int, []byte, uint64) (done int) { return 0 }

func markUnequalVector([]uint8, []byte, int) (done int) { return }

func prefetchAll(unsafe.Pointer, uintptr)         {}
func crcWordsVector([]byte) (crc uint32, ok bool) { return }
func lengthsVector([]uint64, []int) (done int)    { return }
