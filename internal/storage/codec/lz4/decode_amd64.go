//go:build !purego

package lz4

import "github.com/mergetree/mergetree/internal/kernel/simd"

// Decode decodes every block. It returns the index of a malformed one, or -1.
func Decode(blocks []Block) (bad int) {
	if simd.Current() < simd.AVX2 || len(blocks) == 0 {
		return decodeWithLibrary(blocks)
	}
	return decodeAs(chooseStyle(blocks[0]), blocks)
}
