//go:build !amd64 || purego

package simd

func widenVector([]uint32, []byte, int) (done int) { return }
