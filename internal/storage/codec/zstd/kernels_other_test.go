//go:build !amd64 || purego

package zstd

const usesAssembly = false
