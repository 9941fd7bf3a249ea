//go:build !(amd64 || arm64) || purego

package lz4

func kernels() []decoder { return nil }
