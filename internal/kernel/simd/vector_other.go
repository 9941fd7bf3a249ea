//go:build !amd64 || purego

package simd

import "unsafe"

// Without vector instructions, every kernel leaves all of its rows to the portable code.

func sumVector([]byte, lane) (sum uint64, done int)                               { return }
func minMaxVector(*[8]uint64, []byte, lane) (done int)                            { return }
func withinVector([]uint8, []byte, int, uint64, uint64, uint8) (done int)         { return }
func withinFloatsVector([]uint8, []byte, int, float64, float64, uint8) (done int) { return }
func combineVector(_, _, _ []uint8, _, _, _ uint8) (done int)                     { return }
func countVector([]uint8) (count, done int)                                       { return }
func rowsVector([]uint32, []uint8) (count, done int)                              { return }
func findStringsVector([]int, []byte, int) (rows int)                             { return }
func decodeStringsVector([]int, []byte, int, []byte, int) (rows, used int)        { return }
func prefixSumVector([]int, []byte, int) (seen uint64, done int)                  { return }
func nonEmptyVector([]uint8, []int) (done int)                                    { return }
func gatherVector([]int, []byte, int, []int, []byte, []uint32) (done int)         { return }
func indexVector([]byte, *Needle) (at int, found bool)                            { return }
func hashVector([]uint64, []int, []byte) (done int)                               { return }
func hashOneVector([]byte) (hash uint64, ok bool)                                 { return }
func prefetch(unsafe.Pointer, uintptr, []uint64, uint, uint64)                    {}
