//go:build !purego && !race

package offheap

import "golang.org/x/sys/unix"

func adviseHugePages(data []byte) {
	_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // without them it is only slower
}

// populate has the pages of a mapping made at once, which costs less than a fault for each.
const populate = unix.MAP_POPULATE
