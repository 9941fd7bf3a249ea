//go:build unix && !linux && !purego && !race

package offheap

func adviseHugePages([]byte) {}

const populate = 0
