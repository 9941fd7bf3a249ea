//go:build !linux

package vfs

func loadHuge([]byte, int64, int64) bool { return false }
