//go:build !amd64 || purego

package simd

func compressVector([]byte, []byte, int, []uint8) (rowsRead, bytesWritten int, ok bool) { return }
