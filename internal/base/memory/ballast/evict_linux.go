package ballast

import "golang.org/x/sys/unix"

// evict takes out of the resident set what earlier owners of the memory have touched.
func evict(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_DONTNEED) // fails if it does not start at a page, and then only stays resident
}
