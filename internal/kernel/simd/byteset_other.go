//go:build !amd64 || purego

package simd

func hasByteSets([]byte) bool               { return false }
func indexByteSet(*ByteSet, []byte) int     { return 0 }
func indexByteSets([]ByteSet, []byte) int   { return 0 }
func markByteSet(*ByteSet, []uint8, []byte) {}
