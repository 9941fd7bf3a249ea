//go:build !amd64 || purego

package simd

func lookUpBitsVector([]uint8, []byte, int, uint64, uint32, []uint32) (done int) { return }
