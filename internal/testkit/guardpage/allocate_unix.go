//go:build unix

package guardpage

import (
	"testing"

	"golang.org/x/sys/unix"
)

func allocate(tb testing.TB, size, page int) []byte {
	tb.Helper()
	mapped, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := unix.Munmap(mapped); err != nil {
			tb.Error(err)
		}
	})
	usable := mapped[page : page+size : page+size]
	if err := unix.Mprotect(usable, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		tb.Fatal(err)
	}
	return usable
}
