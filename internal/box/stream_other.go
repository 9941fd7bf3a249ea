//go:build !purego && !amd64

package box

func copyOut(dst, src []byte) { copy(dst, src) }

func streamHeaders([]uintptr, []int, uintptr) (done int) { return 0 }
