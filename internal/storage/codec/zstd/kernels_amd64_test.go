//go:build !purego

package zstd

const usesAssembly = true
