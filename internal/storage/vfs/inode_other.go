//go:build !linux && !darwin

package vfs

import "io/fs"

func inodeOf(fs.FileInfo) (number uint64, changed int64, linked bool) { return 0, 0, false }
