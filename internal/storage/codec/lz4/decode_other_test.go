//go:build !amd64 || purego

package lz4

func kernels() []decoder { return nil }
