//go:build !purego

package bytepool

import (
	"strings"
	"unsafe"
)

// Fresh returns n bytes with arbitrary contents that belong to no pool, aligned for any word.
//
// Zeroing them would cost as much as filling them, and strings.Builder is the one way around
// it that the standard library offers.
func Fresh(n int) []byte {
	var b strings.Builder
	b.Grow(max(n, 8))
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}
