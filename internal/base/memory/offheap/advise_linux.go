//go:build !purego && !race

package offheap

import "golang.org/x/sys/unix"

func adviseHugePages(data []byte) {
	_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // without them it is only slower
}
