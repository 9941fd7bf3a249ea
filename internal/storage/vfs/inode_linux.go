package vfs

import (
	"io/fs"
	"syscall"
)

func inodeOf(info fs.FileInfo) (number uint64, changed int64, linked bool) {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return st.Ino, st.Ctim.Nano(), st.Nlink > 1
	}
	return 0, 0, false
}
