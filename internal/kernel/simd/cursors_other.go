//go:build !amd64 || purego

package simd

func skipWordVector([]int, []int, []byte, uint64, int, []uint8, uint8) (done int) { return 0 }
func skipUntilVector([]int, []int, []byte, byte, []uint8, int) (done int)         { return 0 }
func markChangesVector([]uint8, []int, []byte) (done int)                         { return 0 }
