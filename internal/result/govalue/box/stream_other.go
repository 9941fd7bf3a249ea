//go:build !purego && !amd64

package box

func copyOut(dst, src []byte) { copy(dst, src) }

func streamHeaders([]header, []int, []uint32, uintptr) (done int) { return 0 }
