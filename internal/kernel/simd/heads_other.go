//go:build !amd64 || purego

package simd

func reachHeadsVector([]uint8, []int, []byte, uint8, []Head, []uint32) (done int) { return 0 }
