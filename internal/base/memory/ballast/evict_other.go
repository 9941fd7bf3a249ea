//go:build !linux

package ballast

func evict([]byte) {}
