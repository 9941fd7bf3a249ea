//go:build !amd64 || purego

package simd

func prefixesVector([]uint64, []int, []byte, uint64) (done int) { return 0 }
