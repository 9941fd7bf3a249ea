//go:build !purego

package hugepage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Advise asks for huge pages under a large slice of the Go heap that is about to be filled,
// for owners that cannot tell when they are done with it.
func Advise(data []byte) {
	if len(data) >= 2*Size {
		aligned := data[-uintptr(unsafe.Pointer(&data[0]))%Size:]
		_ = unix.Madvise(aligned[:len(aligned)/Size*Size], unix.MADV_HUGEPAGE) // without them it is only slower
	}
}
